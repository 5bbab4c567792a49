/*
 * Findings: what a report shows that the user should know, each with something to do about it.
 * findings.def gives each id its one rule, and the occasions on which that is applied.
 */
#pragma once

#include "report/report.h"

/* Bits, so that a finding can belong to several, and several can be asked for at once. */
enum tb_occasion {
	TB_ON_PROBE = 1 << 0,
	TB_ON_EXEC = 1 << 1, /* settings are about to be applied */
	TB_ON_PINNING = 1 << 2,
	TB_ON_RUN = 1 << 3,
	TB_ON_WATCH = 1 << 4,
	TB_ON_JUDGED = 1 << 5, /* the report has a gate */
	TB_ON_PLAN = 1 << 6,   /* a run is about to measure */
	TB_ON_TRACE = 1 << 7,
	TB_ON_TUNE = 1 << 8,
};

/* Adds the findings of those occasions to the report. */
void tb_advise(struct tb_report *report, unsigned occasions);
/* Whether its fix may be a shell line, which must stay in one piece. */
bool tb_fix_is_for_shell(const struct tb_finding *finding);
/* Whether it only explains the suite's own cases, and shows no problem of the machine. */
bool tb_is_about_the_cases(const struct tb_finding *finding);
