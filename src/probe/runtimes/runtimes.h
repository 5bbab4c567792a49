/*
 * A runtime is a library or a language that chooses its own number of threads. Each has a row of
 * rules in table.c, from which tb_predict() says how many it will start, and why.
 */
#pragma once

#include "probe/runtimes/ceiling.h"

/* Where a runtime starts from when no variable is set. */
enum tb_default_count {
	TB_MASK, /* the CPUs in the affinity mask */
	TB_HALF_MASK,
	TB_MASK_CORES, /* the physical cores in it */
	TB_ONLINE,     /* the whole machine's CPUs */
	TB_HOST_CORES,
	TB_HOST_CORES_IN_MASK, /* the whole machine's cores, but no more than the mask has CPUs */
	TB_LLAMA_CORES,
	TB_RTEN_CORES,
	TB_ONE,
	TB_FOUR,
};

/* Which cgroup quota it sees. */
enum tb_quota_view { TB_NO_QUOTA, TB_ANY_LEVEL, TB_ANY_V2_LEVEL, TB_LEAF, TB_LEAF_OR_TOP, TB_TOP };

/* What bounds a count that a variable gives. */
enum tb_clamp { TB_UNCLAMPED, TB_TO_MASK, TB_TO_DEFAULT, TB_TO_HOST_CORES, TB_TO_MASK_AND_LEAF };

/* A reader parses a variable as a runtime does. It gives a count above zero, or one of these. */
enum {
	TB_TRY_NEXT = 0,     /* the runtime goes on to its next variable */
	TB_USE_DEFAULT = -1, /* it reads no more variables */
	TB_BREAKS = -2,	     /* it can fail on this value */
};
typedef double tb_reader_fn(const char *value);

/* In readers.c. */
tb_reader_fn tb_reads_like_gomp, tb_reads_like_libomp, tb_reads_leading_digits, tb_reads_like_mkl,
	tb_reads_mkl_domains, tb_reads_whole, tb_reads_zero_as_default, tb_reads_zero_as_one,
	tb_reads_strictly, tb_reads_like_ort, tb_reads_like_loky, tb_reads_like_nproc,
	tb_reads_java_options;

struct tb_runtime {
	const char *name;
	enum tb_default_count count;
	struct {
		const char *name;
		tb_reader_fn *read;
	} variables[5]; /* the strongest first */
	enum tb_clamp clamp;
	enum tb_quota_view quota;
	double (*round_quota)(double cpus);
	unsigned least, most;	    /* of its default; 0 for no bound */
	unsigned ceiling;	    /* of any count; 0 for none */
	const char *limit_variable; /* a variable that caps any count, or NULL */
	const char *factors;	/* variables, with spaces between, whose product beats the others */
	bool follows_mkl_layer; /* MKL_THREADING_LAYER can replace its whole rule */
	const char *lowered_by; /* another variable that caps any count, or NULL */
	bool one_under_mpi;	/* its default is 1 under an MPI launcher */
	const char *off_x86;	/* the row that holds instead on other CPUs */

	const char *set_by;  /* the variable to set, or NULL */
	const char *setting; /* its value, where that is more than the count; "#" is the count */
	const char *call;    /* what to call or pass instead */
	enum tb_ceiling_way takes_ceiling;
	const char *also_valid; /* a pattern for the values of its variables that are no count */
	bool for_tasks;		/* it should get max_threads: its threads do not run in lock step */
	bool only_counts;	/* it starts no threads itself */
	bool is_blas;
	bool is_pure_python; /* so that any Python process may have it unseen */
	bool mostly_waits;   /* for I/O, so that its threads need no CPU each */
	bool unconfirmed;    /* the rule has not been confirmed against the runtime itself */
	const char *older;   /* a release in common use that ignores `set_by`, and what it does */
	const char *note;
};

/* Ends in a row with no name. */
extern const struct tb_runtime tb_runtimes[];
/* NULL if the table has no such row. */
const struct tb_runtime *tb_runtime_named(const char *name);

struct tb_prediction {
	double threads;		/* NAN if it would fail */
	char *because;		/* the caller frees it */
	const char *variable;	/* the one that decided, or NULL */
	const char *overridden; /* a weaker one that asks for another count, or NULL */
};

struct tb_prediction tb_predict(const struct tb_runtime *runtime, const struct tb_machine *machine,
				const struct tb_strings *env);
/* A copy of `pattern` with `count` in place of its "#". The caller frees it. */
char *tb_with_count(const char *pattern, unsigned count);
/* Whether it reads that variable. */
bool tb_runtime_reads(const struct tb_runtime *runtime, const char *name);
/* Whether joblib, Ray, Dask or torchrun would give its `set_by` to each worker undivided. */
bool tb_is_passed_to_workers(const struct tb_runtime *runtime);
/* Which of the two counts it should get. */
unsigned tb_count_for(const struct tb_runtime *runtime, unsigned threads, unsigned max_threads);
