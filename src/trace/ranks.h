/*
 * Joins the ranks of a job by their collectives. One ends on all its ranks together, so the rank
 * whose kernel is shortest came last, and what the others take beyond that is waiting.
 */
#pragma once

#include "report/trace.h"
#include "trace/host.h"

struct tb_collective {
	int64_t end, length;
	int64_t computed; /* how long other work ran on its GPU, since the collective before it */
	uint32_t group;
	uint32_t operation; /* in which the host spent most of that time: a name plus one, or 0 */
};

/* All that is kept of a rank, beside its GPU's facts. */
struct tb_rank {
	size_t device;				     /* a position among the report's */
	TB_VECTOR(struct tb_collective) collectives; /* by group, then time */
	int64_t first_end;
};

/* All zeros is an empty one. */
struct tb_ranks {
	TB_VECTOR(struct tb_rank) all;
	struct tb_index groups, operations;
};

void tb_add_rank(struct tb_ranks *ranks, const struct tb_host *host, struct tb_works works,
		 size_t device);
/* Fills in the trace's ranks, its collectives and its straggler. */
void tb_join_ranks(const struct tb_ranks *ranks, struct tb_trace_facts *trace);
void tb_ranks_free(struct tb_ranks *ranks);
