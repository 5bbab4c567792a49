#include "probe/shares.h"

#include <math.h>

#include "probe/cpu/placement.h"

/* A list of `cores` has neighbouring ones, each by its first allowed CPU. */

/*
 * Ranks wait for the slowest, so shares are equal where the cores divide. Where they do not, one
 * worker may have twice the cores of another, if that keeps each within a socket or a cache.
 */
static const double TOO_UNEVEN = 2.001, NOT_EQUAL = 1 + 1e-9;

enum boundary { NODE, CACHE };

static bool divides(const struct tb_cpu *a, const struct tb_cpu *b, enum boundary boundary)
{
	if (boundary == NODE)
		return a->node != b->node || a->package != b->package;
	return a->last_cache != b->last_cache;
}

/*
 * Finds the most even cut at such a boundary: *cut cores go to the first *left workers. False if
 * every cut is too uneven.
 */
static bool cut_at(struct tb_cpu_order cores, size_t workers, enum boundary boundary, size_t *cut,
		   size_t *left)
{
	double bound = cores.count % workers == 0 ? NOT_EQUAL : TOO_UNEVEN;
	double least_imbalance = bound;
	for (size_t at = 1; at < cores.count; at++) {
		size_t share = (size_t)lround((double)(workers * at) / (double)cores.count);
		share = TB_MIN(TB_MAX(share, 1), workers - 1);
		if (!divides(cores.items[at - 1], cores.items[at], boundary) || share > at ||
		    workers - share > cores.count - at)
			continue;
		double ratio =
			(double)(at * (workers - share)) / (double)((cores.count - at) * share);
		if (fmax(ratio, 1 / ratio) < least_imbalance) {
			least_imbalance = fmax(ratio, 1 / ratio);
			*cut = at;
			*left = share;
		}
	}
	return least_imbalance < bound;
}

/* Halves the workers until each has its cores. There are at least as many cores as workers. */
static void distribute(struct tb_cpu_order cores, struct tb_share **workers, size_t count)
{
	if (count < 2) {
		size_t taken = TB_MIN(cores.count, workers[0]->threads);
		workers[0]->cpus = tb_first_cpus(&cores, taken);
		workers[0]->threads = (unsigned)taken;
		return;
	}
	size_t left = count / 2;
	size_t cut = cores.count * left / count;
	if (!cut_at(cores, count, NODE, &cut, &left))
		cut_at(cores, count, CACHE, &cut, &left);
	distribute((struct tb_cpu_order){ cores.items, cut }, workers, left);
	distribute((struct tb_cpu_order){ cores.items + cut, cores.count - cut }, workers + left,
		   count - left);
}

static const char *cpus_near(const struct tb_gpus *gpus, size_t worker)
{
	return gpus->items[worker % gpus->count].nearby_cpus;
}

/* Gives cores to the workers whose GPU is near `list`. False if those are too few or are taken. */
static bool place_group(struct tb_cpu_order all, const struct tb_gpus *gpus, const char *list,
			hwloc_bitmap_t taken, struct tb_shares *shares)
{
	hwloc_bitmap_t near = tb_cpuset_parse(list);
	TB_VECTOR(struct tb_share *) group = { 0 };
	struct tb_cpu_order cores = { 0 };
	TB_EACH(share, shares)
		if (tb_equal(cpus_near(gpus, (size_t)(share - shares->items)), list))
			*TB_PUSH(&group) = share;
	TB_EACH(core, &all)
		if (near && hwloc_bitmap_isset(near, (unsigned)(*core)->id))
			*TB_PUSH(&cores) = *core;
	bool placed = group.count > 0 && cores.count >= group.count &&
		      !hwloc_bitmap_intersects(near, taken);
	if (placed) {
		distribute(cores, group.items, group.count);
		hwloc_bitmap_or(taken, taken, near);
	}
	free(cores.items);
	free(group.items);
	hwloc_bitmap_free(near);
	return placed;
}

static bool place_near_gpus(struct tb_cpu_order all, const struct tb_gpus *gpus,
			    struct tb_shares *shares)
{
	hwloc_bitmap_t taken = tb_cpuset_new();
	bool placed = gpus->count > 0;
	for (size_t i = 0; placed && i < shares->count; i++) {
		if (!shares->items[i].cpus)
			placed = place_group(all, gpus, cpus_near(gpus, i), taken, shares);
		shares->items[i].gpu = (int)(i % gpus->count);
	}
	hwloc_bitmap_free(taken);
	return placed;
}

