/* From reports to "comparisons", "gate" and the findings that go with them. */
#pragma once

#include "judge/judge.h"

/* The chance of a false alarm, over all rows together. */
#define TB_LEVEL 0.05

enum {
	TB_ALLOW_MISSING = 1,
	TB_ALLOW_INCOMPLETE = 2,
	TB_ALLOW_MACHINE = 4,
	TB_ALLOW_NO_BASELINE = 8
};

struct tb_rules {
	double margin, level;
	unsigned allow;
	bool gate;
	const char *by;
};

struct tb_reports {
	struct tb_report **items;
	size_t count;
};

/* What the gate must know besides the pairs. */
struct tb_circumstances {
	bool other_machine, incomplete, no_baseline, too_few_rounds;
	size_t silent_nodes;
};

/* Each of the others against the first. Returns how many pairs could be judged. */
size_t tb_compare(const struct tb_reports *reports, const struct tb_rules *rules,
		  struct tb_report *into);

/* In pair_by.c. Pairs each row with the one that has the first value of `axis`, by round. */
struct tb_pairs tb_pair_by(const struct tb_rows *rows, const char *axis);
size_t tb_compare_by(const struct tb_report *report, const struct tb_rules *rules,
		     struct tb_report *into);

/* In fleet.c. Each node against the fleet's median. `hosts` are those that should have reported. */
size_t tb_compare_fleet(const struct tb_reports *nodes, const struct tb_strings *hosts,
			const struct tb_rules *rules, struct tb_report *into);

/* In baselines.c. Pools the others' samples into the newest one, which it returns. */
struct tb_report *tb_pool_baselines(const struct tb_reports *baselines);
/* In best_over.c. Keeps the best of the rows that differ only in these axes, under a common id. */
void tb_keep_best_over(struct tb_report *report, const struct tb_strings *axes);

/* In gate.c. Adds the judged pairs and the gate's decision to a report. */
cJSON *tb_add_comparison(cJSON *list, const struct tb_pair *pair);
void tb_add_gate(struct tb_report *into, const struct tb_pairs *pairs,
		 const struct tb_circumstances *circumstances, const struct tb_rules *rules);
