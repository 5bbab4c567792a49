/*
 * The pictures of the HTML page. Shapes and words carry the meaning, and colour only repeats it.
 * Each adds nothing if the report has nothing for it.
 */
#pragma once

#include "report/report.h"

/* A page stays small enough to open, however large the run. The tables have every row. */
enum { TB_MOST_FIGURES = 100 };

void tb_chart_ratios(struct tb_text *out, const struct tb_report *report);
void tb_chart_scaling(struct tb_text *out, const struct tb_report *report);
/* Returns whether it drew any. */
bool tb_chart_machines(struct tb_text *out, const struct tb_report *report);
void tb_chart_heat_maps(struct tb_text *out, const struct tb_report *report);
void tb_chart_cores(struct tb_text *out, const struct tb_report *report);
void tb_chart_matrices(struct tb_text *out, const struct tb_report *report);
void tb_chart_streams(struct tb_text *out, const struct tb_report *report);
void tb_chart_shares(struct tb_text *out, const struct tb_report *report);
void tb_chart_threads(struct tb_text *out, const struct tb_report *report);
void tb_chart_trade_offs(struct tb_text *out, const struct tb_report *report);
void tb_chart_history(struct tb_text *out, const struct tb_report *report);
