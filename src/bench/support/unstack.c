#include "bench/support/unstack.h"

#include <math.h>

#include "os/os.h"
#include "process/usage.h"

/* To the next CPU of its mask that is not `busy`, and adds that. */
static void move_to_free_cpu(const struct tb_thread_usage *thread, hwloc_bitmap_t busy)
{
	hwloc_bitmap_t mask = tb_os_affinity(thread->id);
	if (!mask)
		return;
	hwloc_bitmap_t free_cpus = tb_cpuset_new();
	hwloc_bitmap_andnot(free_cpus, mask, busy);
	int cpu = hwloc_bitmap_next(free_cpus, (int)thread->cpu);
	if (cpu < 0)
		cpu = hwloc_bitmap_first(free_cpus);
	if (cpu >= 0) {
		hwloc_bitmap_only(free_cpus, (unsigned)cpu);
		tb_os_bind_thread(thread->id, free_cpus);
		tb_os_bind_thread(thread->id, mask);
		hwloc_bitmap_set(busy, (unsigned)cpu);
	}
	hwloc_bitmap_free(free_cpus);
	hwloc_bitmap_free(mask);
}

static bool is_on_cpu(const struct tb_thread_usage *thread)
{
	return thread->runnable && !isnan(thread->cpu);
}

void tb_unstack_threads(bool caller_will_sleep)
{
	struct tb_usage usage = tb_usage_now();
	hwloc_bitmap_t busy = tb_cpuset_new(), kept = tb_cpuset_new();
	if (caller_will_sleep && usage.threads.count > 0)
		usage.threads.items[0].runnable = false;
	TB_EACH(thread, &usage.threads)
		if (is_on_cpu(thread))
			hwloc_bitmap_set(busy, (unsigned)thread->cpu);
	TB_EACH(thread, &usage.threads) {
		if (!is_on_cpu(thread))
			continue;
		if (hwloc_bitmap_isset(kept, (unsigned)thread->cpu))
			move_to_free_cpu(thread, busy);
		hwloc_bitmap_set(kept, (unsigned)thread->cpu);
	}
	hwloc_bitmap_free(kept);
	hwloc_bitmap_free(busy);
	tb_usage_free(&usage);
}
