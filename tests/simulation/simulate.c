/*
 * Puts made-up runs whose truth is known through the real gate, and prints how often it stops them.
 * Usage: simulate [TRIALS [SEED]]. Each line is "KIND<tab>PERCENT<tab>SCENARIO".
 */
#include <math.h>
#include <stdio.h>

#include "judge/compare.h"
#include "judge/fleet.h"
#include "judge/judge.h"
#include "util/number.h"
#include "world.h"

enum { USUAL_TRIALS = 1000, USUAL_ROWS = 14, USUAL_ROUNDS = 10 };
/* As in a run with --by and its usual options: the rounds double between these. */
enum { FIRST_PAIRED_ROUNDS = 11, MOST_PAIRED_ROUNDS = 160, LOOKS = 5 };
static const double MARGIN = 0.05;
static const double USUAL_WITHIN = 0.02;
static const struct truth HEALTHY = { 1, 1, 1 };

struct scenario;
typedef void judge_fn(const struct scenario *scenario, struct world *world, struct tb_report *into);

/* A factor that is left at zero is 1. */
struct scenario {
	const char *kind, *name;
	judge_fn *judge;
	struct world world;
	size_t runs;	    /* baselines, or nodes */
	struct truth truth; /* of the new run, or of the slow nodes */
	size_t slow_nodes;
	size_t odd_from, odd_runs; /* these baselines cost `odd` times as much */
	double odd;
	double creep; /* each run costs this many times the one before */
};

static double or_one(double factor)
{
	return factor > 0 ? factor : 1;
}

static struct truth truth_of(const struct scenario *scenario)
{
	const struct truth *given = &scenario->truth;
	return (struct truth){ or_one(given->first_row), or_one(given->all_rows),
			       or_one(given->machine) };
}

static struct tb_rules usual_rules(void)
{
	return (struct tb_rules){ .margin = MARGIN, .level = TB_LEVEL, .gate = true };
}

static void against_history(const struct scenario *scenario, struct world *world,
			    struct tb_report *into)
{
	struct tb_reports baselines = { 0 };
	struct tb_reports reports = { 0 };
	struct tb_rules rules = usual_rules();
	double crept = 1;
	for (size_t i = 0; i < scenario->runs; i++) {
		struct truth truth = { crept, 1, 1 };
		if (i >= scenario->odd_from && i < scenario->odd_from + scenario->odd_runs)
			truth.all_rows = scenario->odd;
		*TB_PUSH(&baselines) = make_run(world, i, truth);
		crept *= or_one(scenario->creep);
	}
	struct truth truth = truth_of(scenario);
	truth.first_row *= crept;
	*TB_PUSH(&reports) = make_run(world, scenario->runs, truth);
	tb_compare_with_baselines(&baselines, &reports, &rules, into);
	tb_reports_free(&reports);
	tb_reports_free(&baselines);
}

static void as_fleet(const struct scenario *scenario, struct world *world, struct tb_report *into)
{
	struct tb_reports nodes = { 0 };
	struct tb_rules rules = usual_rules();
	for (size_t i = 0; i < scenario->runs; i++)
		*TB_PUSH(&nodes) =
			make_run(world, i, i < scenario->slow_nodes ? truth_of(scenario) : HEALTHY);
	tb_compare_fleet(&nodes, &(struct tb_strings){ 0 }, &rules, into);
	tb_reports_free(&nodes);
}

/* Shows the pairs that are still running and unresolved more of their rounds. */
static void add_rounds(struct tb_report *run, const struct tb_rules *rules, size_t had,
		       size_t rounds)
{
	struct tb_pairs pairs = tb_pair_along(run, rules->by);
	tb_judge(&pairs, rules);
	for (size_t i = 0; i < pairs.count; i++) {
		struct tb_row *sides = &run->results.items[2 * i];
		if (pairs.items[i].verdict == TB_UNRESOLVED && sides[0].samples.count == had) {
			sides[0].samples.count = rounds;
			sides[1].samples.count = rounds;
		}
	}
	tb_pairs_free(&pairs);
}

static void within_one_run(const struct scenario *scenario, struct world *world,
			   struct tb_report *into)
{
	struct tb_rules rules = usual_rules();
	rules.by = "build";
	rules.level /= LOOKS;
	world->rounds = MOST_PAIRED_ROUNDS;
	struct tb_report *run = make_paired_run(world, truth_of(scenario));
	TB_EACH(row, &run->results)
		row->samples.count = FIRST_PAIRED_ROUNDS;
	for (size_t had = FIRST_PAIRED_ROUNDS; had < MOST_PAIRED_ROUNDS; had *= 2)
		add_rounds(run, &rules, had, TB_MIN(2 * had, (size_t)MOST_PAIRED_ROUNDS));
	tb_compare_by(run, &rules, into);
	tb_report_free(run);
}

/* A false alarm that has no promise is a RISK. */
#define ALARM "false alarm"
#define RISK "risk"
#define CATCH "catch"
#define BY(kind, name, ...) { kind, "--by, " name, within_one_run, __VA_ARGS__ },
#define HISTORY(kind, count, name, ...) \
	{ kind, "baselines: " #count ", " name, against_history, .runs = (count), __VA_ARGS__ },
#define FLEET(kind, count, name, ...) \
	{ kind, "nodes: " #count ", " name, as_fleet, .runs = (count), __VA_ARGS__ },

static const struct scenario scenarios[] = {
#include "scenarios.def"
};

static double percent_stopped(const struct scenario *scenario, uint64_t trials, uint64_t seed)
{
	struct world world = scenario->world;
	world.random = seed;
	world.rounds = USUAL_ROUNDS;
	if (world.rows == 0)
		world.rows = USUAL_ROWS;
	if (world.within == 0)
		world.within = USUAL_WITHIN;
	/* Any status but 0 stops a healthy job, and only 1 names a slowdown. */
	bool wants_catch = tb_equal(scenario->kind, CATCH);
	double stopped = 0;
	for (uint64_t trial = 0; trial < trials; trial++) {
		struct tb_report *into = tb_report_new(TB_COMPARE_REPORT, NULL, NULL);
		scenario->judge(scenario, &world, into);
		if (wants_catch ? into->gate.status == TB_GATE_FAIL
				: into->gate.status != TB_GATE_PASS)
			stopped++;
		tb_report_free(into);
	}
	return 100 * stopped / (double)trials;
}

int main(int argc, char **argv)
{
	uint64_t trials = USUAL_TRIALS;
	uint64_t seed = 1;
	if ((argc > 1 && !tb_parse_whole(argv[1], &trials)) || trials == 0 ||
	    (argc > 2 && !tb_parse_whole(argv[2], &seed))) {
		fputs("usage: simulate [TRIALS [SEED]]\n", stderr);
		return TB_EXIT_USAGE;
	}
	for (size_t i = 0; i < TB_COUNT(scenarios); i++)
		printf("%s\t%.1f\t%s\n", scenarios[i].kind,
		       percent_stopped(&scenarios[i], trials, seed), scenarios[i].name);
	return TB_EXIT_OK;
}
