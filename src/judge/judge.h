/* Verdicts on pairs of rows. */
#pragma once

#include "report/report.h"
#include "stats/rank.h"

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
	TB_ADDED
};

/* In the order of the enum, then NULL. */
extern const char *const tb_verdict_names[];

struct tb_pair {
	const struct tb_row *base, *other; /* one of them may be NULL */
	bool by_round;			   /* sample i of each was measured in the same round */

	size_t report; /* which of the compared reports `other` is from */
	/* Logs of costs: how much the base varies between runs, and how far the machine moved. */
	double between_runs, drift;

	enum tb_verdict verdict;
	double rounds_needed; /* to settle an unresolved pair; else NAN */
	char *reason;
	struct tb_shift shift; /* of the log of the cost; all NAN if the rows were not tested */
};

struct tb_pairs {
	struct tb_pair *items;
	size_t count;
};

/*
 * `margin` is a fraction. `level` is the chance of calling any pair slower that is within the
 * margin, over all pairs together.
 */
void tb_judge(struct tb_pairs *pairs, double margin, double level);
/* Gives the verdict of a pair that cannot be tested, and returns whether it is one. */
bool tb_judge_untestable(struct tb_pair *pair);
/* False when there are too few rounds for even the clearest slowdown to be called one. */
bool tb_any_could_fail(const struct tb_pairs *pairs, double level);
/* How many were tested. */
size_t tb_pairs_tested(const struct tb_pairs *pairs);
void tb_pairs_free(struct tb_pairs *pairs);
