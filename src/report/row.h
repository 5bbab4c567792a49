/*
 * A row is what a report knows of one case: a sample from each round, with its counters and
 * details. The samples are the truth, and every summary is computed from them.
 */
#pragma once

#include "backend/axis_names.h"
#include "backend/traits.h"
#include "report/counters.h"
#include "report/details.h"
#include "report/readings.h"
#include "stats/levels.h"
#include "stats/summary.h"
#include "util/record.h"

/* The last value of each stands for a word that a file may not have. */
enum tb_status { TB_OK, TB_SKIPPED, TB_FAILED, TB_BAD_STATUS };
enum tb_better { TB_LOWER, TB_HIGHER, TB_BAD_BETTER };
/* Each in the order of its enum, then NULL. */
extern const char *const tb_status_names[], *const tb_better_names[];

/* How many counters can show why a command changed. judge/causes.c lists them. */
enum { TB_CAUSE_COUNTERS = 5 };

/* What a base that was made from several reports knows of them. All zeros for any other row. */
struct tb_row_origin {
	double least_change; /* of a fleet: that stands out from its nodes' differences, as a log */
	/* Of baselines. The deviations are those of the adjusted log cost. */
	struct tb_noise between_runs;
	double within_runs; /* the median of the runs */
	/* Their root mean square: one run with two speeds shows that any could have had either. */
	double widest_within;
	double counter_noise[TB_CAUSE_COUNTERS]; /* the deviations of their logs between runs */
	size_t baselines;			 /* that have the row */
	double runs, rounds; /* how many are in the base, and the harmonic mean of their rounds */
	const char *since;   /* when the first of them ran, if later ones were slower; borrowed */
	bool is_split;	     /* the nodes fall into two groups, and this is the faster one's */
};

struct tb_rows {
	struct tb_row *items;
	size_t count;
};

#define TB_STRUCTS_OF "report/row.def"
#include "util/record_rows.h"

/* Checks a row that was just read, and fills in what a file may leave out. */
bool tb_row_accept(struct tb_row *row, struct tb_error *err);
/* Makes it a failed or a skipped row, which has no samples. Copies `reason`. */
void tb_row_spoil(struct tb_row *row, enum tb_status status, const char *reason);
struct tb_row tb_row_copy(const struct tb_row *row);
void tb_row_free(struct tb_row *row);
void tb_rows_free(struct tb_rows *rows);

/* These are NAN unless the rows are there and ok. */
double tb_row_median(const struct tb_row *row);
/* Above 1 if `row` has the better median. It draws and sorts rows; gain.h decides. */
double tb_median_ratio(const struct tb_row *row, const struct tb_row *other);
/* The wider half of the median's 95% interval, as a share of the median. */
double tb_row_spread(const struct tb_row *row);

/* How many it stands for: more than its samples, where another tool kept only a summary. */
double tb_row_rounds(const struct tb_row *row);
/* The 95% interval of the median; NAN if there are too few samples. */
struct tb_interval tb_row_interval(const struct tb_row *row);

/* Whether so many of its tasks ran inside the call that submitted them that it shows no launch. */
bool tb_row_ran_inline(const struct tb_row *row);
/* Whether the calling thread ran so much of its parallel regions that they hardly forked. */
bool tb_row_stayed_on_caller(const struct tb_row *row);

/* How many CPUs its matrix has, or 0. */
size_t tb_matrix_size(const struct tb_row *row);
/* By two different places in `pair_cpus`. */
double tb_matrix_at(const struct tb_row *row, size_t first, size_t second);

static inline double tb_row_counter(const struct tb_row *row, enum tb_counter counter)
{
	return tb_counter(&row->counters, counter);
}

static inline const char *tb_row_detail(const struct tb_row *row, enum tb_detail detail)
{
	return tb_detail(&row->details, detail);
}

/* NAN if the row has no count of threads. */
static inline double tb_row_threads(const struct tb_row *row)
{
	return tb_dict_number(&row->axes, TB_THREADS);
}
