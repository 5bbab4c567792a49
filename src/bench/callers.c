/*
 * Several threads call a threaded BLAS at once. With OpenMP each calling thread gets a team of its
 * own, and a caller that migrates between threads that never exit, as a goroutine does, leaves a
 * team behind on each.
 */
#include <math.h>

#include "backend/blas/matrices.h"
#include "bench/support/thread_set.h"
#include "bench/support/use_blas.h"
#include "os/clock.h"
#include "process/usage.h"

enum {
	SIZE = 256, /* large enough for OpenBLAS to use its threads */
	HOPS = 4,   /* periods of a run; a migrating caller changes its OS thread after each */
	HOP_NS = 5000000,
	MOST_CALLERS = 256,
};

struct caller {
	struct tb_matrices matrices;
	uint64_t products;
};

struct callers {
	struct tb_blas blas;
	struct tb_thread_set *thread_set;
	struct caller *callers;
	unsigned count;
	unsigned team;	       /* the BLAS threads of each call */
	unsigned threads_each; /* the OS threads that each caller visits */
	unsigned hop;
	int64_t deadline;
	struct tb_usage at_start;
};

static bool set_team_size(void *context, unsigned member, struct tb_error *err)
{
	(void)err;
	const struct callers *state = context;
	tb_blas_set_threads(&state->blas, state->team);
	if (member == 0)
		tb_blas_warm_up(&state->blas, false);
	return true;
}

/* Multiplies until the deadline, if this member is its caller's OS thread during this hop. */
static bool call(void *context, unsigned member, struct tb_error *err)
{
	(void)err;
	const struct callers *state = context;
	struct caller *caller = &state->callers[member % state->count];
	const struct tb_matrices *m = &caller->matrices;
	if (member / state->count != state->hop % state->threads_each)
		return true;
	do {
		tb_blas_gemm(&state->blas, false, SIZE, SIZE, SIZE, m->a, m->b, m->c);
		caller->products++;
	} while (tb_now_ns() < state->deadline);
	return true;
}

/* Returns GFLOP/s. */
static double make_hops(struct callers *state, unsigned hops, int64_t hop_ns)
{
	double elapsed = 0;
	double products = 0;
	for (state->hop = 0; state->hop < hops; state->hop++) {
		state->deadline = tb_now_ns() + hop_ns;
		tb_thread_set_run(state->thread_set, call, state, &(struct tb_error){ 0 });
		elapsed += (double)tb_thread_set_elapsed_ns(state->thread_set);
	}
	for (unsigned i = 0; i < state->count; i++) {
		products += (double)state->callers[i].products;
		state->callers[i].products = 0;
	}
	return products * tb_gemm_flops(SIZE) / elapsed;
}

static unsigned team_size(const struct tb_trial *trial, unsigned callers)
{
	unsigned team = tb_trial_threads(trial);
	unsigned budget = (unsigned)fmax(1, trial->request->threads);
	if (tb_trial_is(trial, "team", "half"))
		team /= 2;
	else if (tb_trial_is(trial, "team", "fit"))
		team = TB_MIN(team, budget / callers);
	return TB_MAX(team, 1);
}

static bool callers_setup(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	struct callers *state = opaque;
	state->count = (unsigned)tb_trial_count(trial, "callers");
	state->team = team_size(trial, state->count);
	state->threads_each = tb_trial_is(trial, "caller", "migrating") ? HOPS : 1;
	state->callers = tb_alloc(state->count, sizeof(*state->callers));
	if (!tb_use_blas(&state->blas, trial, err))
		return false;
	if (state->count > 1 && !tb_blas_allows_callers(&state->blas, err))
		return tb_trial_skip(trial, "blas");
	for (unsigned i = 0; i < state->count; i++)
		if (!tb_matrices_create(&state->callers[i].matrices, SIZE, TB_F32, err))
			return false;
	state->at_start = tb_usage_now();
	state->thread_set =
		tb_thread_set_start(state->count * state->threads_each, "tb-caller", err);
	if (!state->thread_set ||
	    !tb_thread_set_run_in_turn(state->thread_set, set_team_size, state, err))
		return false;
	make_hops(state, state->threads_each, 0);
	for (unsigned i = 0; i < state->count; i++)
		tb_matrices_spoil(&state->callers[i].matrices);
	return true;
}

