/* Reports of a program whose true costs are known, with seeded noise on top. */
#pragma once

#include <stdint.h>

#include "report/report.h"

struct world {
	size_t rows, rounds;
	/* Standard deviations of the logs of the costs. */
	double within;	   /* between the rounds of a run */
	double between;	   /* between runs or nodes, for each row apart */
	double shared;	   /* the same, for all rows of a run together */
	double references; /* between their rounds; 0 for a run without them */
	double wander;	   /* between runs, for each reference apart */
	bool is_uneven;	   /* every fourth row is much noisier between runs */
	/* Above 0, the rows have readings, and cost this many times as much in a slow state. */
	double slow_state;
	double slow_share; /* of the current run's samples */
	uint64_t random;
};

/* What is true of one run, as factors of the cost. */
struct truth {
	double first_row, all_rows, machine;
};

/* The caller frees it. Runs with a higher `number` have later dates. */
struct tb_report *make_run(struct world *world, size_t number, struct truth truth);
/* One run with the axis `build`, whose sides share each round's noise. */
struct tb_report *make_paired_run(struct world *world, struct truth head);
