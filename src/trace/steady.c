/* Where a job's start-up ends, so that only what it goes on doing is judged. */
#include "trace/device.h"

#include "stats/summary.h"
#include "trace/order.h"

/* Loading a module or making a handle takes this long or more, and a launch far less. */
enum { SET_UP_NS = 5000000 };
/* A step is start-up if it takes this many times as long as those after it. */
enum { SLOW_STEP = 2 };
/* Without steps, a stall is start-up if it dwarfs by this factor any in the last third. */
enum { LONG_STALL = 10, THIRDS = 3 };

/* A step of the profiler that launched work on this device. */
struct step {
	size_t first_work;
	double length;
};

TB_NAMED_VECTOR(steps, struct step);

static struct steps steps_with_work(const struct tb_host *host, struct tb_works works)
{
	struct steps steps = { 0 };
	size_t next = 0;
	for (size_t i = 0; i < works.count && next < host->steps.count; i++) {
		const struct tb_call *launch = tb_launch_of(host, &works.items[i]);
		/* Work whose launch came before the recording belongs to none of its steps. */
		if (!launch && host->events->calls.count > 0)
			continue;
		int64_t time = launch ? launch->start : works.items[i].start;
		while (next < host->steps.count && host->steps.items[next].end <= time)
			next++;
		if (next == host->steps.count || host->steps.items[next].start > time)
			continue;
		const struct tb_op *step = &host->steps.items[next++];
		*TB_PUSH(&steps) = (struct step){ i, (double)(step->end - step->start) };
	}
	return steps;
}

/* The host can run ahead of the GPU for the last steps, so the later half sets the norm. */
static size_t count_slow_steps(const struct steps *steps)
{
	struct tb_numbers later = { 0 };
	for (size_t i = steps->count / 2; i < steps->count; i++)
		*TB_PUSH(&later) = steps->items[i].length;
	double usual = tb_median(later.items, later.count);
	free(later.items);
	size_t slow = 0;
	while (slow < steps->count / 2 && steps->items[slow].length > SLOW_STEP * usual)
		slow++;
	return slow;
}

/* A call that waits for the GPU or for a copy is long because of the work, and is no set-up. */
static bool is_set_up(const struct tb_call *call)
{
	return call->end - call->start >= SET_UP_NS && call->kind != TB_SYNC_CALL &&
	       call->kind != TB_PAGEABLE_CALL;
}

/* For each work, how long the GPU idled before it while the host set something up. */
static int64_t *find_stalls(const struct tb_events *events, struct tb_works works)
{
	int64_t *stalls = tb_alloc(works.count, sizeof(*stalls));
	int64_t busy_until = works.items[0].end, set_up_until = 0;
	size_t next_call = 0;
	for (size_t i = 1; i < works.count; i++) {
		int64_t start = works.items[i].start;
		for (; next_call < events->calls.count; next_call++) {
			const struct tb_call *call = &events->calls.items[next_call];
			if (call->start > start - SET_UP_NS)
				break;
			if (is_set_up(call))
				set_up_until = TB_MAX(set_up_until, call->end);
		}
		stalls[i] = TB_MAX(0, TB_MIN(start, set_up_until) - busy_until);
		busy_until = TB_MAX(busy_until, works.items[i].end);
	}
	return stalls;
}

/* The first work after the last stall of a size that does not recur. */
static size_t after_set_up(const struct tb_host *host, struct tb_works works)
{
	int64_t *stalls = find_stalls(host->events, works);
	size_t first = works.count - 1;
	int64_t recurring = 0;
	for (; first > works.count - works.count / THIRDS; first--)
		recurring = TB_MAX(recurring, stalls[first]);
	while (first > 0 && (stalls[first] < SET_UP_NS || stalls[first] / LONG_STALL < recurring))
		first--;
	free(stalls);
	return first;
}

static void name_longest_set_up(const struct tb_events *events, int64_t before,
				struct tb_device_facts *device)
{
	const struct tb_call *longest = NULL;
	TB_EACH(call, &events->calls)
		if (call->start < before && is_set_up(call) &&
		    (!longest || call->end - call->start > longest->end - longest->start))
			longest = call;
	if (!longest)
		return;
	device->startup_call = tb_strdup(events->names.keys.items[longest->name]);
	device->startup_call_ns = (double)(longest->end - longest->start);
}

/* The last work that had to be loaded, of those in the first half; or 0. */
static size_t last_loaded(const struct tb_host *host, struct tb_works works)
{
	size_t last = works.count / 2;
	for (; last > 0; last--) {
		const struct tb_call *launch = tb_launch_of(host, &works.items[last]);
		if (launch && launch->kind == TB_LOADING_CALL)
			break;
	}
	return last;
}

/* Where the host is the slower, the last step lasts beyond the GPU's last work. */
static void add_steps(struct tb_steady_part *part, struct tb_works works, struct steps steps)
{
	struct tb_cover busy = { 0 };
	for (size_t i = 0; i < steps.count; i++) {
		bool is_last = i + 1 == steps.count;
		size_t end = is_last ? works.count : steps.items[i + 1].first_work;
		int64_t start = works.items[steps.items[i].first_work].start, before = busy.total;
		for (size_t work = steps.items[i].first_work; work < end; work++)
			tb_cover_add(&busy, works.items[work].start, works.items[work].end);
		int64_t until = is_last ? TB_MAX(busy.until, start + (int64_t)steps.items[i].length)
					: works.items[end].start;
		*TB_PUSH(&part->steps) =
			(struct tb_step_times){ { start, until }, busy.total - before };
	}
}

struct tb_steady_part tb_steady_part(const struct tb_host *host, struct tb_works works,
				     struct tb_device_facts *device)
{
	struct steps steps = steps_with_work(host, works);
	struct tb_steady_part part = { .has_marks = steps.count > 0 };
	size_t first = last_loaded(host, works);
	if (steps.count >= 2) {
		size_t slow = count_slow_steps(&steps);
		while (first > 0 && slow < steps.count / 2 && steps.items[slow].first_work <= first)
			slow++;
		first = slow ? steps.items[slow].first_work : 0;
		device->steady.steps = (double)(steps.count - slow);
		add_steps(&part, works, (struct steps){ steps.items + slow, steps.count - slow });
	} else {
		size_t after = after_set_up(host, works);
		first = TB_MAX(first, after);
		add_steps(&part, works, (struct steps){ &(struct step){ first }, 1 });
	}
	free(steps.items);
	device->steady.start_ns = (double)(works.items[first].start - works.items[0].start);
	name_longest_set_up(host->events, works.items[first].start, device);
	part.works = (struct tb_works){ works.items + first, works.count - first };
	return part;
}
