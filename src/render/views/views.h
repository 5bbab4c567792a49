/*
 * A view adds one part of a report to a document, and nothing if the report lacks that part. Each
 * has a file of its own in this folder.
 */
#pragma once

#include "render/document.h"
#include "report/report.h"

typedef void tb_view_fn(struct tb_document *document, const struct tb_report *report);

tb_view_fn tb_view_probe, tb_view_runtimes, tb_view_machine, tb_view_method, tb_view_card,
	tb_view_cards, tb_view_comparison, tb_view_own_best, tb_view_fleet, tb_view_trace,
	tb_view_history, tb_view_answer, tb_view_candidates, tb_view_recommendations,
	tb_view_findings, tb_view_waits, tb_view_watch_change, tb_view_step_change,
	tb_view_trace_change, tb_view_ranks;
/* The findings that tb_view_findings() leaves out under the machine's card. */
tb_view_fn tb_view_notes;
/* Unless `every_row` is set, a curve with many points takes one line. */
void tb_view_results(struct tb_document *document, const struct tb_report *report, bool every_row);
/* `in_letters` draws with characters what a page has pictures for. */
void tb_view_account(struct tb_document *document, const struct tb_report *report, bool in_letters);
void tb_view_watch(struct tb_document *document, const struct tb_report *report, bool in_letters);
/* Which machine wins at what. It shows at most that many of the user's own works. */
void tb_view_hardware(struct tb_document *document, const struct tb_report *report, size_t most);
