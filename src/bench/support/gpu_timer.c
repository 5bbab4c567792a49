#include "bench/support/gpu_timer.h"

#include <math.h>

#include "os/clock.h"

/* Aims a little beyond the time, so that one go is usually enough. */
static const double HEADROOM = 1.05;
/* The marks resolve no less. */
static const double SHORTEST_NS = 500;

/* The host launches for this long behind a held stream. More would fill CUDA's queue. */
static const double HELD_LAUNCHES_NS = 1e6, HOLD_NS = 2e6;
/* The GPU may run dry if launching takes this share of the work's time. */
static const double LAUNCH_BOUND_SHARE = 0.5;

/* Makes all streams wait for the first, or the first for all. */
static bool link_streams(const struct tb_gpu_timer *timer, bool fork, struct tb_error *err)
{
	return tb_link_streams(timer->device, timer->streams.items, timer->streams.count, fork,
			       timer->link, err);
}

static bool time_units(struct tb_gpu_timer *timer, uint64_t count, bool is_held, double *ns,
		       struct tb_error *err)
{
	struct tb_device *device = timer->device;
	void *first = timer->streams.items[0];
	if ((is_held && !device->ops->hold(device, first, (uint64_t)HOLD_NS, err)) ||
	    !device->ops->set_mark(device, timer->start, first, err) ||
	    !link_streams(timer, true, err))
		return false;
	int64_t began_ns = tb_now_ns();
	if (!timer->submit(timer->context, count, err))
		return false;
	double launch_ns = (double)(tb_now_ns() - began_ns) / (double)count;
	timer->launch_ns = timer->launch_ns > 0 ? fmin(timer->launch_ns, launch_ns) : launch_ns;
	return link_streams(timer, false, err) &&
	       device->ops->set_mark(device, timer->end, first, err) &&
	       device->ops->finish(device, err) &&
	       device->ops->time_between(device, timer->start, timer->end, ns, err);
}

static bool work_for(struct tb_gpu_timer *timer, double ns, struct tb_error *err)
{
	double spent_ns = 0, held_ns = 0, units = 0;
	bool is_held = timer->ns_each > 0 && timer->launch_ns <= HELD_LAUNCHES_NS &&
		       timer->launch_ns >= LAUNCH_BOUND_SHARE * timer->ns_each;
	do {
		double count = 1;
		double took_ns = 0;
		if (is_held)
			count = fmax(1,
				     floor(HELD_LAUNCHES_NS / fmax(timer->launch_ns, SHORTEST_NS)));
		else if (timer->ns_each > 0)
			count = fmax(1, ceil(HEADROOM * (ns - spent_ns) / timer->ns_each));
		if (!time_units(timer, (uint64_t)count, is_held, &took_ns, err))
			return false;
		spent_ns += fmax(took_ns, SHORTEST_NS);
		held_ns += is_held ? HOLD_NS : 0;
		units += count;
		timer->ns_each = spent_ns / units;
	} while (spent_ns + held_ns < ns);
	return true;
}

bool tb_gpu_timer_measure(struct tb_gpu_timer *timer, double ns, struct tb_trial *trial,
			  struct tb_error *err)
{
	struct tb_gpu_monitor *monitor = tb_start_gpu_monitor(timer->device);
	bool has_worked = work_for(timer, ns, err);
	tb_end_gpu_monitor(monitor, trial);
	return has_worked;
}

bool tb_gpu_timer_warm_up(struct tb_gpu_timer *timer, double ns, struct tb_error *err)
{
	struct tb_device *device = timer->device;
	return device->ops->create_mark(device, &timer->start, err) &&
	       device->ops->create_mark(device, &timer->end, err) &&
	       device->ops->create_event(device, &timer->link, err) &&
	       timer->submit(timer->context, 1, err) && device->ops->finish(device, err) &&
	       work_for(timer, ns, err);
}

void tb_gpu_timer_free(struct tb_gpu_timer *timer)
{
	void *events[] = { timer->start, timer->end, timer->link };
	for (size_t i = 0; i < TB_COUNT(events); i++)
		if (events[i])
			timer->device->ops->destroy_event(timer->device, events[i]);
	free(timer->streams.items);
}
