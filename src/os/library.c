#include "os/library.h"

#include <dlfcn.h>

#include "util/alloc.h"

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

bool tb_library_bind(void *library, const struct tb_symbol *symbols, void *functions,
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
