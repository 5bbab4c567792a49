/*
 * How long a cache line takes to go from one CPU to another. Two bound threads take turns to raise
 * a number, and each waits until it sees the other's.
 */
#include <stdalign.h>
#include <stdatomic.h>

#include "bench/support/bound_threads.h"
#include "os/clock.h"
#include "stats/summary.h"

enum {
	PLAYERS = 2,
	/* A line's address decides which part of the cache it passes through, so many are tried. */
	LINES = 63,
	LINES_IN_MATRIX = 7,
	ROUND_TRIPS = 100,
};

/* For the estimate of a run's length. */
static const double SECONDS_PER_PAIR = 5e-4;

struct line {
	alignas(TB_CACHE_LINE) atomic_uint turn;
};

struct pingpong {
	struct line lines[LINES];
	alignas(TB_CACHE_LINE) double one_way_ns[LINES];
	struct tb_trial *trial;
	struct tb_thread_set *players;
	unsigned cpus[PLAYERS]; /* places in the case's order */
	unsigned lines_used;
	unsigned games; /* that have been played */
};

/* Without a pause, which would take longer than some CPUs need to pass the line. */
static void await_turn(struct line *line, unsigned turn)
{
	while (atomic_load_explicit(&line->turn, memory_order_relaxed) != turn)
		continue;
}

static void exchange(struct line *line, unsigned first_turn, unsigned turns)
{
	for (unsigned i = 0; i < turns; i++) {
		unsigned turn = first_turn + PLAYERS * i;
		await_turn(line, turn);
		atomic_store_explicit(&line->turn, turn + 1, memory_order_relaxed);
	}
}

/* The second player keeps the time. Its first turn on a line, where they meet, is not timed. */
static bool play(void *context, unsigned player, struct tb_error *err)
{
	(void)err;
	struct pingpong *state = context;
	unsigned first_turn = state->games * PLAYERS * (1 + ROUND_TRIPS) + player;
	for (unsigned i = 0; i < state->lines_used; i++) {
		exchange(&state->lines[i], first_turn, 1);
		int64_t start = tb_now_ns();
		exchange(&state->lines[i], first_turn + PLAYERS, ROUND_TRIPS);
		if (player == 1)
			state->one_way_ns[i] =
				(double)(tb_now_ns() - start) / (PLAYERS * ROUND_TRIPS);
	}
	return true;
}

static bool take_seat(void *context, unsigned player, struct tb_error *err)
{
	const struct pingpong *state = context;
	if (tb_bind_to_nth(state->trial, state->cpus[player]))
		return true;
	return tb_fail(err, "this system does not let threads be bound to CPUs");
}

static bool seat_players(struct pingpong *state, unsigned first, unsigned second,
			 struct tb_error *err)
{
	state->cpus[0] = first;
	state->cpus[1] = second;
	return tb_thread_set_run(state->players, take_seat, state, err);
}

static double play_game(struct pingpong *state)
{
	tb_thread_set_run(state->players, play, state, &(struct tb_error){ 0 });
	state->games++;
	return tb_median(state->one_way_ns, state->lines_used);
}

static bool is_matrix(const struct tb_trial *trial)
{
	return tb_trial_is(trial, "pair", "matrix");
}

static bool pingpong_setup(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	struct pingpong *state = opaque;
	state->trial = trial;
	state->lines_used = is_matrix(trial) ? LINES_IN_MATRIX : LINES;
	state->players = tb_thread_set_start(PLAYERS, "tb-ping", err);
	if (!state->players)
		return false;
	if (!seat_players(state, 0, 1, err))
		return tb_trial_skip(trial, "pair");
	play_game(state);
	return true;
}

static bool pingpong_run(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	struct pingpong *state = opaque;
	if (!is_matrix(trial)) {
		trial->value = play_game(state);
		return true;
	}
	for (unsigned second = 1; second < trial->request->cpu_order.count; second++) {
		for (unsigned first = 0; first < second; first++) {
			if (!seat_players(state, first, second, err))
				return false;
			*TB_PUSH(&trial->pair_values) = play_game(state);
		}
	}
	trial->value = tb_median(trial->pair_values.items, trial->pair_values.count);
	return true;
}

static bool pingpong_verify(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	(void)trial;
	struct pingpong *state = opaque;
	unsigned wanted = state->games * PLAYERS * (1 + ROUND_TRIPS);
	for (unsigned i = 0; i < state->lines_used; i++)
		if (atomic_load_explicit(&state->lines[i].turn, memory_order_relaxed) != wanted)
			return tb_fail(err, "wrong count: a line did not pass %u times", wanted);
	return true;
}

static void pingpong_teardown(void *state)
{
	tb_thread_set_end(((struct pingpong *)state)->players);
}

static double pingpong_seconds(const struct tb_request *request)
{
	double cpus = (double)request->cpu_order.count;
	return SECONDS_PER_PAIR * cpus * (cpus - 1) / 2;
}

static void describe_pair(const struct tb_axis *axis, const struct tb_entry *value,
			  struct tb_traits *traits)
{
	static const struct {
		const char *word;
		enum tb_pairing pairing;
	} pairings[] = {
		{ "smt", TB_SAME_CORE },    { "cache", TB_SAME_CACHE },
		{ "node", TB_SAME_SOCKET }, { "socket", TB_OTHER_SOCKET },
		{ "kinds", TB_OTHER_KIND }, { "matrix", TB_EVERY_PAIR },
	};
	traits->pairing_axis = axis->name;
	for (size_t i = 0; i < TB_COUNT(pairings); i++)
		if (tb_equal(value->text, pairings[i].word))
			traits->pairing = pairings[i].pairing;
	if (traits->pairing != TB_EVERY_PAIR)
		traits->card = TB_CARD_CORE_TO_CORE;
}

static const struct tb_axis axes[] = {
	{ .name = "pair",
	  .help = "how the two CPUs are related; matrix is every pair",
	  .defaults = "all",
	  .words = "smt,cache,node,socket,kinds,matrix,all",
	  .each_word = "all",
	  .each = TB_EACH_POSSIBLE,
	  .describe = describe_pair },
	TB_FIXED_THREADS_AXIS(2),
	{ 0 },
};

const struct tb_bench tb_bench_pingpong = {
	.name = "pingpong",
	.title = "a cache line passed between two CPUs",
	.metric = "time for a cache line to go one way",
	.unit = "ns",
	.workload_version = 1,
	.axes = axes,
	.traits.has_fixed_threads = true,
	.quick_cases = { "pair=all" },
	.expected_seconds = pingpong_seconds,
	.caller_only_waits = true,
	.state_size = sizeof(struct pingpong),
	.setup = pingpong_setup,
	.run = pingpong_run,
	.verify = pingpong_verify,
	.teardown = pingpong_teardown,
};
