/*
 * Says why the threads of one process waited for each other in a window, spinning or asleep. In
 * OpenMP all of that looks alike, so the cause is in what the others were doing meanwhile.
 */
#include <math.h>

#include "account/state.h"

/* While one member forks or joins, each of the others waits for up to this many times as long. */
enum { WAIT_PER_FORK_JOIN = 3 };
/* A window has few samples, so evidence is kept for about this long. */
static const double MEMORY_NS = 300e6;

static double take(double *from, double wanted)
{
	double taken = fmax(0, fmin(*from, wanted));
	*from -= taken;
	return taken;
}

/* Every worker waits for as long as the leader works outside a region. */
static double take_serial(struct tb_process_state *team, double *waiting_ns, double window_ns)
{
	double outside_ns = fmin(tb_bookings_sum(&team->outside), window_ns);
	team->serial_owed_ns += outside_ns * team->workers;
	double serial_ns = take(waiting_ns, team->serial_owed_ns);
	team->serial_owed_ns = fmin(team->serial_owed_ns - serial_ns, window_ns * team->workers);
	return serial_ns;
}

/* The share of the waiting that the runtime's own activity can account for. */
static double fork_join_share(struct tb_process_state *team, double waiting_ns, double window_ns)
{
	double kept = exp(-window_ns / MEMORY_NS);
	team->recent_fork_join_ns = kept * team->recent_fork_join_ns + team->fork_join_ns;
	team->recent_waiting_ns = kept * team->recent_waiting_ns + waiting_ns;
	double explained_ns = WAIT_PER_FORK_JOIN * (team->workers + 1) * team->recent_fork_join_ns;
	return explained_ns < team->recent_waiting_ns ? explained_ns / team->recent_waiting_ns : 1;
}

/* Without a profiler, only a leader that sleeps at the barrier shows an imbalance. */
static void book_openmp_waiting(struct tb_account *account, struct tb_process_state *team,
				double waiting_ns, double window_ns)
{
	struct tb_ledger *ledger = &account->ledger;
	tb_book_like(ledger, TB_FOR_SERIAL, take_serial(team, &waiting_ns, window_ns),
		     &team->outside);
	double overhead_ns = fork_join_share(team, waiting_ns, window_ns) * waiting_ns;
	tb_book_like(ledger, TB_FOR_FORK_JOIN, team->fork_join_ns + overhead_ns, &team->inside);
	waiting_ns -= overhead_ns;
	double seen = team->leader_waiting_polls / fmax(account->state->polls, 1);
	double uneven_ns = account->has_profiler ? waiting_ns : seen * window_ns * team->workers;
	tb_book_like(ledger, TB_FOR_IMBALANCE, take(&waiting_ns, uneven_ns), &team->inside);
	tb_book(ledger, (struct tb_booking){ TB_FOR_UNSEEN_PHASE, .amount = waiting_ns });
}

/* Spinning while the leader waits goes to what that waits for. Returns the part that is idleness.
 */
static double book_leaderless(struct tb_ledger *ledger, const struct tb_bookings *polls, double ns)
{
	double idle_ns = 0;
	TB_EACH(poll, polls) {
		struct tb_booking booking = *poll;
		booking.amount = ns / (double)polls->count;
		booking.cause = booking.cause == TB_FOR_IO_STALL ? TB_FOR_IO : booking.cause;
		idle_ns += booking.cause == TB_FOR_SPINNING ? booking.amount : 0;
		tb_book(ledger, booking);
	}
	return idle_ns;
}

static void clear_window(struct tb_process_state *team)
{
	team->waiting_for_cpu_ns = team->spinning_ns = team->asleep_ns = team->fork_join_ns = 0;
	team->asleep_claim = team->leader_waiting_polls = 0;
	team->leaderless.count = team->outside.count = team->inside.count = 0;
	team->pool_spinning.count = team->other_spinning.count = 0;
}

void tb_book_team(struct tb_account *account, struct tb_process_state *team, double window_ns,
		  enum tb_cause hold_up)
{
	struct tb_ledger *ledger = &account->ledger;
	double leaderless = (double)team->leaderless.count / fmax(account->state->polls, 1);
	double pool_ns = tb_bookings_sum(&team->pool_spinning);
	double own_ns = tb_bookings_sum(&team->other_spinning);
	double leaderless_ns = take(&team->spinning_ns, leaderless * window_ns * team->workers) +
			       take(&pool_ns, leaderless * pool_ns);
	double waiting_ns = team->spinning_ns + team->asleep_ns;

	/* All the others wait while one thread is kept from a CPU. */
	double held_ns = team->waiting_for_cpu_ns * fmax(1, team->most_running - 1.0);
	double held_up_ns = take(&waiting_ns, held_ns);
	held_up_ns += take(&pool_ns, held_ns - held_up_ns);
	held_up_ns += take(&own_ns, held_ns - held_up_ns);
	tb_book(ledger, (struct tb_booking){ hold_up, .amount = held_up_ns });

	team->idle_spinning_ns +=
		book_leaderless(ledger, &team->leaderless, leaderless_ns) + pool_ns + own_ns;
	tb_book_like(ledger, TB_FOR_SPINNING, pool_ns, &team->pool_spinning);
	tb_book_like(ledger, TB_FOR_SPINNING, own_ns, &team->other_spinning);
	book_openmp_waiting(account, team, waiting_ns, window_ns);
	if (team->workers > 0)
		account->state->in_regions_ns +=
			tb_bookings_sum(&team->inside) / (team->workers + 1);
	clear_window(team);
}
