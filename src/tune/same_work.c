#include "tune/same_work.h"

#include <math.h>

#include "probe/runtimes/runtimes.h"

/* A program that keeps no more CPUs busy has no threads that spin or slow each other down. */
static const double SERIAL_CPUS = 1.1;
/* By how much a count of threads can cut the CPU time of the same work: then, and for each CPU. */
static const double MOST_SERIAL_SAVING = 1.5, MOST_SAVING_PER_CPU = 10;
/* Below this, the start of the process is most of it. */
static const double LEAST_CPU_NS = 5e7;

/* A server does as much as its load finds time for, and a rate allows for the work. */
bool tb_has_fixed_work(const struct tb_tally *tally, const struct tb_tally *today)
{
	return !tally->of->program->server &&
	       tally->row.traits.copies == today->row.traits.copies &&
	       tb_objective_row(today)->better == TB_LOWER;
}

static bool is_count(const char *label)
{
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name; runtime++)
		if (tb_equal(runtime->set_by, label))
			return true;
	return tb_equal(label, TB_THREADS);
}

/* Any other setting, such as an algorithm or an allocator, may well save CPU time. */
static bool differs_in_counts_alone(const struct tb_case *of, const struct tb_case *today)
{
	struct tb_dict changes = tb_case_changes(of, today);
	bool are_counts = true;
	TB_EACH(change, &changes)
		are_counts &= is_count(change->name);
	tb_dict_free(&changes);
	return are_counts;
}

static double counter_quantile(const struct tb_tally *tally, enum tb_counter counter,
			       double fraction)
{
	const struct tb_numbers *values = &tally->counters[counter].values;
	return tb_quantile(values->items, values->count, fraction);
}

static bool saves_too_much_cpu_time(const struct tb_tally *tally, const struct tb_tally *today)
{
	double least_today = counter_quantile(today, TB_CPU_NS, 0);
	double saving = least_today / counter_quantile(tally, TB_CPU_NS, 1);
	double cpus = counter_quantile(today, TB_CPUS_USED, 1);
	/* On a busy machine, or on one CPU, a team uses few CPUs and spins all the same. */
	bool is_serial = cpus <= SERIAL_CPUS &&
			 counter_quantile(today, TB_CPU_WAIT_SHARE, 1) <= SERIAL_CPUS - 1;
	if (!(least_today >= LEAST_CPU_NS) || !differs_in_counts_alone(tally->of, today->of))
		return false;
	if (is_serial)
		return saving > MOST_SERIAL_SAVING;
	return today->work.steady_lines.count == 0 && saving > MOST_SAVING_PER_CPU * fmax(cpus, 1);
}

const char *tb_other_work(const struct tb_tally *tally, const struct tb_tally *today)
{
	if (!tb_has_fixed_work(tally, today) ||
	    TB_MIN(tally->rounds, today->rounds) < TB_RUNS_TO_KNOW_WORK)
		return NULL;
	const char *difference = tb_work_difference(&tally->work, &today->work);
	if (!difference && saves_too_much_cpu_time(tally, today))
		return "it takes far less CPU time than a count of threads can explain";
	return difference;
}
