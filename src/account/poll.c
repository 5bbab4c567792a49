/* Takes a poll in: who runs, who waits where, and what each process as a whole is doing. */
#include <math.h>

#include "account/state.h"

/* Threads that start at the same time meet by chance, and a pool's go on meeting. */
enum { LEAST_POLLS_IN_COMPANY = 3 };

void tb_account_add_running(struct tb_account *account, const struct tb_sample *sample,
			    int64_t now_ns)
{
	tb_account_state(account);
	struct tb_thread_state *thread = tb_thread_state(account, sample->thread);
	account->has_profiler |= sample->is_profiled;
	if (!thread->has_new_samples)
		thread->samples = 0;
	thread->has_new_samples = true;
	thread->running[thread->samples++ % TB_KEPT_SAMPLES] = *sample;
	if (sample->activity == TB_WORKING)
		thread->work_stack = sample->stack;
	if (sample->at_kernel) {
		thread->at_kernel = *sample;
		thread->at_kernel_ns = now_ns;
	}
}

static void note_thread(const struct tb_scene *scene, const struct tb_sample *sample)
{
	struct tb_thread_state *thread = tb_thread_state(scene->account, sample->thread);
	int64_t now_ns = scene->poll->now_ns;
	if (sample->activity != thread->activity || sample->is_running) {
		thread->wait_began_ns = now_ns;
		thread->was_woken = false;
		thread->waits_for_locks += sample->activity == TB_ON_LOCK;
	}
	thread->now = sample;
	thread->polled_at_ns = now_ns;
	thread->activity = sample->activity;
	thread->pool = sample->pool;
	if (sample->is_running && !sample->is_profiled)
		tb_account_add_running(scene->account, sample, now_ns);
}

/* Runtimes start pools that never get work, and their sleep would be the longest wait of all. */
static bool is_unused_worker(const struct tb_scene *scene, const struct tb_sample *sample)
{
	const struct tb_thread_state *thread = tb_find_thread(scene->account, sample->thread);
	return sample->activity == TB_ON_QUEUE && sample->thread != sample->pid && thread &&
	       !thread->lane;
}

static void note_wait(const struct tb_scene *scene, const struct tb_sample *sample)
{
	struct tb_stack_times *times = tb_stack_times(scene->account, sample->stack);
	if (times->seen_at_ns != scene->poll->now_ns) {
		times->seen_at_ns = scene->poll->now_ns;
		times->asleep = 0;
	}
	if (times->listed_at_ns != scene->poll->now_ns && !is_unused_worker(scene, sample)) {
		times->listed_at_ns = scene->poll->now_ns;
		times->wall_ns += scene->step_ns;
	}
	times->activity = sample->activity;
	times->asleep_ns += scene->step_ns;
	times->asleep++;
	times->most_asleep = TB_MAX(times->most_asleep, times->asleep);
}

static bool is_idle_spinner(const struct tb_sample *sample)
{
	return sample->is_worker &&
	       (sample->activity == TB_SPINNING || sample->activity == TB_AT_TEAM_BARRIER);
}

/* Higher for a thread that is likelier to be what another process waits for. */
static int telling_rank(const struct tb_scene *scene, const struct tb_sample *sample)
{
	static const int ranks[TB_ACTIVITIES] = {
		[TB_ON_DISK] = 6, [TB_ON_SOCKET] = 5, [TB_ON_TIMER] = 4, [TB_ON_PIPE] = 3,
		[TB_ON_LOCK] = 2, [TB_ON_JOIN] = 1,   [TB_ON_QUEUE] = 1
	};
	enum { LIVELY = 8, RUNNING = 16 };
	if (!sample || is_idle_spinner(sample) || sample->activity == TB_IDLE)
		return -1;
	return sample->is_running ? RUNNING
				  : ranks[sample->activity] + LIVELY * tb_is_lively(scene, sample);
}

