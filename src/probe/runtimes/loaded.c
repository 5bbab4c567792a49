#include "probe/runtimes/loaded.h"

#include "probe/runtimes/runtimes.h"
#include "stack/space.h"

enum { MOST_LIBRARIES = 32 };

static bool is_openmp_library(const char *name)
{
	const struct tb_runtime *runtime = tb_runtime_in_file(name);
	return runtime && runtime->is_openmp;
}

/* Debian's builds differ in their folder, even once the file is gone. conda-forge's do not. */
static bool is_openmp_build(long pid, const char *path, const char *build)
{
	char *inside = tb_format("/proc/%ld/root%s", pid, path);
	struct tb_elf *elf = tb_elf_open(inside);
	bool is_it = tb_has_word(path, "/", build) || tb_elf_needs(elf, is_openmp_library);
	tb_elf_close(elf);
	free(inside);
	return is_it;
}

void tb_add_mapped_runtimes(long pid, const char *maps, struct tb_dict *runtimes)
{
	struct tb_space space = { 0 };
	tb_space_take_maps(&space, maps);
	TB_EACH(mapping, &space.mappings) {
		const char *path = mapping->path;
		const struct tb_runtime *runtime = tb_runtime_in_file(path);
		if (!runtime || tb_dict_find(runtimes, path) || runtimes->count >= MOST_LIBRARIES)
			continue;
		const char *build = runtime->openmp_build;
		tb_dict_set_text(runtimes, path,
				 build && is_openmp_build(pid, path, build) ? build
									    : runtime->name);
	}
	tb_space_free(&space);
}
