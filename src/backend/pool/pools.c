#include "backend/pool/pools.h"

#include "os/library.h"

static const struct tb_pool_kind kinds[] = {
#define POOL(name, standing) { #name, standing, &tb_pool_##name },
#define MODULE(name, standing, ...) { #name, standing, __VA_ARGS__ },
#include "backend/pool/pools.def"
	{ 0 },
};

const struct tb_pool_kind *tb_pool_kind_named(const char *name)
{
	for (const struct tb_pool_kind *kind = kinds; kind->name; kind++)
		if (tb_equal(kind->name, name))
			return kind;
	return NULL;
}

void tb_pool_names(struct tb_strings *names, bool defaults_only)
{
	for (const struct tb_pool_kind *kind = kinds; kind->name; kind++)
		if (!defaults_only || !kind->only_when_named)
			tb_strings_add(names, kind->name);
}

static const struct tb_pool_ops *load_module(const struct tb_pool_kind *kind, struct tb_error *err)
{
	const struct tb_pool_ops *ops = NULL;
	char *path = tb_module_path("src/backend/pool/modules", kind->name);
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
	const struct tb_pool_kind *kind = tb_pool_kind_named(name);
	if (!kind) {
		tb_error_cause(err, "there is no pool called %s", name);
		return NULL;
	}
	return kind->ops ? kind->ops : load_module(kind, err);
}
