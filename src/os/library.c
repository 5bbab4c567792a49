#include "os/library.h"

#include <dlfcn.h>

#include "os/file.h"
#include "os/os.h"

void *tb_library_open(const char *path, struct tb_error *err)
{
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		tb_error_cause(err, "%s", dlerror());
	return library;
}

bool tb_library_symbol(void *library, const char *name, void *slot)
{
	void *address = dlsym(library, name);
	memcpy(slot, &address, sizeof(address));
	return address != NULL;
}

bool tb_library_bind(void *library, const struct tb_binding *symbols, void *functions,
		     struct tb_error *err)
{
	for (; symbols->name; symbols++)
		if (!tb_library_symbol(library, symbols->name, (char *)functions + symbols->offset))
			return tb_fail(err, "it has no %s", symbols->name);
	return true;
}

char *tb_library_path(const void *address)
{
	Dl_info info;
	if (!address || !dladdr(address, &info) || !info.dli_fname)
		return NULL;
	char *real = realpath(info.dli_fname, NULL);
	return real ? real : tb_strdup(info.dli_fname);
}

char *tb_module_path(const char *source_folder, const char *name)
{
	const char *const folders[] = { source_folder, TB_MODULE_DIR };
	char *executable = tb_os_executable();
	char *home = tb_folder_name(tb_text_or(executable, "/"));
	char *path = NULL;
	for (size_t i = 0; !path && i < TB_COUNT(folders); i++) {
		char *candidate = tb_format("%s/%s/%s.so", home, folders[i], name);
		path = realpath(candidate, NULL);
		free(candidate);
	}
	free(home);
	free(executable);
	return path;
}
