/*
 * The report is the one result of probe, run, tune, watch and compare. Everything that tbench
 * prints is rendered from it.
 */
#pragma once

#include "report/comparison.h"
#include "report/conclusions.h"
#include "report/hardware.h"
#include "report/machine.h"
#include "report/row.h"
#include "report/row_history.h"
#include "report/trace.h"
#include "report/tuning.h"
#include "report/watch.h"
#include "util/filter.h"

#define TB_FORMAT_NAME "tbench"
enum { TB_FORMAT_VERSION = 1 };

enum tb_kind {
	TB_PROBE_REPORT,
	TB_RUN_REPORT,
	TB_WATCH_REPORT,
	TB_COMPARE_REPORT,
	TB_TRACE_REPORT,
	TB_TUNE_REPORT,
	TB_HISTORY_REPORT,
	TB_OTHER_REPORT
};
/* In the order of the enum, then NULL. */
extern const char *const tb_kind_names[];

struct tb_reports {
	struct tb_report **items;
	size_t count;
};

#define TB_STRUCTS_OF "report/report.def"
#include "util/record_rows.h"

/* With no machine yet. Copies `command` and `label`, which may be NULL. */
struct tb_report *tb_report_new(enum tb_kind kind, const struct tb_strings *command,
				const char *label);
struct tb_report *tb_report_copy(const struct tb_report *report);
/* Accepts NULL. */
void tb_report_free(struct tb_report *report);
/* Frees the reports too. */
void tb_reports_free(struct tb_reports *reports);

/* Those of one date keep their order. */
void tb_sort_by_date(struct tb_reports *reports);

/* Its label, else its path, else "this run". */
const char *tb_report_name(const struct tb_report *report);
/* Drops the results and comparisons whose ids do not pass. */
void tb_report_filter(struct tb_report *report, const struct tb_filter *filter);
bool tb_report_has_warning(const struct tb_report *report);
/* Whether it is of a kind that never has rows. */
bool tb_report_is_rowless(const struct tb_report *report);
/* The median of each reading, over the rows of all of them. */
struct tb_state tb_usual_state_of(struct tb_report *const *reports, size_t count);
