#pragma once

#include "cli/args.h"

/* Loads a report and applies --filter and --exclude. A results file with no rows is an error. */
struct tb_report *tb_load_input(const struct tb_args *args, const char *path, struct tb_error *err);
