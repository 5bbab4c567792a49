#include "judge/drift.h"

#include <math.h>

#include "judge/judge.h"

static const struct tb_row *reference(const struct tb_report *report, const char *work)
{
	TB_EACH(row, &report->references)
		if (tb_equal(tb_json_text(row->axes, "work"), work))
			return row;
	return NULL;
}

/* A reference that only jitters has not moved. */
static double movement(const struct tb_report *base, const struct tb_report *other,
		       const char *work)
{
	struct tb_pair pair = { .base = reference(base, work), .other = reference(other, work) };
	if (!pair.base || !pair.other)
		return 0;
	tb_judge(&(struct tb_pairs){ &pair, 1 }, 0, 1);
	free(pair.reason);
	return fmin(pair.shift.p_above, pair.shift.p_below) <= 0.1 ? pair.shift.estimate : 0;
}

/* The one-threaded reference cannot use up a quota, so its throttling is somebody else's doing. */
static double log_share_left(const struct tb_report *report)
{
	const struct tb_row *compute = reference(report, "compute");
	double taken =
		fmax(tb_json_number(report->json, "run.steal_share"), 0) +
		fmax(compute ? tb_json_number(compute->counters, "throttled_share") / 2 : 0, 0);
	return log(fmax(1 - taken, 0.01));
}

struct tb_drift tb_drift_between(const struct tb_report *base, const struct tb_report *other)
{
	return (struct tb_drift){ movement(base, other, "compute"), movement(base, other, "memory"),
				  movement(base, other, "wake"),
				  log_share_left(base) - log_share_left(other) };
}

double tb_drift_for(const struct tb_drift *drift, const struct tb_row *base,
		    const struct tb_row *row)
{
	double direction = tb_row_gain(row, base) > 1 ? -1 : 1;
	/* Wake-up times swing widely, and are no excuse for work that hardly sleeps. */
	bool sleeps = !(tb_json_number(row->counters, "context_switches") /
				tb_json_number(row->counters, "wall_ns") <
			2e-6);
	double most = fmax(fmax(direction * drift->compute, direction * drift->memory),
			   fmax(direction * drift->taken, sleeps ? direction * drift->wake : 0));
	return direction * fmax(most, 0);
}
