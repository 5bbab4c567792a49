/* The account as the report holds it: shares of the budget, their places, and their history. */
#include <math.h>

#include "stats/summary.h"
#include "watch/places.h"
#include "watch/watch.h"

enum { PLACES_FOR_A_USE = 5, NAMED_BOOKINGS = 5000, REPORTED_LANES = 64 };
/* Less than this is not worth a place, or a reason. */
static const double LEAST_SHARE = 0.005;

static const struct tb_portion portion_of[TB_CAUSES] = {
	[TB_FOR_WORK] = { TB_USE_WORK },
	[TB_FOR_SLOW_BLAS] = { TB_USE_WORK, TB_PART_SLOW_BLAS },
	[TB_FOR_STARTUP] = { TB_USE_WORK, TB_PART_STARTUP },
	[TB_FOR_SPINNING] = { TB_USE_RUNTIME },
	[TB_FOR_FORK_JOIN] = { TB_USE_RUNTIME },
	[TB_FOR_CROWDING] = { TB_USE_RUNTIME },
	[TB_FOR_GC] = { TB_USE_RUNTIME, TB_PART_GC },
	[TB_FOR_SCHEDULER] = { TB_USE_RUNTIME, TB_PART_SCHEDULER },
	[TB_FOR_PICKLING] = { TB_USE_RUNTIME, TB_PART_PICKLING },
	[TB_FOR_SYSTEM] = { TB_USE_SYSTEM },
	[TB_FOR_DENIAL] = { TB_USE_DENIED },
	[TB_FOR_LOCK] = { TB_USE_LOCK },
	[TB_FOR_TURNS] = { TB_USE_LOCK, TB_PART_TURNS },
	[TB_FOR_GIL] = { TB_USE_GIL },
	[TB_FOR_IO] = { TB_USE_IO },
	[TB_FOR_IO_STALL] = { TB_USE_IO },
	[TB_FOR_IMBALANCE] = { TB_USE_IMBALANCE },
	[TB_FOR_BOTTLENECK] = { TB_USE_IMBALANCE, TB_PART_BOTTLENECK },
	[TB_FOR_SERIAL] = { TB_USE_SERIAL },
	[TB_FOR_LONE_THREAD] = { TB_USE_SERIAL },
	[TB_FOR_IDLENESS] = { TB_USE_IDLE },
	[TB_FOR_SLEEP] = { TB_USE_IDLE, TB_PART_SLEEP },
	[TB_FOR_BLOCKED_LOOP] = { TB_USE_IDLE, TB_PART_BLOCKED_LOOP },
	[TB_FOR_UNSEEN_CODE] = { TB_USE_UNEXPLAINED },
	[TB_FOR_UNSEEN_PHASE] = { TB_USE_UNEXPLAINED },
	[TB_FOR_UNSEEN_SLEEP] = { TB_USE_UNEXPLAINED },
	[TB_FOR_UNSEEN_MOMENT] = { TB_USE_UNEXPLAINED },
};

/* A pool of 4 on 64 CPUs loses 3 of them to a serial phase. The other 60 were idle anyway. */
static double counted_part(const struct tb_account *account, enum tb_cause cause)
{
	bool fills_budget = cause == TB_FOR_LONE_THREAD || cause == TB_FOR_IO_STALL;
	if (!fills_budget || account->width < 2 || account->width >= account->cpus)
		return 1;
	return (account->width - 1) / (account->cpus - 1);
}

/* The shares are NAN if there is no time to share. */
static struct tb_time_facts shares_of(const struct tb_account *account, const double *amounts,
				      double *sum)
{
	struct tb_time_facts time = { 0 };
	*sum = 0;
	for (enum tb_cause cause = 0; cause < TB_CAUSES; cause++) {
		double counted = amounts[cause] * counted_part(account, cause);
		time.shares[portion_of[cause].use] += counted;
		time.shares[TB_USE_IDLE] += amounts[cause] - counted;
		*sum += amounts[cause];
	}
	for (enum tb_use use = 0; use < TB_USES; use++)
		time.shares[use] /= *sum;
	return time;
}

/* Two decimals are enough to draw, and keep the report small. */
static double rounded(double share)
{
	return round(share * 100) / 100;
}

