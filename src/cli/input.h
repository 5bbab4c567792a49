#pragma once

#include "cli/args.h"

/* Loads a report and applies --filter and --exclude. A results file with no rows is an error. */
struct tb_report *tb_load_input(const struct tb_args *args, const char *path, struct tb_error *err);
/* Loads each path, and of a folder each *.json but the partial ones. Applies --best-over too. */
bool tb_load_inputs(const struct tb_args *args, const struct tb_strings *paths,
		    struct tb_reports *reports, struct tb_error *err);

/* --hosts: a file with a host at the start of each line, or else a list. Not an empty one. */
bool tb_load_hosts(const char *source, struct tb_strings *hosts, struct tb_error *err);
