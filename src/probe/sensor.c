#include "probe/sensor.h"

#include <math.h>
#include <signal.h>
#include <stdalign.h>

#include "os/clock.h"
#include "os/os.h"
#include "os/thread.h"
#include "probe/cpu/placement.h"
#include "probe/sensor_loops.h"
#include "process/usage.h"

enum { MOST_CPUS = 8, TRIPS = 12, STACK_BYTES = 512 << 10 };
/* A reader that takes longer than this is waiting for its CPU, and the reading is given up. */
enum { PATIENCE_NS = 1500000, SPINS_PER_CHECK = 1024 };
/* Under a limit on threads that leaves fewer than this, the case may need them all. */
enum { SPARE_THREADS = 64, SPARE_THREADS_PER_CPU = 8 };

enum phase { STARTED, BEFORE, AFTER, ENDED };

/* What the readers share during one reading. */
struct meeting {
	alignas(TB_CACHE_LINE) atomic_uint arrived, finished;
	alignas(TB_CACHE_LINE) int64_t deadline_ns;
	struct {
		alignas(TB_CACHE_LINE) atomic_uint turn;
	} lines[MOST_CPUS / 2];
	struct {
		alignas(TB_CACHE_LINE) double line_ns, loop_ns[TB_LOOPS];
	} seats[MOST_CPUS];
};

struct reader {
	alignas(TB_CACHE_LINE) struct tb_latch ready, go;
	_Atomic enum phase phase;
	struct tb_sensor *sensor;
	pthread_t thread;
	hwloc_bitmap_t cpu;
	bool is_bound;
};

struct tb_sensor {
	struct meeting meetings[2];
	struct reader readers[MOST_CPUS];
	unsigned count;
	bool works;
	struct tb_state before, after;
};

/* Acquire: of `finished`, it receives the seats' figures. False if the time is up. */
static bool await(const struct meeting *meeting, const atomic_uint *word, unsigned least)
{
	for (unsigned spins = 1; atomic_load_explicit(word, memory_order_acquire) < least; spins++)
		if (spins % SPINS_PER_CHECK == 0 && tb_now_ns() > meeting->deadline_ns)
			return false;
	return true;
}

static double time_line(const struct meeting *meeting, atomic_uint *line, unsigned turn)
{
	double bursts[TB_BURSTS];
	for (int i = 0; i < TB_BURSTS; i++) {
		int64_t start = tb_now_ns();
		for (int trip = 0; trip < TRIPS; trip++, turn += 2) {
			if (!await(meeting, line, turn))
				return NAN;
			atomic_store_explicit(line, turn + 1, memory_order_relaxed);
		}
		bursts[i] = (double)(tb_now_ns() - start) / (2 * TRIPS);
	}
	return tb_median_burst(bursts);
}

/* The halves of the list are paired, since neighbours in it can share a core. */
static void take_seat(struct meeting *meeting, unsigned seat, unsigned seats)
{
	unsigned pairs = seats / 2;
	atomic_fetch_add_explicit(&meeting->arrived, 1, memory_order_relaxed);
	if (!await(meeting, &meeting->arrived, seats))
		return;
	meeting->seats[seat].line_ns =
		seat < 2 * pairs
			? time_line(meeting, &meeting->lines[seat % pairs].turn, seat / pairs)
			: NAN;
	for (enum tb_loop loop = 0; loop < TB_LOOPS; loop++)
		meeting->seats[seat].loop_ns[loop] = tb_time_loop(loop);
	atomic_fetch_add_explicit(&meeting->finished, 1, memory_order_release);
	await(meeting, &meeting->finished, seats);
}

/* It never calls malloc(), which would reserve an arena of address space for this thread. */
static void *serve(void *argument)
{
	struct reader *self = argument;
	struct tb_sensor *sensor = self->sensor;
	tb_os_name_thread(TB_UNCOUNTED_THREAD);
	self->is_bound = tb_os_bind(self->cpu);
	tb_os_prefer_short_slices();
	tb_latch_signal(&self->ready);
	for (enum phase done = STARTED;;) {
		tb_latch_wait(&self->go);
		enum phase phase = atomic_load(&self->phase);
		if (phase == ENDED)
			return NULL;
		/* One that wakes late can find the next reading's phase under both signals. */
		if (phase != done)
			take_seat(&sensor->meetings[phase - BEFORE],
				  (unsigned)(self - sensor->readers), sensor->count);
		done = phase;
	}
}

static void call(struct reader *reader, enum phase phase)
{
	atomic_store(&reader->phase, phase);
	tb_latch_signal(&reader->go);
}

