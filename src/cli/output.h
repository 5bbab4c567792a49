/* Sends a report where the options say. */
#pragma once

#include "cli/args.h"

/* Whether each file can be written: asked before any time is spent. */
bool tb_check_outputs(const struct tb_args *args, struct tb_error *err);
/* Frees `text`. */
bool tb_print(char *text, struct tb_error *err);
/* The files only. It writes as many as it can, and reports the first failure. */
bool tb_write_outputs(const struct tb_args *args, const struct tb_report *report,
		      struct tb_error *err);
/* The files and standard output. Returns the exit status, with --strict taken into account. */
int tb_deliver(const struct tb_args *args, const struct tb_report *report, struct tb_error *err);
/* The status for a report that has been written. */
int tb_strict_status(const struct tb_args *args, const struct tb_report *report,
		     struct tb_error *err);
