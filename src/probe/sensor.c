#include "probe/sensor.h"

#include <math.h>
#include <sched.h>
#include <stdalign.h>

#include "os/clock.h"
#include "os/os.h"
#include "os/thread.h"
#include "probe/cpu/placement.h"
#include "stats/summary.h"

/* Each reading is the median of a few bursts, since an interrupt can spoil one. */
enum { BURSTS = 5, TRIPS = 8, STEPS = 3000, SUMS = 8, UNROLLED = 4 };
/* A partner that takes longer than this is waiting for its CPU, and the line goes unread. */
enum { PATIENCE_NS = 1500000, SPINS_PER_CHECK = 1024, FRESH_NS = 2000000 };
enum { LOOP_ALIGNMENT = 64 };

struct pair {
	alignas(TB_CACHE_LINE) atomic_uint turn;
	alignas(TB_CACHE_LINE) int64_t deadline_ns;
};

struct reader {
	struct pair *pair; /* NULL if it has no partner */
	unsigned side;
	int cpu;
	struct tb_state state;
};

/* A loop's speed depends on its alignment, which must not change from one build to the next. */
#define TIMED_LOOP __attribute__((noinline, aligned(LOOP_ALIGNMENT)))

static TIMED_LOOP void multiply_in_chain(void)
{
	uint64_t product = 3;
	for (int i = 0; i < STEPS / UNROLLED; i++) {
#pragma GCC unroll 4
		for (int k = 0; k < UNROLLED; k++) {
			product *= product;
			__asm__ volatile("" : "+r"(product));
		}
	}
}

static TIMED_LOOP void add_side_by_side(void)
{
	uint64_t sums[SUMS] = { 0 };
	for (uint64_t i = 0; i < STEPS / UNROLLED; i++) {
#pragma GCC unroll 32
		for (int k = 0; k < SUMS * UNROLLED; k++) {
			sums[k % SUMS] += i;
			__asm__ volatile("" : "+r"(sums[k % SUMS]));
		}
	}
}

static double ns_per_step(void (*loop)(void))
{
	double bursts[BURSTS];
	for (int i = 0; i < BURSTS; i++) {
		int64_t start = tb_now_ns();
		loop();
		bursts[i] = (double)(tb_now_ns() - start) / STEPS;
	}
	return tb_median(bursts, BURSTS);
}

/* Relaxed: the turn is all that the two share. */
static bool take_turn(struct pair *pair, unsigned turn)
{
	for (unsigned spins = 1; atomic_load_explicit(&pair->turn, memory_order_relaxed) != turn;
	     spins++) {
		if (spins % SPINS_PER_CHECK != 0)
			continue;
		if (tb_now_ns() > pair->deadline_ns)
			return false;
		/* The partner may be queued on this CPU, before it has moved to its own. */
		if (turn <= 2)
			sched_yield();
	}
	atomic_store_explicit(&pair->turn, turn + 1, memory_order_relaxed);
	return true;
}

/* The first burst only brings the two together. */
static double time_line(struct pair *pair, unsigned turn)
{
	double bursts[1 + BURSTS];
	for (int i = 0; i <= BURSTS; i++) {
		int64_t start = tb_now_ns();
		for (int trip = 0; trip < TRIPS; trip++, turn += 2)
			if (!take_turn(pair, turn))
				return NAN;
		bursts[i] = (double)(tb_now_ns() - start) / (2 * TRIPS);
	}
	return tb_median(bursts + 1, BURSTS);
}

static void read_cpu(void *argument)
{
	struct reader *reader = argument;
	hwloc_bitmap_t cpu = tb_cpuset_new();
	hwloc_bitmap_set(cpu, (unsigned)reader->cpu);
	bool is_bound = tb_os_bind(cpu);
	hwloc_bitmap_free(cpu);
	if (!is_bound)
		return;
	if (reader->pair)
		reader->state.of[TB_LINE_NS] = time_line(reader->pair, reader->side);
	reader->state.of[TB_CHAIN_NS] = ns_per_step(multiply_in_chain);
	reader->state.of[TB_WIDE_NS] = ns_per_step(add_side_by_side);
}

/* With threads of its own, so that the caller keeps its mask, and has one thread when it forks. */
static void read_together(struct reader *readers, unsigned count)
{
	struct pair pair = { .deadline_ns = tb_now_ns() + PATIENCE_NS };
	pthread_t threads[2];
	unsigned started = 0;
	for (; started < count; started++) {
		readers[started].pair = count == 2 ? &pair : NULL;
		readers[started].side = started;
		if (tb_thread_start(&threads[started], "tb-sensor", started, read_cpu,
				    &readers[started]) != 0)
			break;
	}
	while (started > 0)
		pthread_join(threads[--started], NULL);
}

struct tb_state tb_sensor_read(struct tb_sensor *sensor)
{
	struct reader readers[TB_MOST_SENSED_CPUS];
	for (size_t i = 0; i < sensor->count; i++) {
		readers[i].cpu = sensor->cpus[i];
		for (size_t kind = 0; kind < TB_READINGS; kind++)
			readers[i].state.of[kind] = NAN;
	}
	for (size_t i = 0; i < sensor->count; i += 2)
		read_together(readers + i, (unsigned)TB_MIN(sensor->count - i, 2));
	struct tb_state *state = &sensor->last;
	for (size_t kind = 0; kind < TB_READINGS; kind++) {
		double logs = 0;
		for (size_t i = 0; i < sensor->count; i++)
			logs += log(readers[i].state.of[kind]);
		state->of[kind] = exp(logs / (double)sensor->count);
	}
	for (size_t i = 0; i < sensor->count; i++)
		state->of[TB_SLOWEST_WIDE_NS] =
			fmax(state->of[TB_SLOWEST_WIDE_NS], readers[i].state.of[TB_WIDE_NS]);
	sensor->last_ns = tb_now_ns();
	return *state;
}

struct tb_state tb_sensor_recent(struct tb_sensor *sensor)
{
	return tb_now_ns() - sensor->last_ns < FRESH_NS ? sensor->last : tb_sensor_read(sensor);
}

struct tb_sensor tb_sensor_for(const struct tb_machine *machine)
{
	struct tb_sensor sensor = { 0 };
	/* Benchmarks that bind their threads take the CPUs in this order. */
	struct tb_cpu_order order =
		tb_order_cpus(&machine->topology, machine->budget.allowed, TB_PLACE_SPREAD);
	sensor.count = TB_MIN(order.count, (size_t)TB_MOST_SENSED_CPUS);
	if (sensor.count > 1)
		sensor.count -= sensor.count % 2;
	for (size_t i = 0; i < sensor.count; i++)
		sensor.cpus[i] = order.items[i]->id;
	free(order.items);
	return sensor;
}

struct tb_state tb_state_between(const struct tb_state *before, const struct tb_state *after)
{
	struct tb_state state;
	for (size_t kind = 0; kind < TB_READINGS; kind++) {
		/* fmin() and fmax() pass over one that is missing. */
		double mean = sqrt(fmin(before->of[kind], after->of[kind]) *
				   fmax(before->of[kind], after->of[kind]));
		/* Rounded, to keep reports short. */
		state.of[kind] = round(1e3 * mean) / 1e3;
	}
	return state;
}
