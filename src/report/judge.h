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

	enum tb_verdict verdict;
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
void tb_pairs_free(struct tb_pairs *pairs);