static void add_history(struct tb_account_facts *facts, const struct tb_account *account)
{
	for (size_t step = 0; step < tb_timeline_steps(&account->timeline); step++) {
		double amounts[TB_CAUSES], sum;
		for (size_t cause = 0; cause < TB_CAUSES; cause++)
			amounts[cause] = account->timeline.causes[cause].steps[step];
		struct tb_time_facts time = shares_of(account, amounts, &sum);
		for (size_t use = 0; use < TB_USES; use++)
			time.shares[use] = rounded(time.shares[use]);
		*TB_PUSH(&facts->history) = time;
	}
}

static int busiest_first(const void *a, const void *b)
{
	return tb_compare_doubles((*(const struct tb_lane *const *)b)->cpu_ns,
				  (*(const struct tb_lane *const *)a)->cpu_ns);
}

static void add_lanes(struct tb_account_facts *facts, const struct tb_timeline *timeline)
{
	TB_VECTOR(const struct tb_lane *) lanes = { 0 };
	TB_EACH(lane, &timeline->lanes)
		if ((*lane)->cpu_ns >= TB_BUSY_NS)
			*TB_PUSH(&lanes) = *lane;
	TB_SORT(&lanes, busiest_first);
	for (size_t i = 0; i < lanes.count && i < REPORTED_LANES; i++) {
		const struct tb_lane *lane = lanes.items[i];
		struct tb_lane_facts *added = TB_PUSH(&facts->lanes);
		*added = (struct tb_lane_facts){ .pid = (double)lane->pid,
						 .thread = (double)lane->thread,
						 .name = tb_strdup(lane->name),
						 .cpu_seconds = lane->cpu_ns / 1e9 };
		for (size_t step = 0; step < tb_timeline_steps(timeline); step++)
			*TB_PUSH(&added->timeline) = rounded(fmin(
				1, lane->strip.steps[step] / tb_timeline_step_ns(timeline, step)));
	}
	free(lanes.items);
}

/* A new string, or NULL. */
static char *why_unexplained(const struct tb_account *account, const double *amounts, double sum)
{
	enum tb_cause largest = TB_FOR_UNSEEN_CODE;
	for (enum tb_cause cause = largest; cause < TB_CAUSES; cause++)
		if (amounts[cause] > amounts[largest])
			largest = cause;
	if (!(amounts[largest] >= LEAST_SHARE * sum))
		return NULL;
	if (largest == TB_FOR_UNSEEN_SLEEP)
		return tb_strdup("tbench may not read where the threads sleep");
	if (largest == TB_FOR_UNSEEN_MOMENT || account->has_profiler)
		return tb_strdup("some threads or waits were too short to be seen");
	const char *parts = largest == TB_FOR_UNSEEN_CODE
				    ? "work from spinning"
				    : "a serial phase, an imbalance and tiny regions";
	return tb_format(
		"only running threads' stacks separate %s, and perf events are not allowed here",
		parts);
}

static void add_conditions(struct tb_account_facts *facts, const struct tb_watch *watch)
{
	const struct tb_account *account = &watch->account;
	struct tb_conditions now = tb_conditions_now(watch->machine);
	double seconds = (double)(watch->last_ns - watch->start_ns) / 1e9;
	double own_seconds = (account->used_ns + tb_watch_own_cpu_ns(watch)) / 1e9;
	double others = now.busy_seconds - watch->at_start.busy_seconds - own_seconds;
	facts->other_cpus = others < 0 ? 0 : others / seconds;
	facts->steal_share = (now.stolen_seconds - watch->at_start.stolen_seconds) / seconds /
			     watch->machine->budget.allowed_cpus;
	facts->faults_per_second = account->faults / seconds;
	facts->io_calls_per_second = account->io_calls / seconds;
	facts->parallel_share = account->parallel_ns / 1e9 / seconds;
}

static int largest_booking_first(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct tb_booking *)b)->amount,
				  ((const struct tb_booking *)a)->amount);
}

/* A new string, or NULL. */
static char *stack_in_words(const struct tb_stacks *stacks, uint32_t stack)
{
	if (!stack)
		return NULL;
	struct tb_place place = tb_place_of(stacks, stack, true);
	char *words = tb_place_in_words(&place);
	tb_record_free(&tb_place_type, &place);
	return words;
}

/* The bookings of one place, of which the largest stands for all. */
struct gathered {
	struct tb_booking largest;
	double share;
};

TB_NAMED_VECTOR(gathered_list, struct gathered);

static int largest_gathered_first(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct gathered *)b)->share,
				  ((const struct gathered *)a)->share);
}

