#include "run/against_baselines.h"

#include <math.h>

#include "judge/compare.h"
#include "report/masking.h"

/* Of the first rounds' time. It leaves some slack, to end within twice that. */
static const double EXTRA_TIME = 0.85;
/*
 * A row that is slower goes on until it has this many times its first rounds. Before that, a row
 * stops only when it looks fine, so that looking again gives no more chances of a false alarm.
 */
enum { ROUNDS_TO_CONFIRM = 4 };

static void judge(const struct tb_reports *baselines, struct tb_report *report,
		  const struct tb_rules *rules, struct tb_report *into)
{
	/* The baselines' ids are masked. */
	tb_mask_report(report, NULL);
	tb_compare_with_baselines(baselines, &(struct tb_reports){ &report, 1 }, rules, into);
}

/* Returns the seconds that a round of the others will take. */
static double stop_settled_cases(const struct tb_reports *baselines, struct tb_runner *runner,
				 const struct tb_report *report, const struct tb_rules *rules,
				 bool trusts_slower)
{
	struct tb_report *verdicts = tb_report_new(TB_COMPARE_REPORT, NULL, NULL);
	struct tb_index open = { 0 };
	double seconds = 0;
	/* A copy: once the command is masked, its secrets could not be found in later rounds. */
	struct tb_report *copy = tb_alloc(1, sizeof(*copy));
	tb_record_copy(&tb_report_type, copy, report);
	judge(baselines, copy, rules, verdicts);
	tb_report_free(copy);
	TB_EACH(row, &verdicts->comparisons)
		if (row->exceeds_margin && row->verdict != TB_INCOMPARABLE &&
		    !(row->verdict == TB_SLOWER && trusts_slower))
			tb_index_add(&open, row->id);
	TB_EACH(tally, &runner->tallies) {
		tally->settled |= !tb_tally_has_row_in(tally, &open);
		if (tb_tally_is_running(tally))
			seconds += tb_tally_round_seconds(tally);
	}
	tb_index_free(&open);
	tb_report_free(verdicts);
	return seconds;
}

void tb_measure_against(const struct tb_reports *baselines, struct tb_runner *runner,
			struct tb_report *report, size_t rounds, size_t max_rounds,
			const struct tb_rules *rules)
{
	report->complete = tb_runner_measure(runner, rounds, report);
	double end_seconds = (1 + EXTRA_TIME) * report->run.seconds;
	for (size_t done = rounds; report->complete && done < max_rounds;
	     done = runner->rounds_done) {
		double seconds = stop_settled_cases(baselines, runner, report, rules,
						    done >= ROUNDS_TO_CONFIRM * rounds);
		double fitting = floor((end_seconds - report->run.seconds) / seconds);
		if (seconds == 0 || fitting < 1)
			break;
		size_t more = (size_t)fmin(fitting, (double)TB_MIN(done, max_rounds - done));
		report->complete = tb_runner_measure(runner, done + more, report);
	}
	judge(baselines, report, rules, report);
}
