/*
 * What the rules share. A rule reads a report and nothing else, and states what it finds through
 * tb_found() and tb_fix(). It does not know its own id, which findings.def gives it.
 */
#pragma once

#include "report/report.h"
#include "util/number.h"

/* Where a rule's findings go. Only the functions below look inside. */
struct tb_finder {
	struct tb_report *report;
	const char *id;
	struct tb_finding *last;
	struct tb_strings words; /* that tb_case_in_words() has lent out */
};

typedef void tb_rule_fn(const struct tb_report *report, struct tb_finder *out);

#define FINDING(id, occasions, rule, ...) tb_rule_fn tb_rule_##rule;
#include "advice/findings.def"
#undef FINDING

/* Adds a finding, whose message should hold the numbers seen. */
void tb_found(struct tb_finder *out, enum tb_severity severity, const char *format, ...)
	TB_PRINTF(3);
/* Adds to the fix of the last finding: something to paste or to do. */
void tb_fix(struct tb_finder *out, const char *format, ...) TB_PRINTF(2);
/* Says what share of the time the last finding loses. The costliest come first. */
void tb_costs(struct tb_finder *out, double share);
/* The case as a message names it. The finder keeps the string. */
const char *tb_case_in_words(struct tb_finder *out, const struct tb_row *row);
