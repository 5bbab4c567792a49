/*
 * An input is one of the user's files, or standard input, read once from start to end. It may be
 * gzipped. Its start can be looked at first, to choose between streaming it and holding it whole.
 */
#pragma once

#include <sys/types.h>

#include "util/error.h"

struct tb_input;

/* "-" is standard input. NULL on failure. */
struct tb_input *tb_input_open(const char *path, struct tb_error *err);
/* Accepts NULL. */
void tb_input_close(struct tb_input *input);

/* Its first bytes, which the input owns. Ask before reading. */
const char *tb_input_head(const struct tb_input *input);
/* Not a pipe, and not gzipped. False for NULL. */
bool tb_input_is_plain_file(const struct tb_input *input);
/* Points `bytes` at the next block, and returns its length: 0 at the end, and -1 on failure. */
ssize_t tb_input_next(struct tb_input *input, const char **bytes, struct tb_error *err);
/* All of it as UTF-8, which the caller frees. Refuses more than `limit` bytes. */
char *tb_input_text(struct tb_input *input, size_t limit, struct tb_error *err);

/* Opens the file, takes its text, and closes it. */
char *tb_read_text_file(const char *path, size_t limit, struct tb_error *err);
