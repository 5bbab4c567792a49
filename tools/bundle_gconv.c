/*
 * Preloaded into the bundle's tbench when it runs on the bundled glibc, whose iconv must load the
 * bundled UTF-16 module. Only GCONV_PATH can say where that is, but the variable must not reach
 * the user's own commands, which run on another glibc. So it is set only while glibc reads it.
 */
#include <dlfcn.h>
#include <iconv.h>
#include <libgen.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char address_in_this_library;

/* glibc reads GCONV_PATH once, in the first call of iconv_open(). */
static void read_modules_in(const char *folder)
{
	const char *users_path = getenv("GCONV_PATH");
	setenv("GCONV_PATH", folder, 1);
	iconv_t converter = iconv_open("UTF-8", "UTF-16LE");
	if ((intptr_t)converter != -1)
		iconv_close(converter);
	/* glibc never frees a variable's old value. */
	if (users_path)
		setenv("GCONV_PATH", users_path, 1);
	else
		unsetenv("GCONV_PATH");
}

__attribute__((constructor)) static void use_modules_beside_this_library(void)
{
	Dl_info library;
	if (!dladdr(&address_in_this_library, &library))
		return;
	char *path = strdup(library.dli_fname);
	if (path)
		read_modules_in(dirname(path));
	free(path);
}
