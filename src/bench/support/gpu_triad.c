#include "bench/support/gpu_triad.h"

enum {
	WARM_UP_NS = 20000000,
	TIMED_NS = 50000000,
	COPIED_AT_ONCE = 1 << 18, /* elements */
	/* Element i is its array's slope times i + 1, so a wrong address gives a wrong sum. */
	B_SLOPE = 1,
	C_SLOPE = 2,
	SUM_SLOPE = B_SLOPE + 3 * C_SLOPE,
};

static size_t part_from(const struct tb_gpu_triad *triad, size_t start)
{
	return TB_MIN(triad->count - start, (size_t)COPIED_AT_ONCE);
}

static bool fill(const struct tb_gpu_triad *triad, double *array, double slope,
		 struct tb_error *err)
{
	struct tb_device *device = triad->used.device;
	double *buffer = tb_alloc(COPIED_AT_ONCE, sizeof(*buffer));
	bool filled = true;
	for (size_t start = 0; filled && start < triad->count; start += COPIED_AT_ONCE) {
		size_t count = part_from(triad, start);
		for (size_t i = 0; i < count; i++)
			buffer[i] = slope * (double)(start + i + 1);
		filled = device->ops->transfer(device, TB_TO_DEVICE, array + start, buffer,
					       count * sizeof(*buffer), err);
	}
	free(buffer);
	return filled;
}

/* The threads share the legacy stream, each with its part of the arrays. */
static bool submit_part(void *context, unsigned member, struct tb_error *err)
{
	const struct tb_gpu_triad *triad = context;
	struct tb_device *device = triad->used.device;
	size_t start = tb_start_of_part(triad->count, triad->threads, member);
	size_t count = tb_start_of_part(triad->count, triad->threads, member + 1) - start;
	if (!device->ops->attach(device, err))
		return false;
	for (uint64_t pass = 0; count > 0 && pass < triad->passes; pass++)
		if (!device->ops->triad(device, NULL, triad->a + start, triad->b + start,
					triad->c + start, count, err))
			return false;
	return true;
}

/*
 * Several threads make one pass at a time. Otherwise one could queue all passes over its part,
 * which the cache would then hold.
 */
static bool submit(void *context, uint64_t passes, struct tb_error *err)
{
	struct tb_gpu_triad *triad = context;
	triad->passes = triad->threads == 1 ? passes : 1;
	for (uint64_t done = 0; done < passes; done += triad->passes)
		if (!tb_thread_set_run(triad->thread_set, submit_part, triad, err))
			return false;
	return true;
}

bool tb_gpu_triad_start(struct tb_gpu_triad *triad, struct tb_trial *trial, struct tb_error *err)
{
	double **arrays[] = { &triad->a, &triad->b, &triad->c };
	size_t bytes = triad->count * sizeof(double);
	size_t count = TB_COUNT(arrays);
	if (!tb_gpu_has_room(triad->used.device, trial, (double)(count * bytes), TB_BYTES_AXIS,
			     err))
		return false;
	for (size_t i = 0; i < count; i++)
		if (!tb_use_memory(&triad->used, TB_DEVICE_MEMORY, bytes, 0, arrays[i], err))
			return false;
	triad->threads = tb_trial_threads(trial);
	triad->timer = (struct tb_gpu_timer){ triad->used.device, .submit = submit, triad };
	*TB_PUSH(&triad->timer.streams) = NULL;
	triad->thread_set = tb_thread_set_start(triad->threads, "tb-submit", err);
	return triad->thread_set && fill(triad, triad->b, B_SLOPE, err) &&
	       fill(triad, triad->c, C_SLOPE, err) &&
	       tb_gpu_timer_warm_up(&triad->timer, WARM_UP_NS, err);
}

bool tb_gpu_triad_run(struct tb_gpu_triad *triad, struct tb_trial *trial, struct tb_error *err)
{
	return tb_gpu_timer_measure(&triad->timer, TIMED_NS, trial, err);
}

static bool check_part(const struct tb_gpu_triad *triad, size_t start, double *buffer,
		       struct tb_error *err)
{
	struct tb_device *device = triad->used.device;
	size_t count = part_from(triad, start);
	if (!device->ops->transfer(device, TB_TO_HOST, buffer, triad->a + start,
				   count * sizeof(*buffer), err))
		return false;
	for (size_t i = 0; i < count; i++)
		if (buffer[i] != SUM_SLOPE * (double)(start + i + 1))
			return tb_fail(err, "wrong sum at element %zu", start + i);
	return true;
}

bool tb_gpu_triad_check(const struct tb_gpu_triad *triad, struct tb_error *err)
{
	double *buffer = tb_alloc(COPIED_AT_ONCE, sizeof(*buffer));
	bool right = true;
	for (size_t start = 0; right && start < triad->count; start += COPIED_AT_ONCE)
		right = check_part(triad, start, buffer, err);
	free(buffer);
	return right;
}

void tb_gpu_triad_end(struct tb_gpu_triad *triad)
{
	tb_thread_set_end(triad->thread_set);
	tb_gpu_timer_free(&triad->timer);
	tb_end_device(&triad->used);
}
