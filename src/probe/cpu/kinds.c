#include "probe/cpu/kinds.h"

#include <math.h>

#include "stats/summary.h"

/*
 * A core is of a slower kind if its rank is below this share of the next rank up. Favoured cores
 * clock only about 4% above their neighbours, so they do not become a kind of their own.
 */
static const double TIER_GAP = 0.85;

/* Arm's Cortex-A5, A7, A53, A35, A55, A510, A520 and its successor; Qualcomm's Kryo Silver. */
static const uint32_t little_designs[] = { 0x41C05, 0x41C07, 0x41D03, 0x41D04, 0x41D05, 0x41D46,
					   0x41D80, 0x41D88, 0x51801, 0x51803, 0x51805 };

static bool is_little(uint32_t design)
{
	for (size_t i = 0; i < TB_COUNT(little_designs); i++)
		if (little_designs[i] == design)
			return true;
	return false;
}

/*
 * Each by_...() function sets the kinds from one signal, or returns false if the machine lacks it.
 *
 * Stated types count only if some core is a performance core. On a chip of Atom cores alone, all
 * the cores are the fastest that there are.
 */
static bool by_stated_type(struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	bool any_performance = false;
	for (size_t i = 0; i < topology->cpus.count; i++) {
		if (!signals->cpus[i].typed)
			return false;
		if (signals->cpus[i].type == TB_PERFORMANCE)
			any_performance = true;
	}
	if (any_performance)
		for (size_t i = 0; i < topology->cpus.count; i++)
			topology->cpus.items[i].kind = signals->cpus[i].type;
	topology->kind_signal = tb_strdup(signals->type_source);
	return true;
}

/* Whether every CPU has a rank in this ranking, and the ranks are not all the same. */
static bool is_usable(const struct tb_topology *topology, const struct tb_kind_signals *signals,
		      int ranking)
{
	bool varies = false;
	for (size_t i = 0; i < topology->cpus.count; i++) {
		double rank = signals->cpus[i].ranks[ranking];
		if (isnan(rank) || rank <= 0)
			return false;
		if (rank != signals->cpus[0].ranks[ranking])
			varies = true;
	}
	return varies;
}

/* The most trusted ranking that is usable, or -1. */
static int usable_ranking(const struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	for (int ranking = 0; ranking < TB_KIND_RANKINGS; ranking++)
		if (is_usable(topology, signals, ranking))
			return ranking;
	return -1;
}

static bool by_slowest_design(struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	int ranking = usable_ranking(topology, signals);
	if (ranking < 0)
		return false;
	const struct tb_cpu_signals *slowest = signals->cpus;
	for (size_t i = 0; i < topology->cpus.count; i++)
		if (signals->cpus[i].ranks[ranking] < slowest->ranks[ranking])
			slowest = &signals->cpus[i];
	for (size_t i = 0; i < topology->cpus.count; i++)
		if (signals->cpus[i].arm_design == slowest->arm_design)
			topology->cpus.items[i].kind = TB_EFFICIENCY;
	topology->kind_signal =
		tb_format("Arm part numbers, ranked by %s", signals->rank_sources[ranking]);
	return true;
}

static bool by_arm_design(struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	size_t count = topology->cpus.count;
	size_t little = 0;
	bool varies = false;
	for (size_t i = 0; i < count; i++) {
		if (!signals->cpus[i].arm_design)
			return false;
		if (signals->cpus[i].arm_design != signals->cpus[0].arm_design)
			varies = true;
		if (is_little(signals->cpus[i].arm_design))
			little++;
	}
	if (varies && (little == 0 || little == count))
		return by_slowest_design(topology, signals);
	for (size_t i = 0; i < count; i++)
		if (varies && is_little(signals->cpus[i].arm_design))
			topology->cpus.items[i].kind = TB_EFFICIENCY;
	topology->kind_signal = tb_strdup("Arm part numbers");
	return true;
}

/*
 * The rank just above the gap that divides the kinds, or 0 if there is no gap. Arm's tiers are
 * little, big and prime, so its lowest gap divides them. On x86 the tiers are low-power, efficiency
 * and performance, so the highest gap does.
 */
static double slowest_performance_rank(const double *ranks, size_t count, bool arm)
{
	double *sorted = tb_sorted_copy(ranks, count);
	double cut = 0;
	for (size_t i = 1; i < count; i++) {
		if (sorted[i - 1] >= TIER_GAP * sorted[i])
			continue;
		cut = sorted[i];
		if (arm)
			break;
	}
	free(sorted);
	return cut;
}

static bool by_gap(struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	int ranking = usable_ranking(topology, signals);
	if (ranking < 0)
		return false;
	size_t count = topology->cpus.count;
	bool arm = tb_after(topology->architecture, "arm") ||
		   tb_after(topology->architecture, "aarch64");
	double *ranks = tb_alloc(count, sizeof(*ranks));
	/* A core counts as its fastest thread, so that siblings never differ in kind. */
	double *core_ranks = tb_alloc(count, sizeof(*core_ranks));
	for (size_t i = 0; i < count; i++) {
		double *core_rank = &core_ranks[topology->cpus.items[i].core];
		*core_rank = fmax(*core_rank, signals->cpus[i].ranks[ranking]);
	}
	for (size_t i = 0; i < count; i++)
		ranks[i] = core_ranks[topology->cpus.items[i].core];
	double cut = slowest_performance_rank(ranks, count, arm);
	for (size_t i = 0; i < count; i++)
		if (ranks[i] < cut)
			topology->cpus.items[i].kind = TB_EFFICIENCY;
	topology->kind_signal = tb_format("%s large gap in %s", cut > 0 ? "a" : "no",
					  signals->rank_sources[ranking]);
	free(core_ranks);
	free(ranks);
	return true;
}

/* Intel's LP-E cores sit outside the L3 cache that the others share. */
static void mark_low_power(struct tb_topology *topology)
{
	bool has_l3 = false;
	TB_EACH(cpu, &topology->cpus)
		if (cpu->kind == TB_PERFORMANCE && cpu->cache_depth >= 3)
			has_l3 = true;
	TB_EACH(cpu, &topology->cpus)
		if (has_l3 && cpu->kind == TB_EFFICIENCY && cpu->cache_depth == 2)
			cpu->kind = TB_LOW_POWER;
}

void tb_classify_cores(struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	if (!by_stated_type(topology, signals) && !by_arm_design(topology, signals) &&
	    !by_gap(topology, signals))
		topology->kind_signal = tb_strdup("no signal that differs between cores");
	mark_low_power(topology);
}
