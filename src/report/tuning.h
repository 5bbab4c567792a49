/* The one answer to "how should I start my program?", from a search or from a sweep. */
#pragma once

#include "report/interval.h"
#include "report/row.h"
#include "util/dict.h"
#include "util/text.h"

#define TB_TODAYS_SETTINGS "today's settings"

enum tb_answer {
	TB_CHANGE,
	TB_KEEP,
	TB_UNCONFIRMED, /* the best so far, which no fresh rounds have tested */
	TB_OVER_LIMITS,
	TB_CANNOT_TELL
};

/* One setting that was tried. */
struct tb_candidate {
	struct tb_record record;
	char *settings;		/* in words */
	struct tb_strings rows; /* the ids of its figures, the objective first */
	double copies;		/* of the command, which ran side by side */
	bool is_today, is_chosen;
	bool is_confirmation; /* its rounds came after the search */
	char *limits;	      /* one of tb_keeping_names, or NULL */
};

struct tb_bound_facts {
	struct tb_record record;
	char *metric;
	double value;
	char *text; /* such as "p99<=50 ms" */
};

struct tb_tuning {
	struct tb_record record;
	enum tb_answer answer;
	bool changed;
	/* How to start the program. With no setting to recommend, these are today's. */
	struct tb_dict axes, env;
	double workers;
	char *cpus;
	char *command_line;
	char *load_line; /* with a server, which is then the command line */

	double gain; /* over today's settings */
	struct tb_interval interval;
	double rounds;		 /* that the gain comes from */
	char *changes;		 /* in words; NULL if there are none */
	char *baseline;		 /* the values that stand for today's; NULL if none are given */
	char *objective;	 /* the name of a metric; NULL for the wall time */
	double trials, settings; /* how many runs were timed, of how many possible settings */
	char *note;
	struct tb_strings why;
	TB_VECTOR(struct tb_bound_facts) limits;
	TB_VECTOR(struct tb_candidate) candidates;
};

extern const struct tb_type tb_tuning_type;

/* The row of its figure at `place`, or NULL. */
const struct tb_row *tb_candidate_row(const struct tb_candidate *candidate, size_t place,
				      const struct tb_rows *results);

/* Whether a setting meets the limits. In the order of how bad they are. */
enum tb_keeping { TB_KEPT, TB_UNSURE, TB_BROKEN };
extern const char *const tb_keeping_names[];
