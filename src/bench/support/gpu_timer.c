#include "bench/support/gpu_timer.h"

#include <math.h>

/* Aims a little beyond the time, so that one go is usually enough. */
static const double HEADROOM = 1.05;
/* The marks resolve no less. */
static const double SHORTEST_NS = 500;

/* Makes all streams wait for the first, or the first for all. */
static bool link_streams(const struct tb_gpu_timer *timer, bool fork, struct tb_error *err)
{
	return tb_link_streams(timer->device, timer->streams.items, timer->streams.count, fork,
			       timer->link, err);
}

static bool time_units(struct tb_gpu_timer *timer, uint64_t count, double *ns,
		       struct tb_trial *trial, struct tb_error *err)
{
	struct tb_device *device = timer->device;
	void *first = timer->streams.items[0];
	if (!device->ops->set_mark(device, timer->start, first, err) ||
	    !link_streams(timer, true, err) || !timer->submit(timer->context, count, err) ||
	    !link_streams(timer, false, err) ||
	    !device->ops->set_mark(device, timer->end, first, err))
		return false;
	tb_count_gpu_state(device, trial);
	return device->ops->finish(device, err) &&
	       device->ops->time_between(device, timer->start, timer->end, ns, err);
}

bool tb_gpu_timer_measure(struct tb_gpu_timer *timer, double ns, struct tb_trial *trial,
			  struct tb_error *err)
{
	double spent_ns = 0;
	double units = 0;
	do {
		double count = 1;
		double took_ns = 0;
		if (timer->ns_each > 0)
			count = fmax(1, ceil(HEADROOM * (ns - spent_ns) / timer->ns_each));
		if (!time_units(timer, (uint64_t)count, &took_ns, trial, err))
			return false;
		spent_ns += fmax(took_ns, SHORTEST_NS);
		units += count;
		timer->ns_each = spent_ns / units;
	} while (spent_ns < ns);
	return true;
}

bool tb_gpu_timer_warm_up(struct tb_gpu_timer *timer, double ns, struct tb_trial *trial,
			  struct tb_error *err)
{
	struct tb_device *device = timer->device;
	return device->ops->create_mark(device, &timer->start, err) &&
	       device->ops->create_mark(device, &timer->end, err) &&
	       device->ops->create_event(device, &timer->link, err) &&
	       timer->submit(timer->context, 1, err) && device->ops->finish(device, err) &&
	       tb_gpu_timer_measure(timer, ns, trial, err);
}

void tb_gpu_timer_free(struct tb_gpu_timer *timer)
{
	void *events[] = { timer->start, timer->end, timer->link };
	for (size_t i = 0; i < TB_COUNT(events); i++)
		if (events[i])
			timer->device->ops->destroy_event(timer->device, events[i]);
	free(timer->streams.items);
}
