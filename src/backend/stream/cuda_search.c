#include "backend/stream/cuda_search.h"

#include <dlfcn.h>
#include <unistd.h>

#include "os/file.h"
#include "os/library.h"

/* Below a toolkit, a conda environment, a Python with NVIDIA's wheels, or its packages' folder. */
static const char *const below_prefix[] = { "",
					    "/lib64",
					    "/lib",
					    "/lib/python*/*-packages/nvidia/*/lib",
					    "/local/lib/python*/*-packages/nvidia/*/lib",
					    "/nvidia/*/lib" };

/* Stands in the list of places for wherever the dynamic loader looks. */
static const char LOADER[] = "";

static void add_place(struct tb_strings *places, const char *folder)
{
	if (folder && *folder && access(folder, X_OK) == 0)
		tb_strings_add(places, folder);
}

/* An environment that was never activated still has its python3 first on the PATH. */
static void add_pythons_place(struct tb_strings *places)
{
	TB_EACH_PART(folder, getenv("PATH"), ":") {
		char *python = tb_format("%s/python3", folder),
		     *prefix = tb_format("%s/..", folder);
		bool is_there = *folder == '/' && access(python, X_OK) == 0;
		if (is_there)
			add_place(places, prefix);
		free(python);
		free(prefix);
		if (is_there)
			return;
	}
}

static struct tb_strings places_in_order(void)
{
	static const char *const variables[] = { "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX",
						 "VIRTUAL_ENV" };
	static const char *const usual[] = { "/usr/local/cuda",	   "/opt/cuda",
					     "/usr/local/nvidia",  "/usr/lib/wsl",
					     "/run/opengl-driver", "/usr" };
	struct tb_strings places = { 0 };
	TB_EACH_PART(folder, getenv(TB_CUDA_PATH_VARIABLE), ":")
		add_place(&places, folder);
	tb_strings_add(&places, LOADER);
	for (size_t i = 0; i < TB_COUNT(variables); i++)
		add_place(&places, getenv(variables[i]));
	add_pythons_place(&places);
	for (size_t i = 0; i < TB_COUNT(usual); i++)
		add_place(&places, usual[i]);
	char *pips_own = tb_format("%s/.local", tb_text_or(getenv("HOME"), ""));
	add_place(&places, pips_own);
	free(pips_own);
	return places;
}

/* With RTLD_NOLOAD, dlopen() still searches, and sets an error only if it finds no file. */
static bool loader_finds(const char *name)
{
	dlerror();
	return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) || !dlerror();
}

/* A path that the caller frees, or NULL. */
static char *find_in(const char *place, const char *name)
{
	if (tb_equal(place, LOADER))
		return loader_finds(name) ? tb_strdup(name) : NULL;
	char *path = NULL;
	for (size_t i = 0; !path && i < TB_COUNT(below_prefix); i++) {
		struct tb_strings found = { 0 };
		char *pattern = tb_format("%s/%s", below_prefix[i], name);
		tb_root_glob(place, pattern, &found);
		if (found.count > 0)
			path = tb_format("%s%s", place, found.items[0]);
		tb_strings_free(&found);
		free(pattern);
	}
	return path;
}

/* Likewise. Sets *rank to the number of the place. */
static char *find(const char *name, size_t *rank)
{
	struct tb_strings places = places_in_order();
	char *path = NULL;
	*rank = TB_NO_PLACE;
	for (size_t i = 0; !path && i < places.count; i++) {
		path = find_in(places.items[i], name);
		if (path)
			*rank = i;
	}
	tb_strings_free(&places);
	return path;
}

size_t tb_cuda_library_rank(const char *name)
{
	size_t rank;
	free(find(name, &rank));
	return rank;
}

void *tb_cuda_library_open(const char *name, const char *companion, struct tb_error *err)
{
	size_t rank;
	char *path = find(name, &rank);
	if (path && companion && strchr(path, '/')) {
		char *beside =
			tb_format("%.*s%s", (int)(tb_base_name(path) - path), path, companion);
		tb_library_open(beside, &(struct tb_error){ 0 });
		free(beside);
	}
	void *library = tb_library_open(path ? path : name, err);
	free(path);
	return library;
}