struct tb_sensor *tb_sensor_start(const struct tb_numbers *cpus)
{
	struct tb_sensor *sensor = tb_alloc_aligned(1, sizeof(*sensor));
	pthread_attr_t small;
	sigset_t all, usual;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_BYTES);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	while (sensor->count < TB_MIN(cpus->count, (size_t)MOST_CPUS)) {
		struct reader *reader = &sensor->readers[sensor->count];
		reader->sensor = sensor;
		reader->cpu = tb_cpuset_new();
		hwloc_bitmap_set(reader->cpu, (unsigned)cpus->items[sensor->count]);
		if (pthread_create(&reader->thread, &small, serve, reader) != 0)
			break;
		sensor->count++;
	}
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	pthread_attr_destroy(&small);
	sensor->before = sensor->after = tb_unknown_state();
	sensor->works = sensor->count > 0 && sensor->count == cpus->count;
	for (unsigned i = 0; i < sensor->count; i++) {
		tb_latch_wait(&sensor->readers[i].ready);
		sensor->works &= sensor->readers[i].is_bound;
	}
	return sensor;
}

static double mean_of_loop(const struct meeting *meeting, unsigned seats, enum tb_loop loop)
{
	double logs = 0;
	for (unsigned seat = 0; seat < seats; seat++)
		logs += log(meeting->seats[seat].loop_ns[loop]);
	return exp(logs / seats);
}

static struct tb_state sum_up(const struct meeting *meeting, unsigned seats, unsigned own)
{
	struct tb_state state = { 0 };
	double line_logs = 0;
	unsigned paired = seats - seats % 2;
	for (unsigned seat = 0; seat < seats; seat++) {
		line_logs += seat < paired ? log(meeting->seats[seat].line_ns) : 0;
		state.of[TB_SLOWEST_ATOMIC_NS] = fmax(state.of[TB_SLOWEST_ATOMIC_NS],
						      meeting->seats[seat].loop_ns[TB_ATOMIC_LOOP]);
	}
	state.of[TB_LINE_NS] = paired ? exp(line_logs / paired) : NAN;
	state.of[TB_CHAIN_NS] = mean_of_loop(meeting, seats, TB_CHAIN_LOOP);
	state.of[TB_WIDE_NS] = mean_of_loop(meeting, seats, TB_WIDE_LOOP);
	state.of[TB_ATOMIC_NS] = mean_of_loop(meeting, seats, TB_ATOMIC_LOOP);
	state.of[TB_OWN_ATOMIC_NS] =
		own < seats ? meeting->seats[own].loop_ns[TB_ATOMIC_LOOP] : NAN;
	state.of[TB_OWN_CALL_NS] = own < seats ? meeting->seats[own].loop_ns[TB_CALL_LOOP] : NAN;
	return state;
}

/* The caller reads its own CPU. If it slept, it could wake on another, beside a spinning thread. */
static struct tb_state read_all(struct tb_sensor *sensor, enum phase phase)
{
	struct meeting *meeting = &sensor->meetings[phase - BEFORE];
	unsigned own = sensor->count;
	int cpu = tb_os_current_cpu();
	if (!sensor->works)
		return tb_unknown_state();
	meeting->deadline_ns = tb_now_ns() + PATIENCE_NS;
	for (unsigned seat = 0; seat < sensor->count; seat++) {
		if (hwloc_bitmap_first(sensor->readers[seat].cpu) == cpu)
			own = seat;
		else
			call(&sensor->readers[seat], phase);
	}
	if (own < sensor->count)
		take_seat(meeting, own, sensor->count);
	if (!await(meeting, &meeting->finished, sensor->count))
		return tb_unknown_state();
	return sum_up(meeting, sensor->count, own);
}

void tb_sensor_read_before(struct tb_sensor *sensor)
{
	sensor->before = read_all(sensor, BEFORE);
}

void tb_sensor_read_after(struct tb_sensor *sensor)
{
	sensor->after = read_all(sensor, AFTER);
}

static struct tb_state state_between(const struct tb_state *before, const struct tb_state *after)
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

struct tb_state tb_sensor_end(struct tb_sensor *sensor)
{
	struct tb_state state = state_between(&sensor->before, &sensor->after);
	for (unsigned i = 0; i < sensor->count; i++)
		call(&sensor->readers[i], ENDED);
	for (unsigned i = 0; i < sensor->count; i++)
		pthread_join(sensor->readers[i].thread, NULL);
	for (unsigned i = 0; i < MOST_CPUS; i++)
		hwloc_bitmap_free(sensor->readers[i].cpu);
	free(sensor);
	return state;
}

struct tb_numbers tb_cpus_to_read(const struct tb_machine *machine)
{
	struct tb_numbers cpus = { 0 };
	if (machine->topology.is_macos ||
	    machine->limits.task_room.value <
		    SPARE_THREADS + SPARE_THREADS_PER_CPU * (double)machine->budget.max_threads)
		return cpus;
	/* Benchmarks that bind their threads take the CPUs in this order, a core's first one first.
	 */
	struct tb_cpu_order order =
		tb_order_cpus(&machine->topology, machine->budget.allowed, TB_PLACE_SPREAD);
	for (size_t core = 0; core < TB_MIN(order.count, machine->budget.allowed_cores); core++)
		TB_EACH(cpu, &order)
			if ((*cpu)->core == order.items[core]->core && cpus.count < MOST_CPUS)
				*TB_PUSH(&cpus) = (*cpu)->id;
	free(order.items);
	return cpus;
}
