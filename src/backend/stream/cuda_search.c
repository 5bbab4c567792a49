#include "backend/stream/cuda_search.h"

#include <dlfcn.h>
#include <unistd.h>

#include "os/file.h"
#include "os/library.h"

/* Below a toolkit, a conda environment or a Python one with NVIDIA's wheels. */
static const char *const below_prefix[] = { "", "/lib64", "/lib",
					    "/lib/python*/site-packages/nvidia/*/lib" };

static char *find_below(const char *prefix, const char *name)
{
	char *path = NULL;
	for (size_t i = 0; prefix && *prefix && !path && i < TB_COUNT(below_prefix); i++) {
		struct tb_strings found = { 0 };
		char *pattern = tb_format("%s/%s", below_prefix[i], name);
		tb_root_glob(prefix, pattern, &found);
		path = found.count ? tb_format("%s%s", prefix, found.items[0]) : NULL;
		tb_strings_free(&found);
		free(pattern);
	}
	return path;
}

static char *find_in_users_path(const char *name)
{
	char *folders = tb_strdup(getenv(TB_CUDA_PATH_VARIABLE)), *rest = folders, *path = NULL;
	for (const char *folder; !path && (folder = strsep(&rest, ":"));)
		path = find_below(folder, name);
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

/* Told not to load, the loader still searches, and complains only if it finds no file. */
static bool loader_finds(const char *name)
{
	dlerror();
	return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) || !dlerror();
}

static char *find(const char *name)
{
	char *path = find_in_users_path(name);
	return path ? path : loader_finds(name) ? tb_strdup(name) : find_in_usual_places(name);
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
