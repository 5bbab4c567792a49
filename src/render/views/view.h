/* Turns a report into a document. Each kind of report has a view_*.c. */
#pragma once

#include "render/document.h"
#include "stats/summary.h"

/* The document borrows from the report. */
struct tb_document tb_view(const struct tb_report *report);

void tb_view_probe(struct tb_document *document, const struct tb_report *report);
void tb_view_runtimes(struct tb_document *document, const cJSON *runtimes);
void tb_view_results(struct tb_document *document, const struct tb_report *report);
void tb_view_watch(struct tb_document *document, const struct tb_report *report);
void tb_view_comparison(struct tb_document *document, const struct tb_report *report);
void tb_view_recommendations(struct tb_document *document, const struct tb_report *report);
void tb_view_findings(struct tb_document *document, const struct tb_report *report);

struct tb_json_list {
	const cJSON **items;
	size_t count;
};

/* The worst first. Free `items`. */
struct tb_json_list tb_sorted_comparisons(const struct tb_report *report);
/* The node or the report that a comparison is about; NULL where there is only one. */
const char *tb_comparison_side(const struct tb_report *report, const cJSON *comparison);
/* Its "interval"; NAN if it has none. */
struct tb_interval tb_comparison_interval(const cJSON *comparison);

/* "±2%", or NULL for NAN. */
char *tb_show_spread(double spread);
