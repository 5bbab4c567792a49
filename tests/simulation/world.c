#include "world.h"

#include <math.h>

#include "util/random.h"

enum { UNEVEN_EVERY = 4, UNEVEN_FACTOR = 4, MANTISSA_BITS = 53, WORD_BITS = 64 };
/* Now and then a round is disturbed, and takes up to this much longer. */
static const double SPIKE_CHANCE = 0.05;
static const double LARGEST_SPIKE = 0.5;
static const double JITTER = 0.05, SLOW_LINE = 5;

/* Above 0, and at most 1. */
static double uniform(struct world *world)
{
	uint64_t bits = tb_random(&world->random) >> (WORD_BITS - MANTISSA_BITS);
	return ldexp((double)bits + 1, -MANTISSA_BITS);
}

/* Box and Muller's transform. */
static double normal(struct world *world)
{
	double radius = sqrt(-2 * log(uniform(world)));
	return radius * cos(2 * M_PI * uniform(world));
}

/* Returns the factor of the cost. The other readings only jitter. */
static double add_readings(struct world *world, struct tb_row *row)
{
	bool is_slow = uniform(world) < world->slow_share;
	struct tb_state state;
	for (size_t kind = 0; kind < TB_READINGS; kind++)
		state.of[kind] = exp(JITTER * normal(world));
	state.of[TB_LINE_NS] *= is_slow ? SLOW_LINE : 1;
	tb_readings_add(&row->readings, &state);
	return is_slow ? world->slow_state : 1;
}

static void add_sample(struct world *world, struct tb_row *row, double cost)
{
	if (world->slow_state > 0)
		cost *= add_readings(world, row);
	double spike = uniform(world) < SPIKE_CHANCE ? LARGEST_SPIKE * uniform(world) : 0;
	*TB_PUSH(&row->samples) = cost * exp(world->within * normal(world)) * (1 + spike);
}

/* Takes `id`. */
static struct tb_row *add_row(struct tb_rows *rows, char *id)
{
	struct tb_row *row = TB_PUSH(rows);
	tb_record_start(&tb_row_type, row);
	row->id = id;
	row->unit = tb_strdup("ms");
	row->status = TB_OK;
	row->better = TB_LOWER;
	row->workload_version = 1;
	return row;
}

static void measure(struct world *world, struct tb_row *row, double cost)
{
	for (size_t round = 0; round < world->rounds; round++)
		add_sample(world, row, cost);
}

static double cost_of(struct truth truth, size_t row)
{
	return truth.machine * truth.all_rows * (row == 0 ? truth.first_row : 1);
}

static void add_references(struct world *world, struct tb_report *run, double machine)
{
	static const char *const works[] = { TB_COMPUTE_REFERENCE, TB_MEMORY_REFERENCE,
					     TB_WAKE_REFERENCE };
	for (size_t i = 0; i < TB_COUNT(works); i++) {
		struct tb_row *row = add_row(&run->references, tb_strdup(works[i]));
		tb_dict_set_text(&row->axes, TB_REFERENCE_WORK, works[i]);

		struct world noisy = *world;
		noisy.within = world->references;
		measure(&noisy, row, machine * exp(world->wander * normal(&noisy)));
		world->random = noisy.random;
	}
}

struct tb_report *make_run(struct world *world, size_t number, struct truth truth)
{
	struct tb_report *run = tb_report_new(TB_RUN_REPORT, NULL, NULL);
	tb_replace(&run->created, tb_format("%06zu", number));
	run->path = tb_format("run %zu", number);
	double shared = world->shared * normal(world);
	if (world->slow_state > 0)
		world->slow_share = uniform(world);
	for (size_t i = 0; i < world->rows; i++) {
		double between = world->between;
		if (world->is_uneven && i % UNEVEN_EVERY == UNEVEN_EVERY - 1)
			between *= UNEVEN_FACTOR;
		double cost = cost_of(truth, i) * exp(shared + between * normal(world));
		measure(world, add_row(&run->results, tb_format("row-%zu", i)), cost);
	}
	if (world->references > 0)
		add_references(world, run, truth.machine);
	return run;
}

static void add_side(struct tb_rows *rows, size_t number, const char *build)
{
	struct tb_row *row = add_row(rows, tb_format("row-%zu/build=%s", number, build));
	tb_dict_set_text(&row->axes, "build", build);
}

struct tb_report *make_paired_run(struct world *world, struct truth head)
{
	struct tb_report *run = tb_report_new(TB_RUN_REPORT, NULL, NULL);
	for (size_t i = 0; i < world->rows; i++) {
		add_side(&run->results, i, "base");
		add_side(&run->results, i, "head");
	}
	for (size_t round = 0; round < world->rounds; round++) {
		double machine = exp(world->shared * normal(world));
		for (size_t i = 0; i < world->rows; i++) {
			struct tb_row *sides = &run->results.items[2 * i];
			add_sample(world, &sides[0], machine);
			add_sample(world, &sides[1], machine * cost_of(head, i));
		}
	}
	return run;
}
