/*
 * What a report says of a comparison: a verdict on each pair of rows, the gate's decision, and how
 * the machines differ.
 */
#pragma once

#include "report/card.h"
#include "stats/summary.h"
#include "util/dict.h"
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

/* What the gate must know of a row besides its verdict. */
enum tb_concern {
	TB_NO_CONCERN,
	TB_NEWLY_SKIPPED,     /* the base had measured it */
	TB_LOOKS_MUCH_SLOWER, /* though it is unresolved */
	TB_NO_COMMON_SCALE,   /* the unit or its direction changed, or a figure is negative */
	TB_WORK_CHANGED,      /* with a new version of tbench's own workload */
	TB_GPU_THROTTLED,     /* it is worse, but its GPU can explain that */
	TB_GPU_SHARED,
};

/* The reason of an unresolved row that no count of rounds would settle. */
#define TB_HOST_DECIDES "the host decides it"

/* "?" for TB_OTHER_VERDICT. */
const char *tb_verdict_name(enum tb_verdict verdict);

struct tb_comparisons {
	struct tb_comparison *items;
	size_t count;
};

struct tb_moves {
	struct tb_move *items;
	size_t count;
};

struct tb_differences {
	struct tb_difference *items;
	size_t count;
};

#define TB_STRUCTS_OF "report/comparison.def"
#include "util/record_rows.h"

/* Whether one of them makes the machines different. */
bool tb_any_decisive(const struct tb_differences *differences);
/* Its own, or else that of the whole comparison. */
double tb_margin_of(const struct tb_comparison *comparison, const struct tb_judging *judging);
