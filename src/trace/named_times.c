/* The time of a step by kernel, on the GPU, and by operator, on the host. */
#include "stats/summary.h"
#include "trace/device.h"

struct named_sum {
	double time, count;
};

static int longest_first(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct tb_named_time *)b)->time_ns,
				  ((const struct tb_named_time *)a)->time_ns);
}

/* Leaves `sums` empty again. */
static struct tb_named_times take_longest(const struct tb_events *events, struct named_sum *sums,
					  double steps)
{
	struct tb_named_times list = { 0 };
	for (uint32_t name = 0; name < events->names.keys.count; name++) {
		if (sums[name].count > 0)
			*TB_PUSH(&list) =
				(struct tb_named_time){ .name = events->names.keys.items[name],
							.time_ns = sums[name].time / steps,
							.count = sums[name].count / steps };
		sums[name] = (struct named_sum){ 0 };
	}
	TB_SORT(&list, longest_first);
	list.count = TB_MIN(list.count, TB_MOST_NAMED_TIMES);
	TB_EACH(each, &list)
		each->name = tb_strdup(each->name);
	return list;
}

void tb_sum_by_name(const struct tb_host *host, const struct tb_steady_part *part,
		    struct tb_steady_facts *steady)
{
	const struct tb_events *events = host->events;
	struct named_sum *sums = tb_alloc(events->names.keys.count + 1, sizeof(*sums));
	bool *launches = tb_alloc(events->threads.keys.count + 1, sizeof(*launches));
	struct tb_stretch on_host = { INT64_MAX, 0 };
	TB_EACH(work, &part->works) {
		if (work->start < part->steps.items[0].stretch.start)
			continue;
		const struct tb_call *launch = tb_launch_of(host, work);
		sums[work->name].time += (double)(work->end - work->start);
		sums[work->name].count++;
		if (!launch)
			continue;
		launches[launch->thread] = true;
		on_host = (struct tb_stretch){ TB_MIN(on_host.start, launch->start),
					       TB_MAX(on_host.end, launch->end) };
	}
	steady->kernels = take_longest(events, sums, (double)part->steps.count);
	TB_EACH(span, &host->spans) {
		if (!launches[span->thread] || span->end <= on_host.start ||
		    span->start >= on_host.end)
			continue;
		sums[span->name].time += (double)(span->end - span->start);
		sums[span->name].count++;
	}
	steady->operators = take_longest(events, sums, (double)part->steps.count);
	free(launches);
	free(sums);
}
