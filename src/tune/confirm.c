#include "tune/confirm.h"

#include <math.h>
#include <stdlib.h>

#include "stats/rank.h"
#include "stats/student.h"

/* Ranks are safe from outliers, but give no interval for so few rounds. */
static void estimate_by_mean(const struct tb_numbers *gains, struct tb_confirmation *result)
{
	struct tb_mean mean = tb_student_mean(gains->items, gains->count, TB_INTERVAL_TAIL);
	result->gain = exp(mean.value);
	result->interval = (struct tb_interval){ exp(mean.value - mean.margin),
						 exp(mean.value + mean.margin) };
}

static void estimate_by_ranks(const struct tb_numbers *gains, struct tb_confirmation *result)
{
	struct tb_shift shift = tb_shift_paired(gains->items, gains->count, 0);
	result->gain = exp(shift.estimate);
	result->interval =
		(struct tb_interval){ exp(shift.interval.low), exp(shift.interval.high) };
}

/* On TB_MEASURED, sets the log of the setting's gain. Today's settings run once, against
 * themselves. */
static enum tb_outcome run_pair(const struct tb_track *track, const struct tb_setting *setting,
				bool today_first, double *gain)
{
	struct tb_lap first =
		track->run(track->context, today_first ? &tb_today : setting, TB_CONFIRMING);
	*gain = 0;
	if (first.outcome != TB_MEASURED || tb_same_setting(setting, &tb_today))
		return first.outcome;
	struct tb_lap second =
		track->run(track->context, today_first ? setting : &tb_today, TB_CONFIRMING);
	*gain = today_first ? first.cost - second.cost : second.cost - first.cost;
	return second.outcome;
}

struct tb_confirmation tb_confirm(const struct tb_track *track, const struct tb_setting *setting,
				  size_t rounds)
{
	struct tb_confirmation result = { .gain = NAN, .interval = { NAN, NAN } };
	struct tb_numbers gains = { 0 };
	while (gains.count < rounds && track->seconds_left(track->context) > 0) {
		double gain;
		enum tb_outcome outcome = run_pair(track, setting, gains.count % 2 == 0, &gain);
		result.failed = outcome == TB_UNMEASURABLE;
		if (outcome != TB_MEASURED)
			break;
		*TB_PUSH(&gains) = gain;
	}
	result.rounds = gains.count;
	if (gains.count >= TB_FEWEST_FOR_INTERVAL)
		estimate_by_ranks(&gains, &result);
	else if (gains.count >= TB_FEWEST_CONFIRMING)
		estimate_by_mean(&gains, &result);
	free(gains.items);
	return result;
}
