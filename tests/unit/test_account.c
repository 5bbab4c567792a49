/* The account on written timelines, in which a letter is what a thread does for 10 ms. */
#include <math.h>

#include "account/account.h"
#include "unit.h"

enum { STEP_NS = 10000000, STEPS = 120, MOST_ACTORS = 9, PID = 100, FIRST_THREAD = 101 };

struct actor {
	const char *script; /* it repeats; capitals run, and small letters sleep */
	unsigned pool;
	long holder; /* a position in the cast, plus one */
	bool has_timeout;
};

static const struct {
	char letter;
	struct tb_sample sample;
} letters[] = {
	{ 'W', { .is_running = true, .activity = TB_WORKING } },
	{ 'C', { .is_running = true, .activity = TB_COLLECTING } },
	{ 'P', { .is_running = true, .activity = TB_PICKLING } },
	{ 'S', { .is_running = true, .activity = TB_SPINNING } },
	{ 'K', { .is_running = true, .activity = TB_WORKING, .last_called_lock = true } },
	{ 'l', { .activity = TB_ON_LOCK, .is_private = true } },
	{ 'g', { .activity = TB_ON_GIL } },
	{ 'q', { .activity = TB_ON_QUEUE, .is_private = true } },
	{ 'n', { .activity = TB_ON_SOCKET } },
	{ 'd', { .activity = TB_ON_DISK } },
	{ 't', { .activity = TB_ON_TIMER } },
	{ 'e', { .activity = TB_ON_TIMER, .is_in_event_loop = true } },
	{ 'z', { .activity = TB_ON_SAFEPOINT } },
	{ 'u', { .activity = TB_UNSEEN } },
	{ '.', { .activity = TB_IDLE } },
};

struct play {
	const char *name;
	double cpus;
	struct actor cast[MOST_ACTORS];
	double cpus_for[TB_CAUSES];
};

static struct tb_sample sample_of(const struct actor *cast, size_t position, size_t step)
{
	const struct actor *actor = &cast[position];
	size_t row = 0;
	while (letters[row].letter != actor->script[step % strlen(actor->script)])
		row++;
	struct tb_sample sample = letters[row].sample;
	sample.pid = PID;
	sample.thread = FIRST_THREAD + (long)position;
	sample.family = sample.pool = actor->pool;
	sample.holder = actor->holder ? FIRST_THREAD + actor->holder - 1 : 0;
	sample.may_end_alone = actor->has_timeout || sample.activity == TB_ON_TIMER;
	sample.stack = (uint32_t)(1 + position * TB_COUNT(letters) + row);
	return sample;
}

static void add_step(struct tb_account *account, const struct actor *cast, size_t step,
		     bool backwards)
{
	struct tb_sample samples[MOST_ACTORS];
	struct tb_thread_times times[MOST_ACTORS];
	struct tb_window window = { (int64_t)(step + 1) * STEP_NS, times };
	while (window.count < MOST_ACTORS && cast[window.count].script)
		window.count++;
	for (size_t i = 0; i < window.count; i++) {
		samples[i] = sample_of(cast, backwards ? window.count - 1 - i : i, step);
		double cpu_ns = samples[i].is_running ? STEP_NS : 0;
		double system_ns = samples[i].last_called_lock ? cpu_ns : 0;
		times[i] = (struct tb_thread_times){ PID, samples[i].thread, "actor", cpu_ns,
						     .system_ns = system_ns };
		window.user_ns += cpu_ns - system_ns;
		window.system_ns += system_ns;
		window.runnable += samples[i].is_running;
	}
	tb_account_add_poll(account, &(struct tb_poll){ window.end_ns, samples, window.count });
	tb_account_close_window(account, &window);
}

static void add_steps(struct tb_account *account, const struct actor *cast, size_t first,
		      bool backwards)
{
	for (size_t step = first; step < first + STEPS; step++)
		add_step(account, cast, step, backwards);
}

