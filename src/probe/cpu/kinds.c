#include "probe/cpu/kinds.h"

#include <math.h>

#include "stats/summary.h"

/* Favoured cores clock about 4% higher, and are not a kind of their own. */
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

/* A stated type counts only against another: a chip of Atom cores alone is uniform. */
static bool by_stated_type(struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	bool any_performance = false;
	for (size_t i = 0; i < topology->cpus.count; i++) {
		if (!signals->cpus[i].typed)
			return false;
		any_performance |= signals->cpus[i].type == TB_PERFORMANCE;
	}
	for (size_t i = 0; any_performance && i < topology->cpus.count; i++)
		topology->cpus.items[i].kind = signals->cpus[i].type;
	topology->kind_signal = tb_strdup(signals->type_source);
	return true;
}

/* The first ranking that every CPU has and that varies, or -1. */
static int usable_ranking(const struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	for (int ranking = 0; ranking < TB_KIND_RANKINGS; ranking++) {
		bool complete = true, varies = false;
		for (size_t i = 0; i < topology->cpus.count; i++) {
			complete &= signals->cpus[i].ranks[ranking] > 0;
			varies |=
				signals->cpus[i].ranks[ranking] != signals->cpus[0].ranks[ranking];
		}
		if (complete && varies)
			return ranking;
	}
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
	size_t count = topology->cpus.count, little = 0;
	bool varies = false;
	for (size_t i = 0; i < count; i++) {
		if (!signals->cpus[i].arm_design)
			return false;
		varies |= signals->cpus[i].arm_design != signals->cpus[0].arm_design;
		little += is_little(signals->cpus[i].arm_design);
	}
	if (varies && (little == 0 || little == count))
		return by_slowest_design(topology, signals);
	for (size_t i = 0; varies && i < count; i++)
		if (is_little(signals->cpus[i].arm_design))
			topology->cpus.items[i].kind = TB_EFFICIENCY;
	topology->kind_signal = tb_strdup("Arm part numbers");
	return true;
}

/* Arm's tiers are little, big and prime, so its lowest gap counts; x86's are P, E and LP-E. */
static double slowest_performance_rank(const double *ranks, size_t count, bool arm)
{
	double *sorted = tb_sorted_copy(ranks, count), cut = 0;
	for (size_t i = 1; i < count; i++)
		if (sorted[i - 1] < TIER_GAP * sorted[i] && !(arm && cut > 0))
			cut = sorted[i];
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
		has_l3 |= cpu->kind == TB_PERFORMANCE && cpu->cache_depth >= 3;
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
