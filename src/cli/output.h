/* Sends a report where the options say. */
#pragma once

#include "cli/args.h"
#include "cli/commands.h"

/* Whether each file can be written: asked before any time is spent. Returns the exit status. */
int tb_check_outputs(const struct tb_command *command, const struct tb_args *args,
		     struct tb_error *err);
/* Prints its findings of a warning or worse to standard error. */
void tb_say_warnings(const struct tb_report *report);
/* With --gate, the gate's status if that is not 0; else `otherwise`. */
int tb_gate_status(const struct tb_report *report, int otherwise, struct tb_error *err);
/* To standard output. */
bool tb_print_and_free(char *text, struct tb_error *err);
/* The files only. It writes as many as it can, and reports the first failure. */
bool tb_write_outputs(const struct tb_args *args, struct tb_report *report, struct tb_error *err);
/* The files and standard output. Returns the exit status, with --strict taken into account. */
int tb_deliver(const struct tb_args *args, struct tb_report *report, struct tb_error *err);
/* The same with another descriptor in standard output's place. */
int tb_deliver_to(int fd, const struct tb_args *args, struct tb_report *report,
		  struct tb_error *err);
/* The status for a report that has been written. */
int tb_strict_status(const struct tb_args *args, const struct tb_report *report,
		     struct tb_error *err);
