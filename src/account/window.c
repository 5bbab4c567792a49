/* Closes a window: books the CPU time that was used, and hands out what was left of the budget. */
#include <math.h>

#include "account/state.h"

/* Work on this many CPUs is a parallel phase. */
static const double PARALLEL_CPUS = 1.5;
static const double FULL_SHARE = 0.9;

struct cpu_time {
	double user_ns, system_ns;
};

/* Returns how much that was. The totals lag by a tick, and dip until a process is waited for. */
static double book_missed_time(struct tb_account *account, const struct tb_window *window,
			       struct cpu_time seen)
{
	struct tb_account_state *state = account->state;
	state->user_ns += window->user_ns - seen.user_ns;
	state->system_ns += window->system_ns - seen.system_ns;
	double missed_ns = fmax(0, state->user_ns + state->system_ns);
	double system_ns = fmin(fmax(state->system_ns, 0), missed_ns);
	state->system_ns -= system_ns;
	state->user_ns -= missed_ns - system_ns;
	bool is_startup = tb_is_starting(window->children_faults, missed_ns);
	tb_book(&account->ledger, (struct tb_booking){ is_startup ? TB_FOR_STARTUP : TB_FOR_SYSTEM,
						       .amount = system_ns });
	tb_book(&account->ledger, (struct tb_booking){ is_startup ? TB_FOR_STARTUP : TB_FOR_WORK,
						       .amount = missed_ns - system_ns });
	return missed_ns;
}

static double book_denial(struct tb_account *account, double waiting_ns)
{
	double denied_ns =
		fmax(0, fmin(account->unused_ns, waiting_ns + account->state->stolen_ns));
	account->state->stolen_ns -= fmax(0, denied_ns - waiting_ns);
	account->unused_ns -= denied_ns;
	tb_book(&account->ledger, (struct tb_booking){ TB_FOR_DENIAL, .amount = denied_ns });
	return denied_ns;
}

/* Short waits are seldom seen, so unused time waits a while for a poll that sees one. */
static void settle_claims(struct tb_account *account, int64_t now_ns)
{
	struct tb_account_state *state = account->state;
	double claimed = tb_bookings_sum(&state->claims);
	TB_EACH(process, &state->processes)
		claimed += (*process)->asleep_claim;
	if (account->unused_ns <= 0 ||
	    (claimed == 0 && tb_was_lately(state->last_claim_ns, now_ns)))
		return;
	double unused_ns = account->unused_ns;
	account->unused_ns = 0;
	state->last_claim_ns = now_ns;
	if (claimed == 0) {
		tb_book(&account->ledger,
			(struct tb_booking){ TB_FOR_UNSEEN_MOMENT, .amount = unused_ns });
		return;
	}
	TB_EACH(claim, &state->claims) {
		claim->amount *= unused_ns / claimed;
		tb_book(&account->ledger, *claim);
	}
	TB_EACH(process, &state->processes)
		(*process)->asleep_ns = (*process)->asleep_claim * unused_ns / claimed;
}

static void book_window(struct tb_account *account, const struct tb_window *window,
			double window_ns)
{
	struct cpu_time seen = { 0 };
	double waiting_ns = 0;
	TB_EACH(times, window) {
		double system_ns = tb_book_thread(account, times, window);
		seen.system_ns += system_ns;
		seen.user_ns += times->cpu_ns - system_ns;
		waiting_ns += times->waiting_ns;
	}
	double used_ns = seen.user_ns + seen.system_ns + book_missed_time(account, window, seen);
	account->used_ns += used_ns;
	account->is_full = used_ns + waiting_ns >= FULL_SHARE * account->cpus * window_ns;
	/* Ticks can report a little late. Any more is use beyond the budget, and is not owed. */
	account->unused_ns = fmax(account->unused_ns + account->cpus * window_ns - used_ns,
				  -account->cpus * TB_BUSY_NS);
	if (!isnan(window->stolen_ns))
		account->state->stolen_ns = window->stolen_ns;
	double denied_ns = book_denial(account, waiting_ns);
	settle_claims(account, window->end_ns);
	bool is_crowded = window->runnable > ceil(account->cpus) && denied_ns < waiting_ns / 2;
	TB_EACH(process, &account->state->processes)
		tb_book_team(account, *process, window_ns,
			     is_crowded ? TB_FOR_CROWDING : TB_FOR_DENIAL);
}

void tb_account_close_window(struct tb_account *account, const struct tb_window *window)
{
	struct tb_account_state *state = tb_account_state(account);
	struct tb_timeline *timeline = &account->timeline;
	double window_ns = (double)(window->end_ns - state->window_began_ns);
	double added[TB_CAUSES];
	memcpy(added, account->ledger.totals, sizeof(added));
	tb_timeline_advance(timeline, window->end_ns - account->start_ns);
	tb_timeline_add(timeline, &timeline->runnable, window->runnable * window_ns);
	book_window(account, window, window_ns);
	for (size_t cause = 0; cause < TB_CAUSES; cause++) {
		added[cause] = account->ledger.totals[cause] - added[cause];
		tb_timeline_add(timeline, &timeline->causes[cause], added[cause]);
	}
	if (state->polls_in_company > 0 && added[TB_FOR_WORK] >= PARALLEL_CPUS * window_ns)
		account->parallel_ns += window_ns;
	else
		account->parallel_ns += fmin(state->in_regions_ns, window_ns);
	state->claims.count = 0;
	state->polls = state->polls_in_company = state->in_regions_ns = 0;
	state->window_began_ns = window->end_ns;
	tb_drop_ended(account);
}
