/* What the rules about a program's lost time share. They serve a watch, and a sweep's diagnosis. */
#pragma once

#include "advice/rule.h"

/* The report's own watch, or its diagnosis with the most threads. NULL if it has neither. */
const struct tb_watch_facts *tb_watched(const struct tb_report *report);
/* Whether that share of the budget is a large part of the CPUs that the program had work for. */
bool tb_is_large_loss(const struct tb_watch_facts *watch, double share);
/* Whether it is enough CPUs, for long enough, to be more than start-up or an idle server. */
bool tb_is_worth_telling(const struct tb_watch_facts *watch, double share);
/*
 * Adds a finding such as "40% of the CPU budget WHAT, most of it in PLACE". It is a warning in a
 * watch, and info in a sweep, where --strict judges the measurements.
 */
void tb_found_loss(struct tb_finder *out, double share, const char *what,
		   const struct tb_place *place);
/* Adds the finding if that portion is a large loss, and then returns the watch; else NULL. */
const struct tb_watch_facts *tb_find_loss(const struct tb_report *report, struct tb_portion portion,
					  struct tb_finder *out);
bool tb_any_has_runtime(const struct tb_watch_facts *watch, const char *runtime);
bool tb_any_has_openmp(const struct tb_watch_facts *watch);
