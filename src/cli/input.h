/*
 * The inputs of show and compare are reports and a list of hosts. A report is filtered as it is
 * loaded, so the commands see only the rows that the user chose.
 */
#pragma once

#include "cli/args.h"

/* Loads a report and applies --filter and --exclude. A results file with no rows is an error. */
struct tb_report *tb_load_input(const struct tb_args *args, const char *path, struct tb_error *err);
/* One report of the traces of a job's ranks, or NULL. */
struct tb_report *tb_load_ranks(const struct tb_strings *paths, struct tb_error *err);
/*
 * Loads each path, and of a folder each *.json but the partial ones. Applies --best-over too.
 * Load the baselines first: after the operands, this calls tb_warn_of_unmatched_patterns().
 */
bool tb_load_inputs(const struct tb_args *args, const struct tb_strings *paths,
		    struct tb_reports *reports, struct tb_error *err);
/* Names on stderr each pattern of --filter and --exclude that matched no row of what was loaded. */
void tb_warn_of_unmatched_patterns(const struct tb_args *args);

/* --hosts: a file in a form that cli/hosts.h takes, or such a list itself. Not an empty one. */
bool tb_load_hosts(const char *source, struct tb_strings *hosts, struct tb_error *err);

/* Adds `path`, or for a folder the reports in it. */
void tb_add_report_paths(struct tb_strings *paths, const char *path);
/* Of --accept and --margin. */
void tb_warn_of_unmatched_rules(const struct tb_args *args, const struct tb_report *judged);
bool tb_is_folder(const char *path);
