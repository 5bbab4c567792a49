/*
 * What a report says of a comparison: a verdict on each pair of rows, the gate's decision, and how
 * the machines differ. data/report.schema.json describes each field.
 */
#pragma once

#include "stats/summary.h"
#include "util/record.h"
#include "util/text.h"

/* The last value of each enum stands for a word that this tbench does not know. */
enum tb_verdict {
	TB_SLOWER,
	TB_FASTER,
	TB_SAME,
	TB_UNRESOLVED,
	TB_DRIFTED,
	TB_INCOMPARABLE,
	TB_VERDICT_FAILED,
	TB_VERDICT_SKIPPED,
	TB_MISSING,
	TB_ADDED,
	TB_OTHER_VERDICT
};
enum tb_gate_status { TB_GATE_PASS, TB_GATE_FAIL, TB_GATE_ERROR, TB_OTHER_GATE_STATUS };

/* "?" for TB_OTHER_VERDICT. */
const char *tb_verdict_name(enum tb_verdict verdict);

struct tb_comparison {
	struct tb_record record;
	char *id, *unit;
	double base, new; /* the medians, both in the base's unit */
	double ratio;
	struct tb_interval interval;
	enum tb_verdict verdict;
	char *reason;
	double base_spread, new_spread, p, rounds_needed; /* of a pair that had a rank test */
	/* Which side it is about: a position in "reports", a row of the same run, or a node. */
	double report;
	char *base_id;
	char *node;

	bool is_newly_skipped; /* not stored: the base had measured it */
};

struct tb_comparisons {
	struct tb_comparison *items;
	size_t count;
};

struct tb_gate {
	struct tb_record record;
	enum tb_gate_status status;
	double exit_status;
	bool enforced;
	struct tb_strings reasons;

	/* These are not stored. */
	bool lacks_baseline, judged_any;
};

struct tb_judging {
	struct tb_record record;
	double margin, level;
	char *by;
};

/* One of the reports that were compared. */
struct tb_side {
	struct tb_record record;
	char *name, *machine;
	double geometric_mean;
};

struct tb_difference {
	struct tb_record record;
	char *field;
	bool decisive;
	TB_VECTOR(char *) values; /* one for each side; NULL where it is not known */
};

struct tb_differences {
	struct tb_difference *items;
	size_t count;
};

struct tb_slow_node {
	struct tb_record record;
	char *node;
	double rows;
	char *worst_id;
	double worst_ratio;
};

/* A node that is set up unlike most. */
struct tb_odd_node {
	struct tb_record record;
	char *node, *field, *value, *usual;
};

struct tb_fleet {
	struct tb_record record;
	double nodes;
	struct tb_strings silent;
	TB_VECTOR(struct tb_slow_node) slow;
	TB_VECTOR(struct tb_odd_node) odd;
};

extern const struct tb_type tb_comparison_type, tb_gate_type, tb_judging_type, tb_side_type,
	tb_difference_type, tb_fleet_type;

/* Whether one of them makes the machines different. */
bool tb_any_decisive(const struct tb_differences *differences);
