#include "account/timeline.h"

enum { FIRST_STEP_NS = 50000000, MOST_LANES = 512 };

/* Merges neighbouring steps, which frees the second half. */
static void halve(struct tb_strip *strip)
{
	const size_t half = TB_TIMELINE_STEPS / 2;
	for (size_t i = 0; i < half; i++)
		strip->steps[i] = strip->steps[2 * i] + strip->steps[2 * i + 1];
	memset(strip->steps + half, 0, half * sizeof(*strip->steps));
}

void tb_timeline_advance(struct tb_timeline *timeline, int64_t age_ns)
{
	timeline->step_ns = TB_MAX(timeline->step_ns, FIRST_STEP_NS);
	timeline->from_ns = timeline->to_ns;
	timeline->to_ns = TB_MAX(age_ns, timeline->from_ns + 1);
	for (; timeline->to_ns / timeline->step_ns >= TB_TIMELINE_STEPS; timeline->step_ns *= 2) {
		halve(&timeline->runnable);
		for (size_t cause = 0; cause < TB_CAUSES; cause++)
			halve(&timeline->causes[cause]);
		TB_EACH(lane, &timeline->lanes)
			halve(&(*lane)->strip);
	}
}

void tb_timeline_add(const struct tb_timeline *timeline, struct tb_strip *strip, double amount)
{
	double length = (double)(timeline->to_ns - timeline->from_ns);
	for (int64_t at = timeline->from_ns; at < timeline->to_ns;) {
		int64_t step = at / timeline->step_ns;
		int64_t end = TB_MIN((step + 1) * timeline->step_ns, timeline->to_ns);
		strip->steps[step] += amount * (double)(end - at) / length;
		at = end;
	}
}

size_t tb_timeline_steps(const struct tb_timeline *timeline)
{
	return timeline->to_ns ? (size_t)((timeline->to_ns - 1) / timeline->step_ns) + 1 : 0;
}

double tb_timeline_step_ns(const struct tb_timeline *timeline, size_t step)
{
	return (double)TB_MIN(timeline->step_ns,
			      timeline->to_ns - (int64_t)step * timeline->step_ns);
}

/* Of the lanes whose threads have ended, the one that used least. */
static struct tb_lane *least_used_lane(const struct tb_timeline *timeline)
{
	struct tb_lane *least = NULL;
	TB_EACH(lane, &timeline->lanes)
		if (!(*lane)->is_in_use && (!least || (*lane)->cpu_ns < least->cpu_ns))
			least = *lane;
	return least;
}

struct tb_lane *tb_timeline_new_lane(struct tb_timeline *timeline)
{
	struct tb_lane *lane;
	if (timeline->lanes.count < MOST_LANES) {
		lane = tb_alloc(1, sizeof(*lane));
		*TB_PUSH(&timeline->lanes) = lane;
	} else {
		lane = least_used_lane(timeline);
	}
	if (lane)
		*lane = (struct tb_lane){ .is_in_use = true };
	return lane;
}

void tb_timeline_free(struct tb_timeline *timeline)
{
	TB_EACH(lane, &timeline->lanes)
		free(*lane);
	free(timeline->lanes.items);
}
