/* What a stream can show, and text fitted to it. */
#pragma once

#include "util/text.h"

struct tb_terminal {
	bool interactive; /* the cursor can be moved */
	bool colour;
	bool unicode;
	size_t columns; /* 0 when there is no limit */
};

struct tb_terminal tb_terminal_of(int fd);
/* A printable copy, in ASCII where the locale is not UTF-8. */
char *tb_terminal_text(const struct tb_terminal *terminal, const char *text);
/* One line to stderr. */
void tb_say(const char *format, ...) TB_PRINTF(1);
