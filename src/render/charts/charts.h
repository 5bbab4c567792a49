/*
 * The pictures of the HTML page. Shapes and words carry the meaning, and colour only repeats it.
 * Each adds nothing if the report has nothing for it.
 */
#pragma once

#include "report/report.h"

/* A page stays small enough to open, however large the run. The tables have every row. */
enum { TB_MOST_FIGURES = 100 };

/* page.css has this many styles for the machines of a comparison. */
enum { TB_SIDE_STYLES = 12 };

void tb_chart_rankings(struct tb_text *out, const struct tb_report *report);
void tb_chart_fleet(struct tb_text *out, const struct tb_report *report);
void tb_chart_ratios(struct tb_text *out, const struct tb_report *report);
void tb_chart_scaling(struct tb_text *out, const struct tb_report *report);
/* The curves that the rankings rest on, or else all. Returns whether it drew any. */
bool tb_chart_machines(struct tb_text *out, const struct tb_report *report, bool are_ranked);
void tb_chart_heat_maps(struct tb_text *out, const struct tb_report *report);
void tb_chart_cores(struct tb_text *out, const struct tb_report *report);
void tb_chart_matrices(struct tb_text *out, const struct tb_report *report);
void tb_chart_streams(struct tb_text *out, const struct tb_report *report);
void tb_chart_shares(struct tb_text *out, const struct tb_report *report);
void tb_chart_flames(struct tb_text *out, const struct tb_report *report);
void tb_chart_threads(struct tb_text *out, const struct tb_report *report);
void tb_chart_trade_offs(struct tb_text *out, const struct tb_report *report);
void tb_chart_history(struct tb_text *out, const struct tb_report *report);
