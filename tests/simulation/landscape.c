/*
 * Runs the real search on made-up programs, whose best setting is known, and prints how it did.
 * Usage: landscape hills|flat|limit TRIALS [SEED]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tune/search.h"
#include "util/random.h"

enum { KNOBS = 4, SETTINGS = 500, MOST_NEAR_BEST = 10, SECONDS = 100000, MOST_ROUNDS = 100 };
static const size_t LEVELS[KNOBS] = { 5, 5, 5, 4 };
static const double NOISE = 0.1;
static const double NEAR = 1.05;
static const double DEFAULT_OFF = 1.3;

struct land {
	double cost[SETTINGS], excess[SETTINGS]; /* logs */
	uint64_t random;
	size_t runs;
	double figures[2]
		      [MOST_ROUNDS]; /* the latest confirming ones: today's, and the finalist's */
	size_t confirmed[2];
};

static double uniform(struct land *land)
{
	return ((double)(tb_random(&land->random) % 1000000) + 0.5) / 1e6;
}

static double normal(struct land *land)
{
	return sqrt(-2 * log(uniform(land))) * cos(2 * M_PI * uniform(land));
}

static size_t number_of(const struct tb_setting *setting)
{
	size_t number = 0;
	for (size_t knob = KNOBS; knob-- > 0;)
		number = number * LEVELS[knob] + setting->levels[knob];
	return number;
}

/* The first two knobs have a slanting valley, as outer and inner threads do; the others have no
 * order. */
static void raise_hills(struct land *land)
{
	double sum = 2 + 4 * uniform(land);
	double difference = 4 * uniform(land) - 2;
	double steep = 0.05 + 0.15 * uniform(land);
	double others[2][5];
	for (size_t i = 0; i < 10; i++)
		others[i / 5][i % 5] = 0.2 * uniform(land);
	for (size_t n = 0; n < SETTINGS; n++) {
		double a = (double)(n % 5);
		double b = (double)(n / 5 % 5);
		land->cost[n] = steep * fabs(a + b - sum) + 0.04 * fabs(a - b - difference) +
				others[0][n / 25 % 5] + others[1][n / 125];
	}
}

static double best_cost(const struct land *land)
{
	double best = INFINITY;
	for (size_t n = 0; n < SETTINGS; n++)
		if (land->excess[n] < 0)
			best = fmin(best, land->cost[n]);
	return best;
}

static bool is_hard_enough(const struct land *land)
{
	double best = best_cost(land);
	size_t near = 0;
	for (size_t n = 0; n < SETTINGS; n++)
		near += land->cost[n] - best <= log(NEAR);
	return near <= MOST_NEAR_BEST && fabs(land->cost[0] - best - log(DEFAULT_OFF)) < 0.01;
}

static struct land land_of(const char *kind, uint64_t seed)
{
	struct land land = { .random = seed };
	for (size_t n = 0; n < SETTINGS; n++)
		land.excess[n] = -1;
	if (strcmp(kind, "flat") == 0)
		return land;
	do
		raise_hills(&land);
	while (!is_hard_enough(&land));
	/* The quicker half of the third knob's levels are over the limit. */
	for (size_t n = 0; n < SETTINGS && strcmp(kind, "limit") == 0; n++)
		land.excess[n] = land.cost[n / 25 % 5 * 25] < land.cost[0] ? 0.3 : -0.3;
	return land;
}

static struct tb_trial_result run(void *context, const struct tb_setting *setting,
				  enum tb_stage stage)
{
	struct land *land = context;
	size_t n = number_of(setting);
	land->runs++;
	double cost = land->cost[n] + NOISE * normal(land);
	if (stage == TB_CONFIRMING)
		land->figures[n > 0][land->confirmed[n > 0]++] = exp(cost);
	return (struct tb_trial_result){ TB_MEASURED, cost, land->excess[n] + NOISE * normal(land),
					 1 };
}

static struct tb_gain gain(void *context, const struct tb_setting *setting, size_t rounds)
{
	struct land *land = context;
	struct tb_row today = { .samples = { land->figures[0], rounds } };
	struct tb_row finalist = { .samples = { land->figures[number_of(setting) > 0], rounds } };
	land->confirmed[0] = land->confirmed[1] = 0;
	return tb_judge_gain(&finalist, &today, NEAR - 1, 1);
}

static enum tb_limit_status limit_status(void *context, const struct tb_setting *setting)
{
	const struct land *land = context;
	return land->excess[number_of(setting)] < 0 ? TB_MET : TB_MISSED;
}

static double seconds_left(void *context)
{
	return SECONDS - (double)((const struct land *)context)->runs;
}

static struct tb_knobs make_knobs(void)
{
	struct tb_knobs knobs = { 0 };
	for (size_t i = 0; i < KNOBS; i++) {
		struct tb_knob *knob = TB_PUSH(&knobs);
		for (size_t level = 0; level < LEVELS[i]; level++)
			TB_PUSH(&knob->levels)->position = i < 2 ? (double)level : NAN;
	}
	return knobs;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	struct tb_knobs knobs = make_knobs();
	size_t trials = strtoul(argv[2], NULL, 10);
	size_t near = 0;
	size_t changed = 0;
	size_t most_runs = 0;
	size_t seed = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
	for (size_t trial = seed + 1; trial <= seed + trials; trial++) {
		struct land land = land_of(argv[1], trial);
		struct tb_evaluator evaluator = { &land,	strcmp(argv[1], "limit") == 0,
						  run,		gain,
						  limit_status, seconds_left,
						  NULL };
		struct tb_search_result verdict = tb_search(&knobs, &evaluator, NEAR - 1, trial);
		size_t chosen =
			verdict.conclusion.answer == TB_CHANGE ? number_of(&verdict.best) : 0;
		near += land.excess[chosen] < 0 &&
			land.cost[chosen] - best_cost(&land) <= log(NEAR);
		changed += chosen != 0;
		most_runs = TB_MAX(most_runs, land.runs);
	}
	printf("{\"trials\": %zu, \"near_best\": %zu, \"changed\": %zu, \"most_runs\": %zu}\n",
	       trials, near, changed, most_runs);
	tb_knobs_free(&knobs);
	return 0;
}