static bool callers_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)err;
	trial->value = make_hops(state, HOPS, HOP_NS);
	return true;
}

static bool callers_verify(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	struct callers *state = opaque;
	struct tb_usage usage = tb_usage_now();
	double alive = usage.threads.count ? (double)usage.threads.count : NAN;
	tb_trial_counter(trial, TB_TEAM, state->team);
	tb_trial_counter(trial, TB_CALLING_THREADS, state->count * state->threads_each);
	tb_trial_counter(trial, TB_THREADS_ALIVE, alive);
	tb_trial_counter(trial, TB_BYTES_PER_THREAD,
			 (usage.rss_bytes - state->at_start.rss_bytes) / (alive - 1));
	tb_usage_free(&usage);
	for (unsigned i = 0; i < state->count; i++)
		if (!tb_matrices_check(&state->callers[i].matrices, err))
			return false;
	return true;
}

static void callers_teardown(void *opaque)
{
	struct callers *state = opaque;
	tb_thread_set_end(state->thread_set);
	for (unsigned i = 0; i < state->count; i++)
		tb_matrices_free(&state->callers[i].matrices);
	free(state->callers);
	tb_usage_free(&state->at_start);
	tb_blas_close(&state->blas);
}

static double callers_seconds(const struct tb_request *request)
{
	/* Teams that outnumber the CPUs make even the warm-up slow. */
	const double setup_seconds = 0.04;
	(void)request;
	return setup_seconds + HOPS * HOP_NS / 1e9;
}

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	traits->callers = fmax(0, tb_dict_number(axes, "callers"));
	if (tb_axes_meet(axes, "team=half"))
		traits->remedy = "locked callers with half the CPUs";
	else if (tb_axes_meet(axes, "team=fit"))
		traits->remedy = "callers × team within the budget";
	else if (traits->callers == 1)
		traits->remedy = "one locked caller";
}

#define CALLER_AXIS(values, condition)                                                      \
	{                                                                                   \
		.name = "caller", .help = "whether a caller keeps its OS thread",           \
		.defaults = (values), .words = "locked,migrating", .only_when = (condition) \
	}
#define TEAM_AXIS(values, condition)                                                          \
	{                                                                                     \
		.name = "team", .help = "BLAS threads for each call (fit shares the budget)", \
		.defaults = (values), .neutral = "full", .words = "full,half,fit",            \
		.only_when = (condition)                                                      \
	}

/* The default cases show the oversubscription, and each remedy for it. */
static const struct tb_axis axes[] = {
	{ .name = "blas",
	  .help = "a CBLAS library, as [LABEL=]PATH",
	  .defaults = TB_DEFAULT_BLAS "," TB_OPENMP_BLAS,
	  .neutral = TB_DEFAULT_BLAS,
	  .is_path = true },
	{ .name = "callers",
	  .help = "threads that call the BLAS at once",
	  .defaults = "1,4",
	  .min = 1,
	  .max = MOST_CALLERS },
	CALLER_AXIS("locked", "callers=1"),
	CALLER_AXIS("locked,migrating", NULL),
	TEAM_AXIS("full,half,fit", "blas=" TB_OPENMP_BLAS " callers=4 caller=locked"),
	TEAM_AXIS("full", NULL),
	{ 0 },
};

const struct tb_bench tb_bench_callers = {
	.name = "callers",
	.title = "BLAS calls from {caller} threads",
	.metric = "total product rate",
	.unit = "GFLOP/s",
	.higher_is_better = true,
	.workload_version = 2,
	.axes = axes,
	.describe = describe,
	.expected_seconds = callers_seconds,
	.caller_only_waits = true,
	.state_size = sizeof(struct callers),
	.setup = callers_setup,
	.run = callers_run,
	.verify = callers_verify,
	.teardown = callers_teardown,
};