static const struct play plays[] = {
	{ "two at work", 2, { { "W" }, { "W" } }, { [TB_FOR_WORK] = 2 } },
	{ "one alone", 4, { { "W" }, { "." } }, { [TB_FOR_WORK] = 1, [TB_FOR_LONE_THREAD] = 3 } },
	{ "a lock", 2, { { "Wl" }, { "lW" } }, { [TB_FOR_WORK] = 1, [TB_FOR_LOCK] = 1 } },
	{ "more waiters than CPUs",
	  2,
	  { { "Wlll" }, { "lWll" }, { "llWl" }, { "lllW" } },
	  { [TB_FOR_WORK] = 1, [TB_FOR_LOCK] = 1 } },
	{ "fewer waiters than CPUs",
	  256,
	  { { "Wll" }, { "lWl" }, { "llW" } },
	  { [TB_FOR_WORK] = 1, [TB_FOR_LOCK] = 2, [TB_FOR_IDLENESS] = 253 } },
	{ "a futex's kernel time",
	  2,
	  { { "WKKK" }, { "KKWK" } },
	  { [TB_FOR_WORK] = 0.5, [TB_FOR_LOCK] = 1.5 } },
	{ "the GIL", 2, { { "Wg" }, { "gW" } }, { [TB_FOR_WORK] = 1, [TB_FOR_GIL] = 1 } },
	{ "pickling with the GIL",
	  2,
	  { { "Pg", .holder = 2 }, { "gP", .holder = 1 } },
	  { [TB_FOR_PICKLING] = 2 } },
	{ "a slow stage",
	  2,
	  { { "W", 1 }, { "Wqqq", 2 } },
	  { [TB_FOR_WORK] = 1.25, [TB_FOR_BOTTLENECK] = 0.75 } },
	{ "a sleeper that is no stage",
	  2,
	  { { "W", 1 }, { "q", 2 } },
	  { [TB_FOR_WORK] = 1, [TB_FOR_LONE_THREAD] = 1 } },
	{ "turns", 2, { { "WWqq" }, { "qqWW" } }, { [TB_FOR_WORK] = 1, [TB_FOR_TURNS] = 1 } },
	{ "a collector that stops all",
	  2,
	  { { "Wzzz" }, { "Wzzz" }, { ".CCC", 1 } },
	  { [TB_FOR_WORK] = 0.5, [TB_FOR_GC] = 1.5 } },
	{ "spinning", 2, { { "W" }, { "S", 1 } }, { [TB_FOR_WORK] = 1, [TB_FOR_SPINNING] = 1 } },
	{ "a socket",
	  2,
	  { { "Wnnn" } },
	  { [TB_FOR_WORK] = 0.25,
	    [TB_FOR_LONE_THREAD] = 0.25,
	    [TB_FOR_IO] = 0.75,
	    [TB_FOR_IO_STALL] = 0.75 } },
	{ "a socket beside work",
	  3,
	  { { "W" }, { "W" }, { "n", 1 } },
	  { [TB_FOR_WORK] = 2, [TB_FOR_IDLENESS] = 1 } },
	{ "a lock whose holder reads",
	  1,
	  { { "d" }, { "l", 1, .holder = 1 } },
	  { [TB_FOR_IO] = 1 } },
	{ "a sleep", 1, { { "Wttt" } }, { [TB_FOR_WORK] = 0.25, [TB_FOR_SLEEP] = 0.75 } },
	{ "a sleeping event loop",
	  1,
	  { { "Weee" }, { "tWtt", 1 } },
	  { [TB_FOR_WORK] = 0.5, [TB_FOR_BLOCKED_LOOP] = 0.5 } },
	{ "what may not be read",
	  2,
	  { { "W" }, { "u" } },
	  { [TB_FOR_WORK] = 1, [TB_FOR_UNSEEN_SLEEP] = 1 } },
};

/* The first steps are left out, since some evidence takes time to gather. */
START_TEST(each_cause_gets_its_cpus_in_either_order_of_the_threads)
{
	const struct play *play = &plays[_i];
	for (int backwards = 0; backwards < 2; backwards++) {
		struct tb_account account = { play->cpus };
		double before[TB_CAUSES];
		add_steps(&account, play->cast, 0, backwards);
		memcpy(before, account.ledger.totals, sizeof(before));
		add_steps(&account, play->cast, STEPS, backwards);
		for (int cause = 0; cause < TB_CAUSES; cause++) {
			double cpus =
				(account.ledger.totals[cause] - before[cause]) / STEPS / STEP_NS;
			ck_assert_msg(fabs(cpus - play->cpus_for[cause]) < 1e-9,
				      "%s: cause %d got %g CPUs", play->name, cause, cpus);
		}
		ck_assert_int_eq(account.hang.kind, TB_NO_HANG);
		tb_account_free(&account);
	}
}
END_TEST

START_TEST(wait_for_a_lock_has_the_waiters_stack_and_the_holders)
{
	const struct actor cast[MOST_ACTORS] = { { "W" }, { "Wlll", .holder = 1 } };
	struct tb_account account = { 2 };
	add_steps(&account, cast, 0, false);
	uint32_t waiter = sample_of(cast, 1, 1).stack;
	double booked_ns = 0;
	TB_EACH(booking, &account.ledger.by_stack)
		if (booking->cause == TB_FOR_LOCK && booking->stack == waiter &&
		    booking->other == sample_of(cast, 0, 1).stack)
			booked_ns += booking->amount;
	ck_assert_double_eq_tol(booked_ns, 0.75 * STEPS * STEP_NS, 1);
	ck_assert_double_eq_tol(account.profile.items[waiter].wall_ns, booked_ns, 1);
	tb_account_free(&account);
}
END_TEST

static const struct {
	struct actor cast[MOST_ACTORS];
	enum tb_hang_kind kind;
} hangs[] = {
	{ { { "l", .holder = 2 }, { "l", .holder = 1 }, { "W" } }, TB_DEADLOCK },
	{ { { "l", .holder = 2 }, { "l", .holder = 1, .has_timeout = true } }, TB_NO_HANG },
	{ { { "lllW", .holder = 2 }, { "lllW", .holder = 1 } }, TB_NO_HANG },
	{ { { "l" }, { "q" } }, TB_ALL_WAIT },
	{ { { "l" }, { "t" } }, TB_NO_HANG },
	{ { { "q" }, { "q" } }, TB_NO_HANG },
};

START_TEST(hang_is_a_wait_that_nothing_can_end)
{
	struct tb_account account = { 2 };
	add_steps(&account, hangs[_i].cast, 0, false);
	ck_assert_int_eq(account.hang.kind, hangs[_i].kind);
	if (account.hang.kind == TB_DEADLOCK)
		ck_assert(account.hang.stacks[1] && !account.hang.stacks[2]);
	tb_account_free(&account);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_TABLE(tests, each_cause_gets_its_cpus_in_either_order_of_the_threads, plays);
	tcase_add_test(tests, wait_for_a_lock_has_the_waiters_stack_and_the_holders);
	ADD_TABLE(tests, hang_is_a_wait_that_nothing_can_end, hangs);
}
