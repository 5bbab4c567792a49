/*
 * A runtime is a library or a language that chooses its own number of threads. Each has a row in
 * runtimes.def, which says how many it will start, how to recognise it, and what to do about it.
 */
#pragma once

#include "probe/runtimes/ceiling.h"
#include "stats/summary.h"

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
enum tb_quota_view {
	TB_NO_QUOTA,
	TB_ANY_LEVEL,
	TB_ANY_V2_LEVEL,
	TB_LEAF,
	TB_LEAF_OR_ANY_V2,
	TB_LEAF_OR_TOP,
	TB_TOP
};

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
	tb_reads_like_libuv, tb_reads_java_options;

/* What in a watch suggests a runtime that has no library of its own. */
enum tb_runtime_sign { TB_NO_SIGN, TB_PYTHON_POOL, TB_UNNAMED_THREADS };

/* A row leaves out what does not apply. Its lists end in NULL. */
struct tb_runtime {
	const char *name;

	/* How it counts. */
	enum tb_default_count count;
	struct {
		const char *name;
		tb_reader_fn *read;
		bool is_text; /* no report copies it, since it may hold secrets */
	} variables[5];	      /* the strongest first */
	enum tb_clamp clamp;
	enum tb_quota_view quota;
	double (*round_quota)(double cpus);
	unsigned least, most;	      /* of its default */
	unsigned build_limit;	      /* of any count */
	const char *const *capped_by; /* variables that cap any count */
	const char *factors; /* variables, with spaces between, whose product beats the others */
	struct {
		const char *variable, *value;
		enum tb_default_count count;
	} modes[2]; /* settings that replace its whole rule */
	struct {
		const char *const *variables;
		const char *separator;
		const char *no_quota; /* the option that makes it ignore the quota */
	} options;		      /* variables that hold a list, to which a setting is added */
	const char *dynamic; /* if this variable is false, it is not held to the cores or by MPI */
	bool one_under_mpi;  /* its default is 1 under an MPI launcher */
	const char *off_x86; /* the row that holds instead on other CPUs */
	const char *also_valid; /* a pattern for the values of its variables that are no count */
	const char *const *ignores; /* variables that users expect it to read */
	const char *const *related; /* other variables that a report should record */

	/* How to set its count. */
	const char *set_by;  /* the variable */
	const char *setting; /* its value, where that is more than the count; "#" is the count */
	const char *call;    /* what to call or pass instead */
	struct tb_ceiling_rule ceiling;
	bool reaches_workers; /* see tb_is_passed_to_workers() */
	bool for_tasks;	      /* it should get max_threads: its threads do not run in lock step */

	/* How to recognise it. Wheels put a hash into a library's name, so its start decides. */
	const char *const *libraries;
	const char *openmp_build; /* the row that holds instead if its library needs OpenMP */
	enum tb_runtime_sign sign;

	/* What its threads do. */
	bool is_openmp, is_blas;
	bool only_counts;      /* it starts none itself */
	bool mostly_waits;     /* for I/O, so that they need no CPU each */
	bool yields_when_idle; /* they call sched_yield() in a loop */
	bool has_one_pool;     /* which starts when it is loaded, and at which callers take turns */
	bool takes_programs_locks;     /* a thread waits in its code, as in a virtual machine's */
	struct tb_interval thread_mib; /* of address space, which its builds reserve for each */
	const char *aborts_beside;     /* another OpenMP runtime */

	/* The levels of its knobs for tune, each like "NAME=VALUE NAME=VALUE". */
	const char *const *waiting, *const *binding;

	/* What findings advise. */
	struct {
		const char *spinning;	/* the setting that makes its idle threads sleep */
		const char *ignored;	/* where a variable of `ignores` was set */
		const char *overridden; /* where it has more threads than `set_by` asks for */
		const char *serial;	/* its own way to overlap serial work */
		struct {
			const char *runtime, *setting; /* which makes it use that one */
		} two_openmp;
	} fix;

	const char *title; /* its maker's name for it, where findings use that */
	bool unconfirmed;  /* the rule has not been confirmed against the runtime itself */
	const char *older; /* a release in common use that ignores `set_by`, and what it does */
	const char *note;
};

/* Ends in a row with no name. */
extern const struct tb_runtime tb_runtimes[];

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is being declared */
#define TB_EACH_RUNTIME(row) for (const struct tb_runtime *row = tb_runtimes; row->name; row++)
#define TB_EACH_NAME(each, list) for (const char *const *each = list; each && *each; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL if the table has no such row. */
const struct tb_runtime *tb_runtime_named(const char *name);
/* All zeros for a name that only a later tbench knows. */
const struct tb_runtime *tb_runtime_or_blank(const char *name);
/* The last row that lists the library at that path, or NULL. */
const struct tb_runtime *tb_runtime_in_file(const char *path);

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
