/* The account as the report holds it: shares of the budget, their places, and their history. */
#include <math.h>

#include "stats/summary.h"
#include "watch/watch.h"

enum { PLACES_FOR_A_USE = 5, NAMED_BOOKINGS = 2000, REPORTED_LANES = 64 };
/* Less than this is not worth a place, or a reason. */
static const double LEAST_SHARE = 0.005;

static const enum tb_use use_of[TB_CAUSES] = {
	[TB_FOR_WORK] = TB_USE_WORK,
	[TB_FOR_SPINNING] = TB_USE_RUNTIME,
	[TB_FOR_FORK_JOIN] = TB_USE_RUNTIME,
	[TB_FOR_CROWDING] = TB_USE_RUNTIME,
	[TB_FOR_SYSTEM] = TB_USE_SYSTEM,
	[TB_FOR_DENIAL] = TB_USE_DENIED,
	[TB_FOR_LOCK] = TB_USE_LOCK,
	[TB_FOR_GIL] = TB_USE_GIL,
	[TB_FOR_IO] = TB_USE_IO,
	[TB_FOR_IO_STALL] = TB_USE_IO,
	[TB_FOR_IMBALANCE] = TB_USE_IMBALANCE,
	[TB_FOR_SERIAL] = TB_USE_SERIAL,
	[TB_FOR_LONE_THREAD] = TB_USE_SERIAL,
	[TB_FOR_IDLENESS] = TB_USE_IDLE,
	[TB_FOR_UNSEEN_CODE] = TB_USE_UNEXPLAINED,
	[TB_FOR_UNSEEN_PHASE] = TB_USE_UNEXPLAINED,
	[TB_FOR_UNSEEN_SLEEP] = TB_USE_UNEXPLAINED,
	[TB_FOR_UNSEEN_MOMENT] = TB_USE_UNEXPLAINED,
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
		time.shares[use_of[cause]] += counted;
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
	if (largest == TB_FOR_UNSEEN_MOMENT || account->has_stacks)
		return tb_strdup("some threads or waits were too short to be seen");
	const char *parts = largest == TB_FOR_UNSEEN_CODE ? "work from spinning"
							  : "a serial phase from an imbalance";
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
	double others = now.busy_seconds - account->at_start.busy_seconds - own_seconds;
	facts->other_cpus = others < 0 ? 0 : others / seconds;
	facts->steal_share = (now.stolen_seconds - account->at_start.stolen_seconds) / seconds /
			     watch->machine->budget.allowed_cpus;
	facts->faults_per_second = account->faults / seconds;
	facts->parallel_share = account->parallel_ns / 1e9 / seconds;
}

static int largest_booking_first(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct tb_booking *)b)->amount,
				  ((const struct tb_booking *)a)->amount);
}

static int largest_place_first(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct tb_place *)b)->share,
				  ((const struct tb_place *)a)->share);
}

/* Code with no name is gathered by its file and its caller, under its largest offset. */
static void add_place(struct tb_places *places, struct tb_index *keys,
		      const struct tb_account *account, const struct tb_booking *booking,
		      double sum)
{
	struct tb_place place = tb_site_named(&account->sites, booking->site);
	bool is_named = place.function && !tb_after(place.function, "+0x");
	place.cause = use_of[booking->cause];
	char *key = tb_format("%d %s %s %s", place.cause, tb_text_or(place.module, ""),
			      is_named ? place.function : "", tb_text_or(place.caller, ""));
	size_t number = tb_index_add(keys, key);
	free(key);
	if (number >= places->count)
		*TB_PUSH(places) = place;
	else
		tb_record_free(&tb_place_type, &place);
	struct tb_place *kept = &places->items[number];
	kept->share += booking->amount * counted_part(account, booking->cause) / sum;
	if (booking->holder && !kept->holder) {
		struct tb_place holder = tb_site_named(&account->sites, booking->holder);
		kept->holder = tb_place_in_words(&holder);
		tb_record_free(&tb_place_type, &holder);
	}
}

static struct tb_places places_of(const struct tb_account *account, double sum)
{
	struct tb_bookings bookings = { 0 };
	TB_EACH(booking, &account->ledger.by_site)
		*TB_PUSH(&bookings) = *booking;
	TB_SORT(&bookings, largest_booking_first);
	struct tb_places all = { 0 }, largest = { 0 };
	struct tb_index keys = { 0 };
	for (size_t i = 0; i < bookings.count && i < NAMED_BOOKINGS; i++)
		if (use_of[bookings.items[i].cause] != TB_USE_WORK)
			add_place(&all, &keys, account, &bookings.items[i], sum);
	TB_SORT(&all, largest_place_first);
	size_t taken[TB_USES] = { 0 };
	TB_EACH(place, &all) {
		if (place->share >= LEAST_SHARE && taken[place->cause]++ < PLACES_FOR_A_USE)
			*TB_PUSH(&largest) = *place;
		else
			tb_record_free(&tb_place_type, place);
	}
	tb_index_free(&keys);
	free(all.items);
	free(bookings.items);
	return largest;
}

void tb_add_account_facts(struct tb_watch_facts *facts, const struct tb_watch *watch)
{
	const struct tb_account *account = &watch->account;
	double amounts[TB_CAUSES], sum;
	memcpy(amounts, account->ledger.totals, sizeof(amounts));
	/* At least a nanosecond, so that even the shortest watch has shares. */
	amounts[TB_FOR_UNSEEN_MOMENT] += fmax(account->unused_ns, 1);
	facts->time = shares_of(account, amounts, &sum);
	facts->places = places_of(account, sum);
	tb_record_start(&tb_account_type, &facts->account);
	facts->account.cpus = account->cpus;
	if (account->has_stacks)
		facts->account.stacks = tb_strdup("perf");
	facts->account.unexplained_because = why_unexplained(account, amounts, sum);
	facts->account.spinning_share = amounts[TB_FOR_SPINNING] / sum;
	facts->account.fork_join_share = amounts[TB_FOR_FORK_JOIN] / sum;
	add_conditions(&facts->account, watch);
	if (watch->options.is_summary)
		return;
	add_history(&facts->account, account);
	add_lanes(&facts->account, &account->timeline);
}
