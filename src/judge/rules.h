/* The user's choices for a comparison: how much change counts, and what the gate lets pass. */
#pragma once

#include "util/dict.h"
#include "util/filter.h"

/* The chance of a false alarm, over all rows together. */
#define TB_LEVEL 0.05

/* The least that runs, or healthy nodes, are assumed to differ by until many say otherwise. */
#define TB_USUAL_SPREAD 0.02

/* The words of --allow, in the order of these bits. */
#define TB_ALLOW_WORDS "missing,incomplete,machine,no-baseline,unresolved,incomparable,drifted"
enum {
	TB_ALLOW_MISSING = 1 << 0,
	TB_ALLOW_INCOMPLETE = 1 << 1,
	TB_ALLOW_MACHINE = 1 << 2,
	TB_ALLOW_NO_BASELINE = 1 << 3,
	TB_ALLOW_UNRESOLVED = 1 << 4,
	TB_ALLOW_INCOMPARABLE = 1 << 5,
	TB_ALLOW_DRIFTED = 1 << 6,
};

/* The words of --judge, likewise. */
#define TB_MEASURE_WORDS "time,cpu,memory"
enum { TB_JUDGE_TIME = 1 << 0, TB_JUDGE_CPU = 1 << 1, TB_JUDGE_MEMORY = 1 << 2 };

struct tb_own_margin {
	struct tb_filter rows;
	double margin;
};

struct tb_rules {
	double margin; /* as a fraction */
	double level;  /* TB_LEVEL, or the part of it for one of several looks at a run */
	unsigned allow;
	unsigned measures; /* 0 is the time alone */
	TB_VECTOR(struct tb_own_margin) own_margins;
	struct tb_filter accepted;
	struct tb_dict prices; /* by the machines' names */
	bool gate;
	const char *by; /* the axis that tells the sides apart within one report, or NULL */
};

/* That of the last pattern that matches, or NAN. */
double tb_own_margin(const struct tb_rules *rules, const char *id);
bool tb_is_accepted(const struct tb_rules *rules, const char *id);
/* A new list of its patterns that have matched no id so far, each after the name of its option. */
struct tb_strings tb_unmatched_rules(const struct tb_rules *rules);
void tb_rules_free(struct tb_rules *rules);
