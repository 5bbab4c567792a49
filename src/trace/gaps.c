/* Gives each gap in a GPU's work its cause, and its place on the host. */
#include "trace/device.h"

#include "trace/idle.h"
#include "trace/order.h"

/* Time that a thread spent blocked in one call, and that has not yet been blamed for a gap. */
struct delay {
	const struct tb_call *call;
	int64_t left;
};

TB_NAMED_VECTOR(delays, struct delay);

struct walk {
	const struct tb_host *host;
	struct tb_idle_tally tally;
	struct delays *delays; /* for each leading thread, the latest last */
	size_t next_call, next_loader;
	int64_t start;
};

static enum tb_idle_cause cause_of(const struct tb_call *call)
{
	if (call->kind == TB_PAGEABLE_CALL)
		return TB_IDLE_PAGEABLE;
	if (call->kind == TB_LOADING_CALL)
		return TB_IDLE_LOADING;
	return call->kind == TB_SYNC_CALL ? TB_IDLE_SYNC : TB_IDLE_ALLOCATION;
}

static void note_delays_before(struct walk *walk, int64_t time)
{
	const struct tb_events *events = walk->host->events;
	for (; walk->next_call < events->calls.count; walk->next_call++) {
		const struct tb_call *call = &events->calls.items[walk->next_call];
		if (call->start >= time)
			break;
		int64_t length = call->end - TB_MAX(call->start, walk->start);
		if (tb_blocks_host(call) && length > 0)
			*TB_PUSH(&walk->delays[walk->host->leaders[call->thread]]) =
				(struct delay){ call, length };
	}
}

/* Each of the blame_ functions returns how much time it explained. */
static int64_t blame_loaders(struct walk *walk, struct tb_stretch gap, uint32_t thread)
{
	const struct tb_host *host = walk->host;
	struct tb_cover blamed = { .until = gap.start };
	for (; walk->next_loader < host->loaders.count; walk->next_loader++) {
		const struct tb_op *loader = &host->loaders.items[walk->next_loader];
		if (loader->start >= gap.end)
			break;
		/* A thread that only fetches ahead is always in the loader, and delays none. */
		if (host->leaders[loader->thread] != host->leaders[thread])
			continue;
		int64_t before = blamed.total;
		tb_cover_add(&blamed, loader->start, TB_MIN(loader->end, gap.end));
		tb_idle_add(&walk->tally,
			    (struct tb_blame){ TB_IDLE_LOADER, loader->thread, .op = loader },
			    blamed.total - before);
		if (loader->end > gap.end)
			break;
	}
	return blamed.total;
}

/* Had the thread not been blocked, it would have been that much further with its launches. */
static int64_t blame_delays(struct walk *walk, int64_t time, uint32_t thread)
{
	struct delays *delays = &walk->delays[walk->host->leaders[thread]];
	int64_t blamed = 0;
	while (delays->count > 0 && blamed < time) {
		struct delay *delay = &delays->items[delays->count - 1];
		const struct tb_call *call = delay->call;
		int64_t part = TB_MIN(delay->left, time - blamed);
		const struct tb_op *op = tb_span_at(walk->host, call->thread, call->start);
		tb_idle_add(&walk->tally,
			    (struct tb_blame){ cause_of(call), call->thread, op, call }, part);
		blamed += part;
		delay->left -= part;
		if (delay->left == 0)
			delays->count--;
	}
	return blamed;
}

/* Shares `time` among the operators that the launching thread was in during the gap. */
static void blame_operators(struct walk *walk, struct tb_stretch gap, const struct tb_call *launch,
			    int64_t time)
{
	const struct tb_host *host = walk->host;
	double scale = (double)time / (double)(gap.end - gap.start);
	struct tb_blame blame = { TB_IDLE_LAUNCH, launch->thread };
	for (blame.op = tb_span_from(host, launch->thread, gap.start);
	     blame.op && blame.op < host->spans.items + host->spans.count &&
	     blame.op->thread == launch->thread && blame.op->start < gap.end;
	     blame.op++) {
		int64_t inside = tb_time_within(gap, blame.op->start, blame.op->end);
		int64_t part = TB_MIN(time, (int64_t)((double)inside * scale));
		/* The operator around a blocking call is part of that call's cost. */
		const struct tb_call *call = tb_blocker_in(host, blame.op);
		tb_idle_add(
			&walk->tally,
			call ? (struct tb_blame){ cause_of(call), launch->thread, blame.op, call }
			     : blame,
			part);
		time -= part;
	}
	blame.op = tb_span_at(host, launch->thread, launch->start);
	blame.before = true;
	tb_idle_add(&walk->tally, blame, time);
}