static struct gathered_list gather(const struct tb_watch *watch, double sum)
{
	struct tb_bookings bookings = { 0 };
	struct gathered_list all = { 0 };
	struct tb_index keys = { 0 };
	TB_EACH(booking, &watch->account.ledger.by_stack)
		*TB_PUSH(&bookings) = *booking;
	TB_SORT(&bookings, largest_booking_first);
	for (size_t i = 0; i < bookings.count && i < NAMED_BOOKINGS; i++) {
		const struct tb_booking *booking = &bookings.items[i];
		struct tb_portion portion = portion_of[booking->cause];
		char *key = tb_place_key(&watch->readers.stacks, booking->stack);
		size_t number =
			tb_index_take(&keys, tb_format("%d %d %s", portion.use, portion.part, key));
		free(key);
		if (number >= all.count)
			TB_PUSH(&all)->largest = *booking;
		all.items[number].share +=
			booking->amount * counted_part(&watch->account, booking->cause) / sum;
		if (!all.items[number].largest.other)
			all.items[number].largest.other = booking->other;
	}
	TB_SORT(&all, largest_gathered_first);
	tb_index_free(&keys);
	free(bookings.items);
	return all;
}

static struct tb_places places_of(const struct tb_watch *watch, double sum)
{
	const struct tb_stacks *stacks = &watch->readers.stacks;
	struct gathered_list all = gather(watch, sum);
	struct tb_places places = { 0 };
	size_t taken[TB_USES][TB_PARTS] = { 0 };
	TB_EACH(each, &all) {
		struct tb_portion portion = portion_of[each->largest.cause];
		if (!(each->share >= LEAST_SHARE) ||
		    taken[portion.use][portion.part]++ >= PLACES_FOR_A_USE)
			continue;
		struct tb_place *place = TB_PUSH(&places);
		*place = tb_place_of(stacks, each->largest.stack, true);
		place->cause = portion.use;
		place->part = tb_strdup(tb_part_name(portion.part));
		place->share = each->share;
		*(portion.use == TB_USE_LOCK ? &place->holder : &place->waiter) =
			stack_in_words(stacks, each->largest.other);
	}
	free(all.items);
	return places;
}

static void add_hang(struct tb_watch_facts *facts, const struct tb_watch *watch)
{
	static const char *const kinds[] = { [TB_ALL_WAIT] = TB_HANG_ALL_WAIT,
					     [TB_DEADLOCK] = TB_HANG_DEADLOCK,
					     [TB_LOST_THREADS] = TB_HANG_LOST_THREADS,
					     [TB_LOST_TEAM] = TB_HANG_LOST_TEAM };
	const struct tb_hang *hang = &watch->account.hang;
	if (hang->kind == TB_NO_HANG)
		return;
	facts->hang = (struct tb_hang_facts){ .kind = tb_strdup(kinds[hang->kind]),
					      .pid = (double)hang->pid,
					      .seconds = hang->ns / 1e9 };
	for (size_t i = 0; i < TB_MOST_HUNG && hang->stacks[i]; i++)
		tb_strings_take(&facts->hang.places,
				stack_in_words(&watch->readers.stacks, hang->stacks[i]));
}

void tb_add_account_facts(struct tb_watch_facts *facts, const struct tb_watch *watch)
{
	const struct tb_account *account = &watch->account;
	double amounts[TB_CAUSES], sum;
	memcpy(amounts, account->ledger.totals, sizeof(amounts));
	/* At least a nanosecond, so that even the shortest watch has shares. */
	amounts[TB_FOR_UNSEEN_MOMENT] += fmax(account->unused_ns, 1);
	facts->time = shares_of(account, amounts, &sum);
	facts->places = places_of(watch, sum);
	add_hang(facts, watch);
	tb_record_start(&tb_account_type, &facts->account);
	facts->account.cpus = account->cpus;
	if (account->has_profiler)
		facts->account.stacks = tb_strdup("perf");
	facts->account.unexplained_because = why_unexplained(account, amounts, sum);
	facts->account.spinning_share = amounts[TB_FOR_SPINNING] / sum;
	facts->account.fork_join_share = amounts[TB_FOR_FORK_JOIN] / sum;
	for (enum tb_cause cause = 0; cause < TB_CAUSES; cause++)
		if (portion_of[cause].part)
			tb_dict_set_number(&facts->account.parts,
					   tb_part_name(portion_of[cause].part),
					   amounts[cause] / sum);
	facts->account.collector_fix = tb_strdup(watch->readers.collector_fix);
	add_conditions(&facts->account, watch);
	if (watch->options.is_summary)
		return;
	add_history(&facts->account, account);
	add_lanes(&facts->account, &account->timeline);
}
