/*
 * Says why the threads of one process waited for each other in a window, spinning or asleep. In
 * OpenMP all of that looks alike, so the cause is in what the others were doing meanwhile.
 */
#include <math.h>

#include "watch/watch.h"

/* While one member forks or joins, each of the others waits for up to this many times as long. */
enum { WAIT_PER_FORK_JOIN = 3 };
/* A window has few sightings, so evidence is kept for about this long. */
static const double MEMORY_NS = 300e6;

static double take(double *from, double wanted)
{
	double taken = fmax(0, fmin(*from, wanted));
	*from -= taken;
	return taken;
}

/* Every worker waits for as long as the leader works outside a region. */
static double take_serial(struct tb_team *team, double *waiting_ns, double window_ns)
{
	double outside_ns = fmin(tb_bookings_sum(&team->outside), window_ns);
	team->serial_owed_ns += outside_ns * team->workers;
	double serial_ns = take(waiting_ns, team->serial_owed_ns);
	team->serial_owed_ns = fmin(team->serial_owed_ns - serial_ns, window_ns * team->workers);
	return serial_ns;
}

/* The share of the waiting that the runtime's own activity can account for. */
static double fork_join_share(struct tb_team *team, double waiting_ns, double window_ns)
{
	double kept = exp(-window_ns / MEMORY_NS);
	team->recent_fork_join_ns = kept * team->recent_fork_join_ns + team->fork_join_ns;
	team->recent_waiting_ns = kept * team->recent_waiting_ns + waiting_ns;
	double explained_ns = WAIT_PER_FORK_JOIN * (team->workers + 1) * team->recent_fork_join_ns;
	return explained_ns < team->recent_waiting_ns ? explained_ns / team->recent_waiting_ns : 1;
}

static void book_openmp_waiting(struct tb_ledger *ledger, struct tb_team *team, double waiting_ns,
				double window_ns)
{
	tb_book_like(ledger, TB_FOR_SERIAL, take_serial(team, &waiting_ns, window_ns),
		     &team->outside);
	double overhead_ns = fork_join_share(team, waiting_ns, window_ns) * waiting_ns;
	tb_book_like(ledger, TB_FOR_FORK_JOIN, team->fork_join_ns + overhead_ns, &team->inside);
	tb_book_like(ledger, TB_FOR_IMBALANCE, waiting_ns - overhead_ns, &team->inside);
}

static void clear_window(struct tb_team *team)
{
	team->workers = team->waiting_for_cpu_ns = 0;
	team->spinning_ns = team->asleep_ns = team->fork_join_ns = 0;
	team->asleep_claim = team->leaderless_glances = 0;
	team->outside.count = team->inside.count = team->other_spinning.count = 0;
}

void tb_book_team(struct tb_watch *watch, const struct tb_live_process *process, double window_ns,
		  enum tb_cause hold_up)
{
	struct tb_process_summary *summary = process->notes;
	struct tb_team *team = &summary->team;
	struct tb_ledger *ledger = &watch->account.ledger;
	double leaderless = team->leaderless_glances / fmax(watch->account.glances, 1);
	double idle_ns = take(&team->spinning_ns, leaderless * window_ns * team->workers);
	double waiting_ns = team->spinning_ns + team->asleep_ns;
	double other_ns = tb_bookings_sum(&team->other_spinning);

	/* All the others wait while one thread is kept from a CPU. */
	double held_ns = team->waiting_for_cpu_ns * fmax(1, summary->peak_running - 1.0);
	double held_up_ns = take(&waiting_ns, held_ns);
	held_up_ns += take(&other_ns, held_ns - held_up_ns);
	tb_book(ledger, (struct tb_booking){ hold_up, .amount = held_up_ns });

	tb_book(ledger, (struct tb_booking){ TB_FOR_SPINNING, .amount = idle_ns });
	tb_book_like(ledger, TB_FOR_SPINNING, other_ns, &team->other_spinning);
	book_openmp_waiting(ledger, team, waiting_ns, window_ns);
	bool can_tell = watch->account.has_stacks ||
			(summary->has_yielding_runtime && !summary->has_openmp);
	if (can_tell || other_ns > 0)
		summary->spinning_ns = fmax(summary->spinning_ns, 0) + idle_ns + other_ns;
	if (team->workers > 0)
		watch->account.in_regions_ns +=
			tb_bookings_sum(&team->inside) / (team->workers + 1);
	clear_window(team);
}

void tb_team_free(struct tb_team *team)
{
	free(team->outside.items);
	free(team->inside.items);
	free(team->other_spinning.items);
	*team = (struct tb_team){ 0 };
}
