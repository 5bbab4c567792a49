/* A case is one benchmark with one value for each of its axes. It becomes one row of the report. */
#pragma once

#include "bench/support/bench.h"
#include "run/bounds.h"
#include "run/metrics.h"

/* Tells the rounds that confirm a search from its trials. */
#define TB_STAGE_AXIS "tune.stage"

/* The user's program, and how to measure it. */
struct tb_program {
	struct tb_strings argv; /* empty when there is none */
	const char *name, *prepare;
	const char *server, *ready; /* with a server, `argv` is its load */
	double ready_seconds, stop_seconds;
	struct tb_metrics metrics;
	struct tb_bounds bounds;
	uint64_t warmup;
	bool show_output;
};

struct tb_case {
	const struct tb_bench *bench;
	const struct tb_program *program; /* NULL for a built-in benchmark */
	char *id;
	struct tb_traits traits;
	struct tb_dict values;		/* of every axis, for the benchmark */
	struct tb_dict labels;		/* of the axes that the report shows */
	struct tb_dict variables;	/* from --env */
	struct tb_strings neutral_axes; /* which its id leaves out */
	char *cpus;			/* that a program is confined to, or NULL */
	bool threads_set_nothing;	/* its count of threads only fills a placeholder */
};

/* A new string: the id of one of the program's figures, or for NULL the case's own. */
char *tb_case_id(const struct tb_case *of, const char *figure);
/* A new dict of the labels that differ from `other`'s, as text. With NULL, all that are set. */
struct tb_dict tb_case_changes(const struct tb_case *of, const struct tb_case *other);
void tb_case_free(struct tb_case *of);
/* How many CPUs its work can keep busy, submitters aside. NAN if it inherits its count. */
double tb_case_workers(const struct tb_case *of);
/* How many copies of a program run at once. A server with {workers} starts its own. */
double tb_copies_of(const struct tb_dict *axes, const char *server);

/* Whether `text`, which may be NULL, has {AXIS}. */
bool tb_mentions(const char *text, const char *axis);
/* Whether the command, its server or its --prepare line has. */
bool tb_program_mentions(const struct tb_program *program, const char *axis);
