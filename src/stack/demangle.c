/* The only use of libiberty, which is optional. */
#include "stack/elf.h"
#include "util/alloc.h"

#ifdef TB_HAVE_LIBIBERTY
#include <libiberty/demangle.h>

char *tb_demangle(const char *name)
{
	char *plain = rust_demangle(name, DMGL_NO_OPTS);
	if (!plain)
		plain = cplus_demangle_v3(name, DMGL_NO_OPTS);
	return plain ? plain : tb_strdup(name);
}
#else
char *tb_demangle(const char *name)
{
	return tb_strdup(name);
}
#endif
