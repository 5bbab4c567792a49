#include "backend/stream/cuda_search.h"

#include <dlfcn.h>
#include <unistd.h>

#include "os/file.h"
#include "os/library.h"

/* Below a toolkit, a conda environment or a Python one with NVIDIA's wheels. */
static const char *const below_prefix[] = { "", "/lib64", "/lib",
					    "/lib/python*/site-packages/nvidia/*/lib" };

/* Each find function returns a path that the caller frees, or NULL. */
static char *find_below(const char *prefix, const char *name)
{
	if (!*prefix)
		return NULL;
	char *path = NULL;
	for (size_t i = 0; !path && i < TB_COUNT(below_prefix); i++) {
		struct tb_strings found = { 0 };
		char *pattern = tb_format("%s/%s", below_prefix[i], name);
		tb_root_glob(prefix, pattern, &found);
		if (found.count > 0)
			path = tb_format("%s%s", prefix, found.items[0]);
		tb_strings_free(&found);
		free(pattern);
	}
	return path;
}

static char *find_in_users_path(const char *name)
{
	char *folders = tb_strdup(getenv(TB_CUDA_PATH_VARIABLE));
	char *rest = folders;
	char *path = NULL;
	while (rest && !path)
		path = find_below(strsep(&rest, ":"), name);
	free(folders);
	return path;
}

static char *find_in_usual_places(const char *name)
{
	const char *const prefixes[] = { getenv("CUDA_HOME"),	 getenv("CUDA_PATH"),
					 getenv("CONDA_PREFIX"), getenv("VIRTUAL_ENV"),
					 "/usr/local/cuda",	 "/opt/cuda",
					 "/usr/local/nvidia",	 "/usr/lib/wsl",
					 "/run/opengl-driver" };
	char *path = NULL;
	for (size_t i = 0; !path && i < TB_COUNT(prefixes); i++)
		if (prefixes[i] && access(prefixes[i], X_OK) == 0)
			path = find_below(prefixes[i], name);
	return path;
}

/* With RTLD_NOLOAD, dlopen() still searches, and sets an error only if it finds no file. */
static bool loader_finds(const char *name)
{
	dlerror();
	return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) || !dlerror();
}

static char *find(const char *name)
{
	char *path = find_in_users_path(name);
	if (path)
		return path;
	if (loader_finds(name))
		return tb_strdup(name);
	return find_in_usual_places(name);
}

bool tb_cuda_library_exists(const char *name)
{
	char *path = find(name);
	bool exists = path != NULL;
	free(path);
	return exists;
}

void *tb_cuda_library_open(const char *name, const char *companion, struct tb_error *err)
{
	char *path = find(name);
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
