#include "render/view.h"

#include "render/comparisons.h"
#include "render/views/groups.h"
#include "render/views/views.h"

static void add_tables(struct tb_document *document, const struct tb_report *report,
		       enum tb_room room)
{
	tb_view_method(document, report);
	tb_view_results(document, report, room == TB_ROOM_FOR_ROWS);
}

static void view_suite(struct tb_document *document, const struct tb_report *report,
		       enum tb_room room)
{
	tb_view_card(document, report);
	tb_view_findings(document, report);
	tb_document_add(document, TB_HEADING, "The measurements");
	add_tables(document, report, room);
	tb_view_notes(document, report);
	tb_view_recommendations(document, report);
}

/* With one figure each, a sweep's own table has said it all. */
static bool sets_figures_side_by_side(const struct tb_tuning *tuning)
{
	TB_EACH(candidate, &tuning->candidates)
		if (candidate->rows.count > 1 || candidate->limits)
			return true;
	return false;
}

static void view_measurements(struct tb_document *document, const struct tb_report *report,
			      enum tb_room room)
{
	tb_view_machine(document, report);
	add_tables(document, report, room);
	if (TB_PRESENT(report->gate)) {
		tb_view_comparison(document, report);
		return;
	}
	if (sets_figures_side_by_side(&report->tuning))
		tb_view_candidates(document, report);
	tb_view_findings(document, report);
	size_t first = document->count;
	tb_view_recommendations(document, report);
	tb_view_answer(document, report);
	tb_document_mark_from(document, first, TB_LEADS);
}

static void add_unmeasured(struct tb_document *document, const struct tb_report *report,
			   enum tb_status status)
{
	struct tb_row_group all = { 0 };
	TB_EACH(row, &report->results)
		*TB_PUSH(&all) = row;
	tb_add_unmeasured(document, &all, status);
	free(all.items);
}

static void view_search(struct tb_document *document, const struct tb_report *report)
{
	tb_view_machine(document, report);
	tb_view_candidates(document, report);
	add_unmeasured(document, report, TB_FAILED);
	tb_view_findings(document, report);
	size_t first = document->count;
	tb_view_answer(document, report);
	tb_document_mark_from(document, first, TB_LEADS);
}

static void view_watch(struct tb_document *document, const struct tb_report *report,
		       enum tb_room room)
{
	tb_view_account(document, report, room != TB_ROOM_FOR_ROWS);
	tb_view_findings(document, report);
	tb_view_waits(document, report);
	tb_view_watch(document, report, room != TB_ROOM_FOR_ROWS);
}

static struct tb_document start_document(const struct tb_report *report)
{
	struct tb_document document = { 0 };
	if (!report->complete)
		tb_document_add(
			&document, TB_PARAGRAPH,
			"Incomplete: the run was interrupted, and this is what it had finished.");
	tb_document_mark_from(&document, 0, TB_LEADS);
	return document;
}

struct tb_document tb_view(const struct tb_report *report, enum tb_room room)
{
	struct tb_document document = start_document(report);
	if (report->kind == TB_PROBE_REPORT)
		tb_view_probe(&document, report);
	else if (TB_PRESENT(report->watch_change))
		tb_view_watch_change(&document, report);
	else if (report->kind == TB_COMPARE_REPORT)
		tb_view_comparison(&document, report);
	else if (TB_PRESENT(report->watch))
		view_watch(&document, report, room);
	else if (report->kind == TB_TRACE_REPORT)
		tb_view_trace(&document, report);
	else if (report->kind == TB_HISTORY_REPORT)
		tb_view_history(&document, report);
	else if (report->kind == TB_TUNE_REPORT)
		view_search(&document, report);
	else if (report->run.whole_suite)
		view_suite(&document, report, room);
	else
		view_measurements(&document, report, room);
	tb_document_tidy(&document);
	return document;
}

static struct tb_document view_ranking_briefly(const struct tb_report *report, size_t most_works)
{
	struct tb_document document = { 0 };
	tb_view_hardware(&document, report, most_works);
	tb_document_add(&document, TB_GAP, "%s", "");
	tb_document_add(&document, TB_PARAGRAPH,
			"Add --details for every row, or -o FILE.html for charts.");
	tb_document_tidy(&document);
	return document;
}

bool tb_has_brief_view(const struct tb_report *report)
{
	return report->run.whole_suite || tb_ranks_machines(report);
}

struct tb_document tb_view_briefly(const struct tb_report *report, size_t most_problems)
{
	if (tb_ranks_machines(report))
		return view_ranking_briefly(report, most_problems);
	struct tb_document document = start_document(report);
	tb_view_card(&document, report);
	tb_document_add(&document, TB_GAP, "%s", "");
	size_t first = document.count;
	/* Each problem is one block. */
	add_unmeasured(&document, report, TB_FAILED);
	tb_view_findings(&document, report);
	add_unmeasured(&document, report, TB_SKIPPED);
	size_t left_out = tb_document_cut(&document, first + most_problems);
	tb_document_add(&document, TB_GAP, "%s", "");
	tb_view_method(&document, report);
	if (left_out)
		tb_document_add(&document, TB_PARAGRAPH,
				"Add --details for %zu more problem%s, and for every table.",
				left_out, tb_plural((double)left_out));
	else
		tb_document_add(&document, TB_PARAGRAPH, "Add --details for every table.");
	tb_document_tidy(&document);
	return document;
}
