/* Lines for a POSIX shell, in which the user's values stay text. The caller frees each result. */
#pragma once

#include "util/dict.h"

/* One word, quoted only where it must be. */
char *tb_shell_quote(const char *word);
/* Replaces each {NAME} in a line, whether it stands bare or in either kind of quotes. */
char *tb_shell_substitute(const struct tb_dict *values, const char *line);
