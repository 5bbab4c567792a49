/* --keep: a report that passes the gate joins the baselines. */
#pragma once

#include "cli/args.h"

/* Creates the folder, and checks that it can be written, before any time is spent. */
int tb_prepare_keeping(const struct tb_args *args, struct tb_error *err);
/* Stores `report` if its verdicts pass, and prunes `baselines`, which are from the folder. */
bool tb_keep(const struct tb_args *args, const struct tb_report *verdicts, struct tb_report *report,
	     const struct tb_reports *baselines, struct tb_error *err);
