/* What is kept of one rank's events, so that the next rank's can take their memory. */
#include <inttypes.h>

#include "trace/ranks.h"

/* Without the group's name, a stream stands for it. Several processes number theirs freely. */
static uint32_t group_of(struct tb_ranks *ranks, const struct tb_events *events,
			 const struct tb_work *work, struct tb_index *streams)
{
	char *key = tb_format("%" PRId64, work->stream);
	if (work->group)
		tb_replace(&key, tb_strdup(tb_event_name(events, work->group - 1)));
	else
		tb_replace(&key, tb_format("stream %zu", tb_index_add(streams, key)));
	return (uint32_t)tb_index_take(&ranks->groups, key);
}

/* The operator that a thread spent most of the stretch in, as a name plus one; or 0. */
static uint32_t longest_operation(const struct tb_host *host, uint32_t thread,
				  struct tb_stretch stretch, int64_t *times)
{
	const struct tb_op *first = tb_span_from(host, thread, stretch.start), *span = first;
	if (!first)
		return 0;
	const struct tb_op *end = host->spans.items + host->spans.count;
	uint32_t longest = 0;
	for (; span < end && span->thread == thread && span->start < stretch.end; span++) {
		times[span->name] += tb_time_within(stretch, span->start, span->end);
		if (!longest || times[span->name] > times[longest - 1])
			longest = span->name + 1;
	}
	for (; first < span; first++)
		times[first->name] = 0;
	return longest;
}

static int by_group_and_time(const void *a, const void *b)
{
	const struct tb_collective *x = a, *y = b;
	return x->group != y->group ? TB_ORDER(x->group, y->group) : TB_ORDER(x->end, y->end);
}

void tb_add_rank(struct tb_ranks *ranks, const struct tb_host *host, struct tb_works works,
		 size_t device)
{
	const struct tb_events *events = host->events;
	struct tb_rank rank = { device };
	struct tb_index streams = { 0 };
	struct tb_cover computed = { 0 };
	int64_t *times = tb_alloc(events->names.keys.count + 1, sizeof(*times)), launched_at = 0;
	TB_EACH(work, &works) {
		if (work->kind != TB_COMMUNICATION) {
			tb_cover_add(&computed, work->start, work->end);
			continue;
		}
		const struct tb_call *launch = tb_launch_of(host, work);
		uint32_t name =
			launch ? longest_operation(
					 host, launch->thread,
					 (struct tb_stretch){ launched_at, launch->start }, times)
			       : 0;
		*TB_PUSH(&rank.collectives) = (struct tb_collective){
			events->origin + work->end, work->end - work->start, computed.total,
			group_of(ranks, events, work, &streams),
			name ? 1 + (uint32_t)tb_index_add(&ranks->operations,
							  tb_event_name(events, name - 1))
			     : 0
		};
		computed.total = 0;
		launched_at = launch ? TB_MAX(launched_at, launch->start) : launched_at;
	}
	rank.first_end = rank.collectives.count ? rank.collectives.items[0].end : 0;
	TB_SORT(&rank.collectives, by_group_and_time);
	*TB_PUSH(&ranks->all) = rank;
	tb_index_free(&streams);
	free(times);
}

void tb_ranks_free(struct tb_ranks *ranks)
{
	TB_EACH(rank, &ranks->all)
		free(rank->collectives.items);
	free(ranks->all.items);
	tb_index_free(&ranks->groups);
	tb_index_free(&ranks->operations);
}