static void note_in_process(const struct tb_scene *scene, const struct tb_sample *sample)
{
	struct tb_process_state *process = tb_process_state(scene->account, sample->pid);
	struct tb_recent_wait wait = { scene->poll->now_ns, sample->stack };
	bool waits_in_team = sample->activity == TB_AT_TEAM_BARRIER;
	if (telling_rank(scene, sample) > telling_rank(scene, process->telling))
		process->telling = sample;
	process->running += sample->is_running;
	process->most_running = TB_MAX(process->most_running, process->running);
	process->workers += sample->is_worker && (sample->in_region || waits_in_team);
	process->asleep_in_team += waits_in_team && !sample->is_running;
	process->at_barrier += sample->activity == TB_AT_BARRIER;
	process->leader_runs |= !sample->is_worker && sample->is_running;
	process->leader_waits |= !sample->is_worker && waits_in_team;
	if (sample->activity == TB_ON_LOCK && tb_is_lively(scene, sample))
		process->lock = wait;
	else if (sample->activity == TB_ON_GIL)
		process->gil = wait;
	else if (sample->activity == TB_ON_QUEUE && tb_is_lively(scene, sample))
		process->queue = wait;
}

static void start_poll(struct tb_account_state *state)
{
	TB_EACH(each, &state->processes) {
		struct tb_process_state *process = *each;
		process->telling = NULL;
		process->running = process->workers = process->asleep_in_team =
			process->at_barrier = 0;
		process->leader_runs = process->leader_waits = process->has_contention = false;
	}
}

/* A main thread is of its threads' family too, if they have its name. */
static void note_company(const struct tb_scene *scene)
{
	struct tb_account *account = scene->account;
	unsigned together[TB_POOLS] = { 0 };
	bool has_company = false;
	TB_EACH(runner, &scene->runners) {
		together[(*runner)->family % TB_POOLS]++;
		together[(*runner)->led_family % TB_POOLS] += (*runner)->thread == (*runner)->pid;
	}
	TB_EACH(sample, scene->poll) {
		struct tb_thread_state *thread = tb_find_thread(account, sample->thread);
		unsigned company = together[sample->family % TB_POOLS];
		if (!thread)
			continue;
		thread->has_run_since_company &= sample->is_running;
		if (!sample->is_running || company < 2 || is_idle_spinner(sample))
			continue;
		has_company = true;
		thread->company = TB_MAX(thread->company, company);
		thread->has_run_since_company =
			++thread->polls_in_company >= LEAST_POLLS_IN_COMPANY;
		if (thread->has_run_since_company)
			account->width = TB_MAX(account->width, company);
	}
	account->state->polls_in_company += has_company;
}

/* A pool that spins while its leader waits is waiting for the same thing. */
static void note_leaders(struct tb_account_state *state, struct tb_booking awaited)
{
	TB_EACH(each, &state->processes) {
		struct tb_process_state *process = *each;
		process->leader_waiting_polls += process->leader_waits;
		if (!process->leader_runs && !process->leader_waits)
			*TB_PUSH(&process->leaderless) = awaited;
	}
}

void tb_account_add_poll(struct tb_account *account, const struct tb_poll *poll)
{
	struct tb_account_state *state = tb_account_state(account);
	struct tb_scene scene = { account, poll, (double)(poll->now_ns - state->polled_at_ns) };
	state->polled_at_ns = poll->now_ns;
	state->polls++;
	start_poll(state);
	TB_EACH(sample, poll) {
		if (sample->thread)
			note_thread(&scene, sample);
		note_in_process(&scene, sample);
		if (sample->is_running && !is_idle_spinner(sample))
			*TB_PUSH(&scene.runners) = sample;
		else if (!sample->is_running && sample->stack)
			note_wait(&scene, sample);
	}
	scene.spare = account->cpus - (double)scene.runners.count;
	note_company(&scene);
	tb_follow_pools(&scene);
	tb_find_hang(&scene);
	note_leaders(state, tb_make_claims(&scene));
	free(scene.runners.items);
}
