/*
 * Where no holder can be read, timing still tells who waits for whom. A pool that is always busy
 * while its neighbours sleep and wake at its pace is the slow stage. Threads that each work often,
 * but never at once, take turns at something.
 */
#include <math.h>

#include "account/state.h"

/* Evidence fades over about this long, and counts once it covers the second time. */
static const double MEMORY_NS = 700e6, LEAST_SEEN_NS = 100e6;
static const double SATURATED_SHARE = 0.85;
/* A neighbour that does less than this share of a stage's work is a log or a progress bar. */
static const double LEAST_NEIGHBOURS_WORK = 0.05;
/* Turns: how seldom two may run at once, and how much and how little each may run. */
static const double MOST_OVERLAP = 0.2, LEAST_DUTY = 0.04, MOST_DUTY = 0.8, LEAST_HAND_OVERS = 4;

static struct tb_pool_state *pool_of(const struct tb_scene *scene, const struct tb_sample *sample)
{
	return &scene->account->state->pools[sample->pool % TB_POOLS];
}

static void fade(struct tb_pool_state *pool, const struct tb_scene *scene)
{
	double kept = exp((double)(pool->at_ns - scene->poll->now_ns) / MEMORY_NS);
	if (pool->at_ns == scene->poll->now_ns)
		return;
	*pool = (struct tb_pool_state){
		scene->poll->now_ns,	kept * pool->seen_ns + scene->step_ns,
		kept * pool->member_ns, kept * pool->busy_ns,
		kept * pool->cpu_ns,	.most_members = pool->most_members
	};
}

static void follow_turns(const struct tb_scene *scene)
{
	struct tb_account_state *state = scene->account->state;
	double kept = exp(-scene->step_ns / MEMORY_NS);
	size_t runners = scene->runners.count;
	state->running_ns = kept * state->running_ns + (runners > 0 ? scene->step_ns : 0);
	state->overlap_ns = kept * state->overlap_ns + (runners > 1 ? scene->step_ns : 0);
	state->hand_overs *= kept;
	if (runners == 1 && scene->runners.items[0]->thread != state->last_runner) {
		state->last_runner = scene->runners.items[0]->thread;
		state->hand_overs++;
	}
}

void tb_follow_pools(const struct tb_scene *scene)
{
	TB_EACH(sample, scene->poll) {
		struct tb_pool_state *pool = pool_of(scene, sample);
		if (sample->activity == TB_IDLE)
			continue;
		fade(pool, scene);
		pool->members++;
		pool->most_members = TB_MAX(pool->most_members, pool->members);
		pool->member_ns += scene->step_ns;
		if (sample->is_running || sample->activity == TB_ON_GIL ||
		    sample->activity == TB_ON_DISK)
			pool->busy_ns += scene->step_ns;
	}
	follow_turns(scene);
}

void tb_add_to_pool(struct tb_account *account, unsigned pool, double cpu_ns)
{
	account->state->pools[pool % TB_POOLS].cpu_ns += cpu_ns;
}

bool tb_waits_for_others(const struct tb_scene *scene, const struct tb_sample *sample)
{
	return !sample->is_running && (sample->activity == TB_ON_QUEUE || sample->has_peer) &&
	       tb_is_lively(scene, sample);
}

/* CPU time is exact, but a task that moves among threads has none. */
static double work_of(const struct tb_pool_state *pool)
{
	return fmax(pool->cpu_ns, pool->busy_ns);
}

static bool is_saturated(const struct tb_pool_state *pool)
{
	return pool->seen_ns >= LEAST_SEEN_NS && pool->busy_ns >= SATURATED_SHARE * pool->member_ns;
}

static bool is_neighbour(const struct tb_scene *scene, const struct tb_sample *sample,
			 const struct tb_sample *stage)
{
	if (sample->pool == stage->pool || !tb_waits_for_others(scene, sample))
		return false;
	const struct tb_sample *end = tb_end_of_chain(scene, sample);
	if (end && end->is_running && end->pid != stage->pid)
		return false;
	return sample->is_held_back ||
	       work_of(pool_of(scene, sample)) >=
		       LEAST_NEIGHBOURS_WORK * work_of(pool_of(scene, stage));
}

struct tb_booking tb_bottleneck_of(const struct tb_scene *scene)
{
	struct tb_booking booking = { TB_FOR_BOTTLENECK };
	const struct tb_sample *stage = NULL;
	TB_EACH(runner, &scene->runners)
		if (is_saturated(pool_of(scene, *runner)) &&
		    (!stage || work_of(pool_of(scene, *runner)) > work_of(pool_of(scene, stage))))
			stage = *runner;
	if (!stage || stage->uses_gpu || stage->activity == TB_IMPORTING_MODULE)
		return booking;
	booking.stack = stage->stack;
	TB_EACH(sample, scene->poll) {
		if (!is_neighbour(scene, sample, stage))
			continue;
		booking.amount++;
		if (!booking.other || sample->is_held_back)
			booking.other = sample->stack;
	}
	return booking;
}

static bool takes_part(const struct tb_scene *scene, const struct tb_sample *sample)
{
	const struct tb_thread_state *thread = tb_find_thread(scene->account, sample->thread);
	return thread && thread->duty >= LEAST_DUTY && thread->duty <= MOST_DUTY;
}

struct tb_booking tb_turns_of(const struct tb_scene *scene)
{
	const struct tb_account_state *state = scene->account->state;
	struct tb_booking booking = { TB_FOR_TURNS };
	/* With pauses between the turns, nobody is waiting for one. */
	if (scene->runners.count != 1 || state->hand_overs < LEAST_HAND_OVERS ||
	    state->overlap_ns > MOST_OVERLAP * state->running_ns ||
	    state->running_ns <
		    SATURATED_SHARE * pool_of(scene, scene->runners.items[0])->seen_ns ||
	    !takes_part(scene, scene->runners.items[0]))
		return booking;
	booking.other = scene->runners.items[0]->stack;
	TB_EACH(sample, scene->poll) {
		if (tb_waits_for_others(scene, sample) && takes_part(scene, sample)) {
			booking.stack = sample->stack;
			booking.amount++;
		}
	}
	return booking;
}
