/* What the answer of a search and that of a sweep have in common. */
#pragma once

#include "probe/machine.h"
#include "report/tuning.h"
#include "run/tally.h"

/* The program's first figure, or else its wall time. */
const struct tb_row *tb_objective_row(const struct tb_tally *tally);

/* What to divide that row by: copies that take the same wall time have done more work. */
double tb_work_done(const struct tb_tally *tally);

/* A server does as much as its load finds time for, so its runs are never alike. */
bool tb_do_the_same_work(const struct tb_case *one, const struct tb_case *other);

/* A new string with the labels that differ from `today`'s, or NULL. `today` may be NULL. */
char *tb_changes_in_words(const struct tb_case *of, const struct tb_case *today);

/* Starts the record, with the objective and the limits. */
void tb_start_answer(struct tb_tuning *tuning, const struct tb_tally *today);

/* `settings` are in words, and NULL for today's. */
struct tb_candidate *tb_add_candidate(struct tb_tuning *tuning, const struct tb_tally *tally,
				      const char *settings);

/* Fills in how to start the program as `chosen` did. */
void tb_set_start(struct tb_tuning *tuning, const struct tb_machine *machine,
		  const struct tb_case *chosen);
