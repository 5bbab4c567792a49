/* A tally gathers what the rounds so far have shown of one case, and turns that into rows. */
#pragma once

#include "run/plan.h"
#include "run/work.h"
#include "util/index.h"

struct tb_counter_rounds {
	bool was_set; /* if only to NAN */
	struct tb_numbers values;
};

struct tb_tally {
	const struct tb_case *of;
	struct tb_row row;
	struct tb_rows figures; /* the program's own, which replace `row` in the report */
	struct tb_index figure_names;
	struct tb_counter_rounds counters[TB_COUNTERS];
	struct tb_numbers pair_values; /* of one round after another */
	struct tb_work_seen work;
	struct tb_strings code_files; /* that a program was seen to have mapped */
	unsigned retries;	      /* of runs that failed */
	bool settled;		      /* it needs no more rounds */
	char *absent;		      /* the axis whose value made it a skip */
	size_t rounds;
	size_t rounds_allowed; /* by its share of a run's spare time */
	size_t next_round;     /* the first in which it has not been observed */
	int64_t spent_ns;
};

struct tb_tally tb_tally_new(const struct tb_case *of);
void tb_tally_add(struct tb_tally *tally, const struct tb_reply *reply);
/* One failure fails the case: the rounds that survived would be a flattering selection. */
void tb_tally_fail(struct tb_tally *tally, const struct tb_error *why);
/* `absent` may be NULL. */
void tb_tally_skip(struct tb_tally *tally, const char *absent, const struct tb_error *why);
/* Appends a copy of its rows as they stand. */
void tb_tally_rows(const struct tb_tally *tally, struct tb_rows *rows);
bool tb_tally_has_row_in(const struct tb_tally *tally, const struct tb_index *ids);
void tb_tally_free(struct tb_tally *tally);

/* The program's first figure, or else its wall time. */
static inline const struct tb_row *tb_objective_row(const struct tb_tally *tally)
{
	return tally->figures.count ? &tally->figures.items[0] : &tally->row;
}

static inline bool tb_tally_is_running(const struct tb_tally *tally)
{
	return tally->row.status == TB_OK && !tally->settled;
}

/* How long it took in a round so far, or 0. */
static inline double tb_tally_round_seconds(const struct tb_tally *tally)
{
	return tally->rounds ? (double)tally->spent_ns / (double)tally->rounds / 1e9 : 0;
}
