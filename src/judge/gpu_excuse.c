#include "judge/gpu_excuse.h"

#include <math.h>

/* The median of a counter that is 0 or 1 in each round. */
static const double HALF_THE_ROUNDS = 0.5;

static bool mostly(const struct tb_row *row, enum tb_counter counter)
{
	return tb_row_counter(row, counter) >= HALF_THE_ROUNDS;
}

bool tb_gpu_was_shared(const struct tb_row *row)
{
	return mostly(row, TB_OTHER_GPU_PROCESSES);
}

bool tb_gpu_was_slowed(const struct tb_row *row)
{
	return mostly(row, TB_GPU_SLOWED);
}

bool tb_gpu_was_capped_hard(const struct tb_row *row)
{
	return mostly(row, TB_GPU_CAPPED) &&
	       tb_row_counter(row, TB_GPU_CLOCK_SHARE) < TB_THROTTLED_CLOCK_SHARE;
}

static double users_of(const struct tb_row *row)
{
	return row && tb_gpu_was_shared(row) ? 1 + ceil(tb_row_counter(row, TB_OTHER_GPU_PROCESSES))
					     : 1;
}

/* These two give the log of the cost that is explained. `better` is NULL for a healthy GPU. */
static double explained_by_sharing(const struct tb_row *worse, const struct tb_row *better)
{
	return fmax(0, log(users_of(worse) / users_of(better)));
}

static double explained_by_throttling(const struct tb_row *worse, const struct tb_row *better)
{
	/* The GPU's own brake at least halves its clock. */
	const double without_clocks = M_LN2;
	if (!tb_gpu_was_slowed(worse) &&
	    !(better ? mostly(worse, TB_GPU_CAPPED) : tb_gpu_was_capped_hard(worse)))
		return 0;
	double lost = better ? log(tb_row_counter(better, TB_GPU_CLOCK_MHZ) /
				   tb_row_counter(worse, TB_GPU_CLOCK_MHZ))
			     : -log(tb_row_counter(worse, TB_GPU_CLOCK_SHARE));
	if (!isnan(lost))
		return fmax(0, lost);
	return tb_gpu_was_slowed(worse) && !(better && tb_gpu_was_slowed(better)) ? without_clocks
										  : 0;
}

/* A new string. */
static char *describe(const struct tb_row *worse, enum tb_concern concern, const char *whose)
{
	if (concern == TB_GPU_SHARED)
		return tb_format("another process was using %s GPU", whose);
	return tb_format("%s GPU was throttled by %s", whose,
			 tb_text_or(tb_row_detail(worse, TB_GPU_SLOWED_BY), "heat or power"));
}

void tb_excuse_gpu(struct tb_pair *pair, double log_margin)
{
	/* A fleet's base has the counters of one arbitrary node. */
	bool has_base = pair->design != TB_AGAINST_FLEET;
	bool is_slower = pair->verdict == TB_SLOWER;
	if (!is_slower && !(pair->verdict == TB_FASTER && has_base))
		return;
	const struct tb_row *worse = is_slower ? pair->other : pair->base;
	const struct tb_row *better = is_slower ? pair->base : pair->other;
	double shared = explained_by_sharing(worse, has_base ? better : NULL);
	double throttled = explained_by_throttling(worse, has_base ? better : NULL);
	if (shared + throttled < fabs(pair->shift.estimate) - log_margin || shared + throttled == 0)
		return;
	enum tb_concern concern = shared >= throttled ? TB_GPU_SHARED : TB_GPU_THROTTLED;
	pair->verdict = TB_INCOMPARABLE;
	pair->concern = is_slower ? concern : TB_NO_CONCERN;
	tb_replace(&pair->reason, describe(worse, concern, is_slower ? "the" : "the base's"));
}
