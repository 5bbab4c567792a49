#include "trace/idle.h"

#include <stdio.h>

#include "stats/summary.h"

enum { PLACES_FOR_A_CAUSE = 10 };

void tb_idle_add(struct tb_idle_tally *tally, struct tb_blame blame, int64_t time)
{
	if (time <= 0)
		return;
	if (tally->of_step)
		tally->of_step[blame.cause] += time;
	blame.before = blame.before && blame.op;
	char key[64];
	snprintf(key, sizeof(key), "%x %x %x %x %x", blame.cause, blame.thread,
		 blame.op ? blame.op->name + 1 : 0, blame.call ? blame.call->name + 1 : 0,
		 blame.before);
	size_t number = tb_index_add(&tally->keys, key);
	if (number == tally->blames.count)
		*TB_PUSH(&tally->blames) = blame;
	tally->blames.items[number].time += time;
}

static int longest_first(const void *a, const void *b)
{
	return TB_ORDER(((const struct tb_blame *)b)->time, ((const struct tb_blame *)a)->time);
}

static int largest_first(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct tb_idle_facts *)b)->share,
				  ((const struct tb_idle_facts *)a)->share);
}

static struct tb_idle_place place_of(const struct tb_blame *blame, const struct tb_events *events,
				     double span)
{
	char **names = events->names.keys.items;
	return (struct tb_idle_place){
		.share = (double)blame->time / span,
		.operation = blame->op ? tb_strdup(names[blame->op->name]) : NULL,
		.before = blame->before,
		.call = blame->call ? tb_strdup(names[blame->call->name]) : NULL,
		.thread = tb_strdup(events->thread_titles.items[blame->thread]),
	};
}

void tb_idle_take_facts(struct tb_idle_tally *tally, const struct tb_events *events,
			struct tb_steady_facts *steady)
{
	struct tb_idle_facts causes[TB_IDLE_CAUSES] = { 0 };
	TB_SORT(&tally->blames, longest_first);
	TB_EACH(blame, &tally->blames) {
		struct tb_idle_facts *idle = &causes[blame->cause];
		idle->cause = blame->cause;
		idle->share += (double)blame->time / steady->span_ns;
		if (blame->thread != TB_NO_THREAD && idle->places.count < PLACES_FOR_A_CAUSE)
			*TB_PUSH(&idle->places) = place_of(blame, events, steady->span_ns);
	}
	for (size_t cause = 0; cause < TB_IDLE_CAUSES; cause++)
		if (causes[cause].share > 0)
			*TB_PUSH(&steady->idle) = causes[cause];
	TB_SORT(&steady->idle, largest_first);
	tb_index_free(&tally->keys);
	free(tally->blames.items);
}
