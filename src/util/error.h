/*
 * An error is a value that holds a cause and a way to fix it. Functions fill one in and return
 * false or NULL, and only the command line prints it.
 */
#pragma once

#include <stdbool.h>

#define TB_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum tb_exit {
	TB_EXIT_OK = 0,
	TB_EXIT_JUDGED = 1, /* the gate found a slowdown, or --strict met a warning */
	TB_EXIT_USAGE = 2,
	TB_EXIT_FAILED = 3,
	TB_EXIT_SIGNAL = 128, /* plus the signal's number */
};

struct tb_error {
	char cause[1024];
	char fix[512];
};

/* Also clears the fix, so set the cause first. */
void tb_error_cause(struct tb_error *err, const char *format, ...) TB_PRINTF(2);
void tb_error_fix(struct tb_error *err, const char *format, ...) TB_PRINTF(2);
/* Puts "CONTEXT: " before the cause. */
void tb_error_context(struct tb_error *err, const char *format, ...) TB_PRINTF(2);

/* The same three as expressions that are false, for `return tb_fail(...)`. */
#define tb_fail(err, ...) (tb_error_cause(err, __VA_ARGS__), false)
#define tb_fail_fix(err, ...) (tb_error_fix(err, __VA_ARGS__), false)
#define tb_fail_in(err, ...) (tb_error_context(err, __VA_ARGS__), false)
