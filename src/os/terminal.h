/*
 * A terminal describes what an output stream can show: colour, Unicode and how many columns. A file
 * or a pipe is a terminal with no colour and no limit on its width.
 */
#pragma once

#include "util/text.h"

struct tb_terminal {
	bool interactive; /* the cursor can be moved */
	bool colour;
	bool unicode;
	size_t columns; /* 0 when there is no limit */
};

struct tb_terminal tb_terminal_of(int fd);
/* A printable copy, in ASCII where the locale is not UTF-8. The caller frees it. */
char *tb_terminal_text(const struct tb_terminal *terminal, const char *text);
/* Prints one line to stderr, made printable in the same way. */
void tb_say(const char *format, ...) TB_PRINTF(1);
/* tb_say() masks them from then on, since a CI job's log may be public. */
void tb_never_say_secrets_of(const struct tb_strings *command, const struct tb_strings *env);
