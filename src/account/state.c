#include "account/state.h"

#include <math.h>

/* Both kinds of state start with their id. Returns where that id is, or would be. */
static size_t place_of(const void *items, size_t count, long id)
{
	long *const *states = items;
	size_t low = 0, high = count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (*states[middle] < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void *find(const void *items, size_t count, long id)
{
	long *const *states = items;
	size_t place = place_of(items, count, id);
	return place < count && *states[place] == id ? states[place] : NULL;
}

/* The last of `count` items is free. */
static void *insert(void *items, size_t count, long id, size_t size)
{
	long **states = items;
	size_t place = place_of(items, count - 1, id);
	memmove(states + place + 1, states + place, (count - 1 - place) * sizeof(*states));
	states[place] = tb_alloc(1, size);
	*states[place] = id;
	return states[place];
}

struct tb_account_state *tb_account_state(struct tb_account *account)
{
	if (!account->state) {
		account->state = tb_alloc(1, sizeof(*account->state));
		account->state->polled_at_ns = account->state->window_began_ns =
			account->state->last_claim_ns = account->start_ns;
	}
	return account->state;
}

struct tb_thread_state *tb_find_thread(const struct tb_account *account, long id)
{
	return find(account->state->threads.items, account->state->threads.count, id);
}

struct tb_process_state *tb_find_process(const struct tb_account *account, long pid)
{
	return find(account->state->processes.items, account->state->processes.count, pid);
}

struct tb_thread_state *tb_thread_state(struct tb_account *account, long id)
{
	struct tb_thread_state *found = tb_find_thread(account, id);
	if (found)
		return found;
	*TB_PUSH(&account->state->threads) = NULL;
	return insert(account->state->threads.items, account->state->threads.count, id,
		      sizeof(*found));
}

struct tb_process_state *tb_process_state(struct tb_account *account, long pid)
{
	struct tb_process_state *found = tb_find_process(account, pid);
	if (found)
		return found;
	*TB_PUSH(&account->state->processes) = NULL;
	return insert(account->state->processes.items, account->state->processes.count, pid,
		      sizeof(*found));
}

struct tb_stack_times *tb_stack_times(struct tb_account *account, uint32_t stack)
{
	while (account->profile.count <= stack)
		*TB_PUSH(&account->profile) = (struct tb_stack_times){ 0 };
	return &account->profile.items[stack];
}

static void free_process(struct tb_process_state *process)
{
	free(process->leaderless.items);
	free(process->outside.items);
	free(process->inside.items);
	free(process->pool_spinning.items);
	free(process->other_spinning.items);
	free(process);
}

void tb_drop_ended(struct tb_account *account)
{
	struct tb_account_state *state = account->state;
	size_t threads = 0, processes = 0;
	TB_EACH(thread, &state->threads) {
		if ((*thread)->is_alive) {
			(*thread)->is_alive = false;
			state->threads.items[threads++] = *thread;
			continue;
		}
		if ((*thread)->lane)
			(*thread)->lane->is_in_use = false;
		free(*thread);
	}
	TB_EACH(process, &state->processes) {
		if ((*process)->is_alive) {
			(*process)->is_alive = false;
			state->processes.items[processes++] = *process;
		} else {
			free_process(*process);
		}
	}
	state->threads.count = threads;
	state->processes.count = processes;
}

bool tb_is_lively(const struct tb_scene *scene, const struct tb_sample *sample)
{
	/* A reader lists only the tasks that are. */
	return !sample->thread ||
	       tb_was_lately(tb_find_thread(scene->account, sample->thread)->ran_at_ns,
			     scene->poll->now_ns);
}

void tb_claim(struct tb_scene *scene, struct tb_booking booking)
{
	booking.amount = fmin(booking.amount, scene->spare);
	if (booking.amount <= 0)
		return;
	scene->spare -= booking.amount;
	*TB_PUSH(&scene->account->state->claims) = booking;
}

enum tb_cause tb_cause_of(enum tb_activity activity)
{
	static const enum tb_cause causes[TB_ACTIVITIES] = {
		[TB_WORKING_OR_SPINNING] = TB_FOR_UNSEEN_CODE,
		[TB_COLLECTING] = TB_FOR_GC,
		[TB_SCHEDULING] = TB_FOR_SCHEDULER,
		[TB_PICKLING] = TB_FOR_PICKLING,
		[TB_IMPORTING_MODULE] = TB_FOR_STARTUP,
		[TB_IN_SLOW_BLAS] = TB_FOR_SLOW_BLAS,
		[TB_ON_LOCK] = TB_FOR_LOCK,
	};
	return causes[activity];
}

double tb_account_spinning_ns(const struct tb_account *account, long pid)
{
	const struct tb_process_state *process =
		account->state ? tb_find_process(account, pid) : NULL;
	return process ? process->idle_spinning_ns : 0;
}

void tb_account_free(struct tb_account *account)
{
	if (account->state) {
		tb_drop_ended(account);
		free(account->state->threads.items);
		free(account->state->processes.items);
		free(account->state->claims.items);
	}
	free(account->state);
	free(account->profile.items);
	tb_timeline_free(&account->timeline);
	tb_ledger_free(&account->ledger);
}
