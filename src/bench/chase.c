/*
 * The latency of the caches and of memory. One thread follows a chain of pointers that visits every
 * cache line of an array once, in an order that no prefetcher can guess.
 */
#include "bench/support/big_memory.h"
#include "bench/support/bound_threads.h"
#include "os/clock.h"

enum {
	LINE_BYTES = 64,
	LEAST_ARRAY_BYTES = 64 << 20,
	LARGEST_PRIVATE_BYTES = 2 << 20, /* that a core's own caches may hold */
	WARM_UP_NS = 1000000,
	WARMING_SWEEPS = 3,
	LOADS_PER_CLOCK_READ = 4096,
};

/* Knuth's MMIX generator. Modulo any power of two, it takes every value once. */
static const uint64_t MULTIPLIER = 6364136223846793005;
static const uint64_t INCREMENT = 1442695040888963407;
/* Faulting in and linking the lines. */
static const double SETUP_BYTES_PER_SECOND = 1.5e9;

struct line {
	struct line *next;
	char unused[LINE_BYTES - sizeof(struct line *)];
};

struct chase {
	struct line *lines;
	uint64_t count, mask; /* the mask covers every line's number */
	const struct line *at;
	uint64_t loads;
};

static uint64_t line_after(const struct chase *chase, uint64_t line)
{
	do
		line = (line * MULTIPLIER + INCREMENT) & chase->mask;
	while (line >= chase->count);
	return line;
}

/* In the order of the chain, so that the caches hold what they would after a whole lap. */
static void link_lines(struct chase *chase)
{
	uint64_t line = 0;
	while (chase->mask < chase->count - 1)
		chase->mask = 2 * chase->mask + 1;
	for (uint64_t i = 0; i < chase->count; i++) {
		uint64_t next = line_after(chase, line);
		chase->lines[line].next = &chase->lines[next];
		line = next;
	}
	chase->at = chase->lines;
}

/* Returns the time of one load. */
static double follow_for(struct chase *chase, int64_t ns)
{
	const struct line *at = chase->at;
	int64_t start = tb_now_ns();
	int64_t elapsed;
	uint64_t loads = 0;
	do {
		for (int i = 0; i < LOADS_PER_CLOCK_READ; i++)
			at = at->next;
		loads += LOADS_PER_CLOCK_READ;
		elapsed = tb_now_ns() - start;
	} while (elapsed < ns);
	chase->at = at;
	chase->loads += loads;
	return (double)elapsed / (double)loads;
}

/* A lap of the chain can take so long that other guests evict the lines before it comes round. */
static void fetch_lines(const struct chase *chase)
{
	for (int sweep = 0; sweep < WARMING_SWEEPS; sweep++)
		for (uint64_t i = 0; i < chase->count; i++)
			(void)((const volatile struct line *)chase->lines)[i].next;
}

static double array_bytes(const struct tb_request *request)
{
	double bytes = tb_dict_number(&request->axes, TB_BYTES_AXIS);
	if (bytes > 0)
		return bytes;
	return tb_bytes_beyond_caches(request->last_cache_bytes, LEAST_ARRAY_BYTES);
}

static bool chase_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct chase *chase = state;
	double bytes = array_bytes(trial->request);
	if (!tb_trial_fits_memory(trial, bytes, err))
		return tb_trial_skip(trial, TB_BYTES_AXIS);
	chase->count = (uint64_t)bytes / LINE_BYTES;
	chase->lines = tb_map_big(chase->count * LINE_BYTES, err);
	if (!chase->lines)
		return false;
	/* A page lies on the node of the CPU that touches it first: the case's second, if any. */
	if (!tb_bind_to_nth(trial, 1) && tb_trial_is(trial, "distance", "remote")) {
		tb_error_cause(err, "this system does not let threads be bound to CPUs");
		return tb_trial_skip(trial, "distance");
	}
	link_lines(chase);
	tb_bind_to_nth(trial, 0);
	follow_for(chase, WARM_UP_NS);
	if (bytes <= trial->request->last_cache_bytes)
		fetch_lines(chase);
	tb_trial_counter(trial, TB_ARRAY_BYTES, (double)chase->count * LINE_BYTES);
	return true;
}

static bool chase_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)err;
	trial->value = follow_for(state, tb_trial_brief_ns(trial));
	return true;
}

static bool chase_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)trial;
	const struct chase *chase = state;
	uint64_t line = 0;
	for (uint64_t i = 0; i < chase->loads % chase->count; i++)
		line = line_after(chase, line);
	if (chase->at != &chase->lines[line])
		return tb_fail(err, "wrong place: the chain did not end where it should");
	return true;
}

static void chase_teardown(void *state)
{
	struct chase *chase = state;
	if (chase->lines)
		tb_unmap_big(chase->lines, chase->count * LINE_BYTES);
}

static double chase_seconds(const struct tb_request *request)
{
	return 3 * WARM_UP_NS / 1e9 + array_bytes(request) / SETUP_BYTES_PER_SECOND;
}

static void describe_distance(const struct tb_axis *axis, const struct tb_entry *value,
			      struct tb_traits *traits)
{
	if (!tb_equal(value->text, "remote"))
		return;
	traits->pairing_axis = axis->name;
	traits->pairing = TB_OTHER_NODE;
}

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	traits->fills_memory = tb_axes_meet(axes, "bytes=auto");
	if (tb_dict_number(axes, TB_BYTES_AXIS) > LARGEST_PRIVATE_BYTES &&
	    tb_dict_number(axes, TB_BYTES_AXIS) < LEAST_ARRAY_BYTES)
		traits->host_deviation = 0.25; /* other guests fill the shared cache */
	if (traits->fills_memory)
		traits->card = TB_CARD_MEMORY_LATENCY;
}

#define DISTANCE_AXIS(values, condition)                                                          \
	{                                                                                         \
		.name = "distance", .help = "the NUMA node of the memory", .defaults = (values),  \
		.neutral = "local", .words = "local,remote,all", .each_word = "all",              \
		.each = TB_EACH_POSSIBLE, .describe = describe_distance, .only_when = (condition) \
	}

static const struct tb_axis axes[] = {
	{ .name = TB_BYTES_AXIS,
	  .help = "size of the array; auto is beyond the caches",
	  .defaults = "16Ki,256Ki,4Mi,auto",
	  .neutral = "auto",
	  .min = 1024,
	  .max = UINT64_C(1) << 44,
	  .words = "auto" },
	DISTANCE_AXIS("all", "bytes=auto"),
	DISTANCE_AXIS("local", NULL),
	TB_FIXED_THREADS_AXIS(1),
	{ 0 },
};

const struct tb_bench tb_bench_chase = {
	.name = "chase",
	.title = "dependent loads from {distance} memory",
	.metric = "time per dependent load",
	.unit = "ns",
	.workload_version = 2,
	.axes = axes,
	.traits.has_fixed_threads = true,
	.describe = describe,
	.quick_cases = { "bytes=auto" },
	.expected_seconds = chase_seconds,
	.state_size = sizeof(struct chase),
	.setup = chase_setup,
	.run = chase_run,
	.verify = chase_verify,
	.teardown = chase_teardown,
};
