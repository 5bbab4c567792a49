/* Text from outside (names, paths, files) made safe to store and to print. */
#pragma once

#include <stdint.h>

#include "util/text.h"

#define TB_REPLACEMENT_CHARACTER 0xFFFDU

/* Reads one character and steps over it. An invalid byte reads as the replacement character. */
uint32_t tb_utf8_next(const char **text);
void tb_utf8_append(struct tb_text *text, uint32_t character);
/* A copy that is valid UTF-8. */
char *tb_utf8_valid(const char *text);
/* A valid copy on one line, in which no character can steer a terminal. */
char *tb_printable(const char *text);
/* Terminal columns. */
size_t tb_display_width(const char *text);
/* A file's bytes as UTF-8: drops a byte-order mark and converts UTF-16. NULL if they hold a NUL. */
char *tb_decode_text(const char *bytes, size_t length);