static void blame_host(struct walk *walk, struct tb_stretch gap, const struct tb_call *launch)
{
	note_delays_before(walk, TB_MIN(gap.end, launch->start + 1));
	int64_t left = gap.end - gap.start;
	left -= blame_loaders(walk, gap, launch->thread);
	left -= blame_delays(walk, left, launch->thread);
	if (left > 0)
		blame_operators(walk, gap, launch, left);
}

/* The work had been launched, and still did not start. A wait is for work that then ends. */
static void blame_device(struct walk *walk, struct tb_stretch gap, bool changes_stream,
			 const struct tb_call *launch)
{
	int64_t time = gap.end - gap.start;
	bool is_brief = time <= TB_START_LATENCY_NS;
	struct tb_blame blame = { is_brief ? TB_IDLE_QUEUE : TB_IDLE_UNKNOWN, TB_NO_THREAD };
	struct tb_stretch just_before = { gap.end - TB_START_LATENCY_NS, gap.end };
	if (is_brief ? changes_stream
		     : launch->follows_stream_wait && tb_any_work_ends_in(walk->host, just_before))
		blame = (struct tb_blame){ TB_IDLE_STREAM, launch->thread,
					   tb_span_at(walk->host, launch->thread, launch->start) };
	tb_idle_add(&walk->tally, blame, time);
}

/* `launched` is `next`, or after a migration the next work that the program asked for. */
static void explain_gap(struct walk *walk, const struct tb_work *last, const struct tb_work *next,
			const struct tb_work *launched)
{
	struct tb_stretch gap = { last->end, next->start };
	const struct tb_call *launch = tb_launch_of(walk->host, launched);
	if (!launch) {
		tb_idle_add(&walk->tally, (struct tb_blame){ TB_IDLE_UNKNOWN, TB_NO_THREAD },
			    gap.end - gap.start);
		return;
	}
	int64_t arrival = gap.start;
	if (launch->end > gap.start) {
		arrival = TB_MIN(gap.end, launch->end + TB_START_LATENCY_NS);
		/* Without a wait to explain it, a late start is still the late launch's doing. */
		if (!launch->follows_stream_wait)
			arrival = gap.end;
		blame_host(walk, (struct tb_stretch){ gap.start, arrival }, launch);
	}
	blame_device(walk, (struct tb_stretch){ arrival, gap.end }, last->stream != next->stream,
		     launch);
}

void tb_explain_gaps(const struct tb_host *host, struct tb_steady_part *part,
		     struct tb_steady_facts *steady)
{
	size_t threads = host->events->threads.keys.count, step = 0;
	const struct tb_work *last = part->works.items, *launched = last;
	const struct tb_work *final = &part->works.items[part->works.count - 1];
	struct walk walk = { .host = host,
			     .delays = tb_alloc(threads + 1, sizeof(*walk.delays)),
			     .start = last->start };
	TB_EACH(work, &part->works) {
		while (launched < final && (launched < work || launched->direction == TB_MIGRATION))
			launched++;
		while (step + 1 < part->steps.count &&
		       part->steps.items[step + 1].stretch.start <= last->end)
			step++;
		struct tb_step_times *times = &part->steps.items[step];
		walk.tally.of_step = last->end >= times->stretch.start ? times->idle : NULL;
		if (work->start > last->end)
			explain_gap(&walk, last, work, launched);
		if (work->end >= last->end)
			last = work;
	}
	tb_idle_take_facts(&walk.tally, host->events, steady);
	for (size_t i = 0; i < threads; i++)
		free(walk.delays[i].items);
	free(walk.delays);
}
