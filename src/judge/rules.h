/* The user's choices for a comparison: how much change counts, and what the gate lets pass. */
#pragma once

#include <stdbool.h>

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

struct tb_rules {
	double margin; /* as a fraction */
	double level;  /* TB_LEVEL, or the part of it for one of several looks at a run */
	unsigned allow;
	bool gate;
	const char *by; /* the axis that tells the sides apart within one report, or NULL */
};
