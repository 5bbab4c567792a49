/* Sums a GPU's idle time by its cause and its place on the host. */
#pragma once

#include "report/trace.h"
#include "trace/events.h"

#define TB_NO_THREAD UINT32_MAX

struct tb_blame {
	enum tb_idle_cause cause;
	uint32_t thread; /* TB_NO_THREAD where the host has no part in it */
	const struct tb_op *op;
	const struct tb_call *call;
	bool before;
	int64_t time;
};

/* All zeros is an empty tally. */
struct tb_idle_tally {
	struct tb_index keys;
	TB_VECTOR(struct tb_blame) blames; /* one for each key */
	int64_t *of_step;		   /* also gets the time, by its cause; or NULL */
};

void tb_idle_add(struct tb_idle_tally *tally, struct tb_blame blame, int64_t time);
/* Fills in `steady->idle` as shares of its span, and frees the tally. */
void tb_idle_take_facts(struct tb_idle_tally *tally, const struct tb_events *events,
			struct tb_steady_facts *steady);
