#include "bench/support/gpu_monitor.h"

#include <math.h>

#include "os/clock.h"
#include "os/thread.h"
#include "stats/summary.h"

/* The pauses grow, so that a long case gets few readings and the shortest gets one. */
enum { FIRST_PAUSE_NS = 2000000, LONGEST_PAUSE_NS = 50000000, NAP_NS = 1000000 };

struct tb_gpu_monitor {
	const struct tb_device *device;
	pthread_t thread;
	bool has_thread;
	atomic_bool has_ended; /* joining the thread orders all else */
	TB_VECTOR(struct tb_gpu_state) states;
};

static void read_until_the_end(void *argument)
{
	struct tb_gpu_monitor *monitor = argument;
	int64_t pause_ns = FIRST_PAUSE_NS, next_ns = tb_now_ns() + pause_ns;
	while (!atomic_load_explicit(&monitor->has_ended, memory_order_relaxed)) {
		if (tb_now_ns() >= next_ns) {
			*TB_PUSH(&monitor->states) = tb_gpu_state_now(&monitor->device->sensors);
			pause_ns = TB_MIN(2 * pause_ns, LONGEST_PAUSE_NS);
			next_ns = tb_now_ns() + pause_ns;
		}
		tb_sleep_ns(NAP_NS);
	}
}

struct tb_gpu_monitor *tb_start_gpu_monitor(const struct tb_device *device)
{
	if (!device || !device->sensors.card)
		return NULL;
	struct tb_gpu_monitor *monitor = tb_alloc(1, sizeof(*monitor));
	monitor->device = device;
	monitor->has_thread = tb_thread_start(&monitor->thread, "tb-sensors", 0, read_until_the_end,
					      monitor) == 0;
	return monitor;
}

/* The upper of two middle values, so that a flag stays 0 or 1. */
static double usual(const struct tb_gpu_monitor *monitor, size_t offset)
{
	struct tb_numbers values = { 0 };
	TB_EACH(state, &monitor->states) {
		double value = *(const double *)((const char *)state + offset);
		if (!isnan(value))
			*TB_PUSH(&values) = value;
	}
	double most = tb_quantile(values.items, values.count, 1);
	if (values.count % 2 == 0)
		*TB_PUSH(&values) = most;
	double median = tb_median(values.items, values.count);
	free(values.items);
	return median;
}

#define USUAL(monitor, member) usual(monitor, offsetof(struct tb_gpu_state, member))

static void set_counters(const struct tb_gpu_monitor *monitor, struct tb_trial *trial)
{
	const struct tb_device *device = monitor->device;
	double others = tb_gpu_processes(&device->sensors) - device->own_processes;
	double clock_mhz = USUAL(monitor, clock_mhz);
	tb_trial_counter(trial, TB_GPU_CLOCK_MHZ, clock_mhz);
	tb_trial_counter(trial, TB_GPU_CLOCK_SHARE,
			 clock_mhz / tb_gpu_setup_of(&device->sensors).top_clock_mhz);
	tb_trial_counter(trial, TB_GPU_WATTS, USUAL(monitor, watts));
	tb_trial_counter(trial, TB_GPU_CAPPED, USUAL(monitor, is_capped));
	tb_trial_counter(trial, TB_GPU_SLOWED, USUAL(monitor, is_slowed));
	tb_trial_counter(trial, TB_LINK_WIDTH, USUAL(monitor, link_width));
	tb_trial_counter(trial, TB_LINK_GENERATION, USUAL(monitor, link_generation));
	tb_trial_counter(trial, TB_OTHER_GPU_PROCESSES, others < 0 ? 0 : others);
	TB_EACH(state, &monitor->states)
		if (state->slowed_by && state->is_slowed == USUAL(monitor, is_slowed)) {
			tb_trial_detail(trial, TB_GPU_SLOWED_BY, state->slowed_by);
			break;
		}
}

void tb_end_gpu_monitor(struct tb_gpu_monitor *monitor, struct tb_trial *trial)
{
	if (!monitor)
		return;
	atomic_store_explicit(&monitor->has_ended, true, memory_order_relaxed);
	if (monitor->has_thread)
		pthread_join(monitor->thread, NULL);
	if (monitor->states.count == 0)
		*TB_PUSH(&monitor->states) = tb_gpu_state_now(&monitor->device->sensors);
	set_counters(monitor, trial);
	free(monitor->states.items);
	free(monitor);
}
