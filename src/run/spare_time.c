#include "run/spare_time.h"

#include <math.h>

/* A round can take this many times as long as those before it. */
static const double ROUND_MARGIN = 1.5;
enum { BISECTIONS = 30 };

static size_t extra_rounds(const struct tb_tally *tally, double seconds_each, size_t most_rounds)
{
	if (!tb_tally_is_running(tally) || tally->rounds >= most_rounds)
		return 0;
	return (size_t)fmin(seconds_each / tb_tally_round_seconds(tally),
			    (double)(most_rounds - tally->rounds));
}

/* The most that each case can have. What one cannot use goes to the others. */
static double fair_share(const struct tb_runner *runner, double seconds, size_t most_rounds)
{
	double low = 0, high = fmax(seconds, 0);
	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2, used = 0;
		TB_EACH(tally, &runner->tallies)
			used += tb_tally_round_seconds(tally) *
				(double)extra_rounds(tally, middle, most_rounds);
		*(used > seconds ? &high : &low) = middle;
	}
	return low;
}

/* Returns the seconds of the next round. */
static double stop_finished_cases(struct tb_runner *runner)
{
	double seconds = 0;
	TB_EACH(tally, &runner->tallies) {
		tally->settled |= tally->rounds >= tally->rounds_allowed;
		if (tb_tally_is_running(tally))
			seconds += tb_tally_round_seconds(tally);
	}
	return seconds;
}

bool tb_spend_time_on(struct tb_index ids, struct tb_runner *runner, struct tb_report *report,
		      double end_seconds, size_t most_rounds)
{
	TB_EACH(tally, &runner->tallies)
		tally->settled = !tb_tally_has_row_in(tally, &ids);
	tb_index_free(&ids);
	double share = fair_share(runner, end_seconds - tb_runner_seconds(runner), most_rounds);
	TB_EACH(tally, &runner->tallies)
		tally->rounds_allowed = tally->rounds + extra_rounds(tally, share, most_rounds);
	for (;;) {
		double seconds = stop_finished_cases(runner);
		if (seconds == 0 ||
		    tb_runner_seconds(runner) + ROUND_MARGIN * seconds > end_seconds)
			return true;
		if (!tb_runner_measure(runner, runner->rounds_done + 1, report))
			return false;
	}
}
