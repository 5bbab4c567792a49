#include "run/against_baselines.h"

#include "judge/compare.h"
#include "judge/measures.h"
#include "report/id.h"
#include "report/masking.h"
#include "run/spare_time.h"

/*
 * Each look ends at a multiple of the first rounds' time, and the last leaves slack to end within
 * twice that. A row that looks slower goes on even once it is proved so. Rows thus stop only when
 * they look fine, and looking again gives no more chances of a false alarm.
 */
static const struct look {
	double end;
	bool only_suspects; /* and not the other unresolved rows */
} LOOKS[] = { { 1.35, false }, { 1.7, false }, { 1.8, true }, { 1.9, true } };

static void judge(const struct tb_reports *baselines, struct tb_report *report,
		  const struct tb_rules *rules, struct tb_report *into)
{
	/* The baselines' ids are masked. */
	tb_mask_report(report, NULL);
	struct tb_reports stored = tb_with_measures(baselines, rules->measures);
	struct tb_reports judged =
		tb_with_measures(&(struct tb_reports){ &report, 1 }, rules->measures);
	tb_compare_with_baselines(&stored, &judged, rules, into);
	tb_reports_free(&judged);
	tb_reports_free(&stored);
}

static bool is_open(const struct tb_comparison *row, const struct look *look)
{
	if (tb_equal(row->reason, TB_HOST_DECIDES))
		return false;
	return (row->exceeds_margin && row->verdict != TB_INCOMPARABLE) ||
	       (row->verdict == TB_UNRESOLVED && !look->only_suspects);
}

static char *case_of(const char *id)
{
	char *shorter = tb_id_without(id, TB_METRIC);
	tb_replace(&shorter, tb_id_without(shorter, TB_MEASURE_AXIS));
	return shorter;
}

static struct tb_index open_rows(const struct tb_reports *baselines, const struct tb_report *report,
				 const struct tb_rules *rules, const struct look *look)
{
	/* A copy: once the command is masked, its secrets could not be found in later rounds. */
	struct tb_report *masked = tb_report_copy(report);
	struct tb_report *verdicts = tb_report_new(TB_COMPARE_REPORT, NULL, NULL);
	struct tb_index masked_ids = { 0 }, ids = { 0 };
	judge(baselines, masked, rules, verdicts);
	TB_EACH(row, &verdicts->comparisons)
		if (is_open(row, look))
			tb_index_take(&masked_ids, case_of(row->id));
	for (size_t i = 0; i < report->results.count; i++) {
		char *id = case_of(masked->results.items[i].id);
		if (tb_index_find(&masked_ids, id) != TB_NOT_FOUND)
			tb_index_add(&ids, report->results.items[i].id);
		free(id);
	}
	tb_index_free(&masked_ids);
	tb_report_free(verdicts);
	tb_report_free(masked);
	return ids;
}

void tb_measure_against(const struct tb_reports *baselines, struct tb_runner *runner,
			struct tb_report *report, size_t rounds, size_t max_rounds,
			const struct tb_rules *rules)
{
	report->complete = tb_runner_measure(runner, rounds, report);
	double first_seconds = tb_runner_seconds(runner);
	for (const struct look *look = LOOKS; look < LOOKS + TB_COUNT(LOOKS) && report->complete;
	     look++)
		report->complete =
			tb_spend_time_on(open_rows(baselines, report, rules, look), runner, report,
					 look->end * first_seconds, max_rounds);
	judge(baselines, report, rules, report);
}
