/*
 * The one answer to "how should I start my program?". A search picks its settings as it goes, and a
 * sweep has a fixed list of them. From there on the two are the same.
 */
#pragma once

#include "probe/machine.h"
#include "report/gain.h"
#include "report/tuning.h"
#include "run/tally.h"

struct tb_conclusion {
	enum tb_answer answer;
	struct tb_gain gain; /* of the best setting over today's */
	size_t rounds;	     /* that it comes from */
	enum tb_limit_status limit_status, todays_limits;
};

extern const struct tb_conclusion tb_no_conclusion;

/* `margin` is the one that the gain was judged by. */
struct tb_conclusion tb_conclude_from(struct tb_gain gain, size_t rounds, double margin,
				      enum tb_limit_status limit_status,
				      enum tb_limit_status todays_limits);

/* The runs of one setting, in the search or after it. */
struct tb_setting_runs {
	const struct tb_tally *tally;
	const char *other_work; /* as tb_other_work() has it */
	bool is_confirmation;
};

/* What an answer is made from. */
struct tb_grounds {
	const struct tb_machine *machine;
	struct tb_conclusion conclusion;
	TB_VECTOR(struct tb_setting_runs) all;
	const struct tb_tally *today, *best;	     /* whose rounds the gain comes from */
	const struct tb_watch_facts *before, *after; /* watched runs of those two; or NULL */
	double margin;
	const char *remedy; /* what would give more rounds, such as "More --rounds" */
};

/* Fills in all but the counts of trials and of settings. */
void tb_fill_answer(struct tb_tuning *tuning, const struct tb_grounds *grounds);
void tb_add_to_note(struct tb_tuning *tuning, const char *format, ...) TB_PRINTF(2);

/* A new string with the labels that differ from `today`'s, or NULL. `today` may be NULL. */
char *tb_changes_in_words(const struct tb_case *of, const struct tb_case *today);
