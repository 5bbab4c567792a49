/*
 * These functions write files, and explain a failure with its fix. tb_write_file() leaves either
 * the whole new file or the old one, even if tbench is killed.
 */
#pragma once

#include "util/text.h"

/* False, with errno, on failure. */
bool tb_write_all(int fd, const void *bytes, size_t length);
/* Whether tb_write_file() is likely to succeed: asked before any time is spent measuring. */
bool tb_check_writable(const char *path, struct tb_error *err);
/* Replaces a regular file in one step, following links. Writes devices and pipes in place. */
bool tb_write_file(const char *path, const char *text, struct tb_error *err);
bool tb_append_file(const char *path, const char *text, struct tb_error *err);
/* Like mkdir -p. */
bool tb_make_folders(const char *path, struct tb_error *err);
