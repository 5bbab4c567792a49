#include "backend/pool/pools.h"

#include <unistd.h>

#include "os/file.h"
#include "os/library.h"
#include "os/os.h"

const struct tb_pool_kind tb_pool_kinds[] = {
	{ .name = "steal", .ops = &tb_pool_steal },
	{ .name = "fifo", .ops = &tb_pool_fifo },
	{ .name = "inline", .ops = &tb_pool_inline },
	{ .name = "openmp", .remedy = "install libgomp1, and build with GCC" },
	{ .name = "libomp", .remedy = "install libomp-dev, and build with GCC" },
	{ .name = "tbb", .remedy = "install libtbb-dev, and build again" },
	{ .name = "aten",
	  .remedy = "install libtorch-dev, with ./dev build --with aten",
	  .only_when_named = true },
	{ 0 },
};

void tb_pool_names(struct tb_strings *names, bool defaults_only)
{
	for (const struct tb_pool_kind *kind = tb_pool_kinds; kind->name; kind++)
		if (!defaults_only || !kind->only_when_named)
			tb_strings_add(names, kind->name);
}

/* In the build folder, or where it is installed. */
static char *module_path(const char *name)
{
	static const char *const folders[] = { "src/backend/pool/modules", TB_MODULE_DIR };
	char *executable = tb_os_executable(),
	     *home = tb_folder_name(executable ? executable : "/"), *path = NULL;
	for (size_t i = 0; !path && i < TB_COUNT(folders); i++) {
		path = tb_format("%s/%s/%s.so", home, folders[i], name);
		if (access(path, R_OK) != 0)
			tb_replace(&path, NULL);
	}
	free(home);
	free(executable);
	return path;
}

static const struct tb_pool_ops *load_module(const struct tb_pool_kind *kind, struct tb_error *err)
{
	const struct tb_pool_ops *ops = NULL;
	char *path = module_path(kind->name);
	tb_error_cause(err, "this tbench was built without it");
	void *library = path ? tb_library_open(path, err) : NULL;
	free(path);
	if (library && tb_library_symbol(library, "tb_pool_module", &ops))
		return ops;
	tb_error_context(err, "no %s pool", kind->name);
	tb_error_fix(err, "%s", kind->remedy);
	return NULL;
}

const struct tb_pool_ops *tb_pool_find(const char *name, struct tb_error *err)
{
	for (const struct tb_pool_kind *kind = tb_pool_kinds; kind->name; kind++)
		if (tb_equal(kind->name, name))
			return kind->ops ? kind->ops : load_module(kind, err);
	tb_error_cause(err, "there is no pool called %s", name);
	return NULL;
}