/* Sets each worker's most threads. Without a cap, it may use all the cores that it gets. */
static void reset_shares(struct tb_shares *shares, const struct tb_budget *budget)
{
	unsigned count = (unsigned)shares->count;
	for (unsigned i = 0; i < count; i++) {
		unsigned even = TB_MAX(1, (budget->threads + count - 1 - i) / count);
		bool capped = budget->threads < budget->preferred_cores ||
			      count > budget->preferred_cores;
		hwloc_bitmap_free(shares->items[i].cpus);
		shares->items[i] =
			(struct tb_share){ .threads = capped ? even : budget->threads, .gpu = -1 };
	}
}

static void split_cores(const struct tb_machine *machine, struct tb_cpu_order cores,
			struct tb_shares *shares)
{
	if (place_near_gpus(cores, &machine->cuda.devices, shares))
		return;
	struct tb_share **workers = tb_alloc(shares->count, sizeof(*workers));
	reset_shares(shares, &machine->budget);
	for (size_t i = 0; i < shares->count; i++)
		workers[i] = &shares->items[i];
	distribute(cores, workers, shares->count);
	free(workers);
}

/* For more workers than cores: efficiency cores, then siblings, and then the same CPUs again. */
static void give_one_cpu_each(const struct tb_cpu_order *order, struct tb_shares *shares)
{
	for (size_t i = 0; i < shares->count && order->count > 0; i++) {
		struct tb_cpu_order one = { order->items + i % order->count, 1 };
		shares->items[i].threads = 1;
		shares->items[i].cpus = tb_first_cpus(&one, 1);
	}
}

static struct tb_shares split_budget(const struct tb_machine *machine, unsigned workers)
{
	const struct tb_budget *budget = &machine->budget;
	struct tb_cpu_order order =
		tb_order_cpus(&machine->topology, budget->allowed, TB_PLACE_BEST);
	struct tb_shares shares = { .items = tb_alloc(workers, sizeof(*shares.items)),
				    .count = workers,
				    .sharers = workers,
				    .room = TB_MIN(budget->allowed_cores, budget->max_threads),
				    .cap = budget->cap };
	size_t usable =
		TB_MAX(budget->preferred_cores, TB_MIN(budget->threads, budget->allowed_cores));
	reset_shares(&shares, budget);
	if (workers == 1)
		shares.items->cpus = tb_first_cpus(&order, budget->threads);
	else if (workers <= usable)
		split_cores(machine, (struct tb_cpu_order){ order.items, usable }, &shares);
	else
		give_one_cpu_each(&order, &shares);
	TB_EACH(share, &shares) {
		unsigned in_proportion =
			budget->max_threads * share->threads / TB_MAX(budget->threads, workers);
		share->max_threads =
			workers == 1 ? budget->max_threads : TB_MAX(share->threads, in_proportion);
	}
	free(order.items);
	return shares;
}

struct tb_shares tb_split_capped(const struct tb_machine *machine, double cap, unsigned workers)
{
	struct tb_machine capped = *machine;
	tb_budget_recap(&capped.budget, cap);
	return split_budget(&capped, workers);
}

struct tb_shares tb_split_share(const struct tb_machine *machine, const struct tb_share *share,
				unsigned workers)
{
	struct tb_machine part = *machine;
	struct tb_budget *budget = &part.budget;
	budget->allowed = share->cpus;
	budget->allowed_cores = tb_topology_cores_in(&machine->topology, share->cpus);
	budget->preferred_cores = budget->allowed_cores;
	budget->threads = share->threads;
	budget->max_threads = share->max_threads;
	return split_budget(&part, workers);
}

void tb_shares_free(struct tb_shares *shares)
{
	TB_EACH(share, shares)
		hwloc_bitmap_free(share->cpus);
	free(shares->items);
}

struct tb_worker_facts tb_share_facts(const struct tb_shares *shares, size_t worker)
{
	const struct tb_share *share = &shares->items[worker];
	return (struct tb_worker_facts){
		.worker = (double)worker,
		.threads = share->threads,
		.max_threads = share->max_threads,
		.cpus = tb_cpuset_text(share->cpus),
		.gpu = share->gpu < 0 ? NAN : (double)share->gpu,
	};
}
