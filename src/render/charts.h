/* The pictures of the HTML page. Shapes and words carry the meaning; colour only repeats it. */
#pragma once

#include "report/report.h"

/* Each adds nothing if the report has nothing for it. */
void tb_chart_ratios(struct tb_text *out, const struct tb_report *report);
void tb_chart_scaling(struct tb_text *out, const struct tb_report *report);
void tb_chart_heat_maps(struct tb_text *out, const struct tb_report *report);
void tb_chart_cores(struct tb_text *out, const struct tb_report *report);
