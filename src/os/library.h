/*
 * These functions load shared libraries at run time and find their symbols. A library stays loaded,
 * because thread runtimes do not survive dlclose().
 */
#pragma once

#include <stddef.h>

#include "util/error.h"

/* Where in a struct of function pointers a symbol goes. A table ends in a row with no name. */
struct tb_binding {
	const char *name;
	size_t offset;
};

/* NULL, with the loader's own words as the cause, on failure. */
void *tb_library_open(const char *path, struct tb_error *err);
/* Stores the symbol's address, or NULL, in the function pointer at `slot`. */
bool tb_library_symbol(void *library, const char *name, void *slot);
/* Fills the struct at `functions` from the table. Fails at the first missing symbol. */
bool tb_library_bind(void *library, const struct tb_binding *symbols, void *functions,
		     struct tb_error *err);
/* The real path of the library that holds `address`, or NULL. The caller frees it. */
char *tb_library_path(const void *address);
/* Likewise for one of tbench's own modules, in the build folder or where it is installed. */
char *tb_module_path(const char *source_folder, const char *name);
