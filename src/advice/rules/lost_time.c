/* Findings from the account of a program's CPU time: each large loss, its place and its fix. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/losses.h"
#include "advice/speedup.h"
#include "backend/workspace.h"

/* A program that is parallel for less of the time is a one-thread program with some help. */
static const double LEAST_PARALLEL_SHARE = 0.1;
static const double LEAST_PARALLEL_SECONDS = 0.15;

/* However long the rest takes, this much parallel work was meant to be parallel. */
static const double MUCH_PARALLEL_SECONDS = 1;
static const double LEAST_LONE_CPUS = 0.5;
/* This many reads and writes in a second of kernel time are small ones. */
static const double MANY_CALLS = 50e3;
static const double PAGE_BYTES = 4096;
/* Faulting in this many times the peak memory means that some of it was faulted in again. */
static const double REFAULTED_TIMES = 3;
static const double SLOW_FAULT_SECONDS = 30e-6;

static const struct tb_watch_facts *find_loss(const struct tb_report *report, enum tb_use use,
					      struct tb_finder *out)
{
	return tb_find_loss(report, (struct tb_portion){ use }, out);
}

void tb_rule_gil_bound(const struct tb_report *report, struct tb_finder *out)
{
	if (find_loss(report, TB_USE_GIL, out))
		tb_fix(out, "use processes instead of threads, as with ProcessPoolExecutor, or do "
			    "that work in a library that releases the GIL");
}

void tb_rule_lock_contention(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = find_loss(report, TB_USE_LOCK, out);
	if (!watch)
		return;
	const struct tb_place *place =
		tb_top_place_of(&watch->places, (struct tb_portion){ TB_USE_LOCK });
	const char *module = place ? tb_text_or(place->library, place->module) : NULL;
	const struct tb_runtime *runtime = module ? tb_runtime_in_file(module) : NULL;
	if (runtime && runtime->has_one_pool)
		tb_fix(out, "export %s=1, since callers take turns at its pool", runtime->set_by);
	else
		tb_fix(out,
		       "do that work outside the lock, and hold the lock only to merge results");
}

void tb_rule_load_imbalance(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = find_loss(report, TB_USE_IMBALANCE, out);
	if (watch)
		tb_fix(out, "hand the work out in smaller pieces, as threads become free%s",
		       tb_any_has_openmp(watch) ? "; in OpenMP, with schedule(dynamic)" : "");
}

/* Start-up, which no thread of the program can share. */
static bool is_import(const struct tb_place *place)
{
	return tb_equal(place->function, TB_IMPORTING);
}

static bool is_parallel_program(const struct tb_watch_facts *watch)
{
	double share = watch->account.parallel_share;
	double seconds = share * watch->seconds;
	return seconds >=
	       (share >= LEAST_PARALLEL_SHARE ? LEAST_PARALLEL_SECONDS : MUCH_PARALLEL_SECONDS);
}

/* NULL if no variable keeps a runtime that was at work to one thread. */
static const char *limiting_setting(const struct tb_watch_facts *watch)
{
	TB_EACH(process, &watch->processes)
		if (process->limited_by &&
		    process->main_cpus + process->other_cpus >= LEAST_LONE_CPUS)
			return process->limited_by;
	return NULL;
}

void tb_rule_serial_phase(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	/* A sweep sets such variables itself. */
	const char *setting = watch && watch == &report->watch ? limiting_setting(watch) : NULL;
	if (!watch || !(setting || is_parallel_program(watch)))
		return;
	double share = watch->time.shares[TB_USE_SERIAL];
	const struct tb_place *top = NULL;
	TB_EACH(place, &watch->places) {
		if (place->cause == TB_USE_SERIAL && is_import(place))
			share -= place->share;
		else if (place->cause == TB_USE_SERIAL && !top)
			top = place;
	}
	if (!tb_is_large_loss(watch, share))
		return;
	char *what = setting ? tb_format("%s under %s", tb_use_in_words(TB_USE_SERIAL), setting)
			     : tb_strdup(tb_use_in_words(TB_USE_SERIAL));
	tb_found_loss(out, share, what, top);
	free(what);
	if (setting) {
		tb_fix(out, "unset %.*s, unless other programs need those CPUs",
		       (int)strcspn(setting, "="), setting);
		return;
	}
	tb_fix(out, "share that work among the threads too, or overlap it with theirs");
	TB_EACH_RUNTIME(runtime)
		if (runtime->fix.serial && tb_any_has_runtime(watch, runtime->name))
			tb_fix(out, ", as %s does", runtime->fix.serial);
}

void tb_rule_tiny_regions(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	if (!watch || !tb_is_large_loss(watch, watch->account.fork_join_share))
		return;
	tb_found_loss(out, watch->account.fork_join_share,
		      "went to starting and ending OpenMP regions with too little work",
		      tb_top_place_of(&watch->places, (struct tb_portion){ TB_USE_RUNTIME }));
	/* One thread could then do all the work in the same time. */
	if (watch->time.shares[TB_USE_WORK] * watch->account.cpus < 1)
		tb_fix(out, "export OMP_NUM_THREADS=1  # or ");
	tb_fix(out, "make the outer loop the parallel one");
}

static bool waits_for(const struct tb_watch_facts *watch, const struct tb_place *place,
		      const char *kind)
{
	TB_EACH(wait, &watch->waits)
		if (place && tb_equal(wait->function, place->function))
			return tb_equal(wait->kind, kind);
	return false;
}

void tb_rule_io_bound(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = find_loss(report, TB_USE_IO, out);
	const struct tb_place *place = watch ? tb_top_place(&watch->places, TB_USE_IO) : NULL;
	if (watch && waits_for(watch, place, "socket"))
		tb_fix(out,
		       "it waits for a socket: keep more requests in flight, with more workers or "
		       "threads, or make fewer and larger ones");
	else if (watch && waits_for(watch, place, "pipe"))
		tb_fix(out, "it waits for a pipe: speed up the program at its other end");
	else if (watch)
		tb_fix(out,
		       "read, write and sync in fewer and larger pieces, or do it in a thread of "
		       "its own while the others compute");
}

/* Each new process has to fault its memory in. */
static bool faults_again(const struct tb_watch_facts *watch)
{
	double turnover = fmax(watch->processes_started / watch->peak_processes, 1);
	double system_cpus = watch->time.shares[TB_USE_SYSTEM] * watch->account.cpus;
	return watch->account.faults_per_second * watch->seconds * PAGE_BYTES >
		       REFAULTED_TIMES * turnover * watch->peak_rss_bytes &&
	       watch->account.faults_per_second * SLOW_FAULT_SECONDS >= system_cpus;
}

static bool obeys_malloc_settings(const struct tb_watch_facts *watch)
{
	TB_EACH(process, &watch->processes)
		if (watch->threads.count && process->pid == watch->threads.items[0].pid)
			return !process->other_malloc &&
			       !tb_dict_find(&process->variables, "MALLOC_TRIM_THRESHOLD_");
	return false;
}

/* Kernel time is a fault only where it is known what for: memory and data have to come from there.
 */
void tb_rule_system_time(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	/* A contended lock has the kernel wake its waiters. */
	if (!watch || watch->time.shares[TB_USE_LOCK] > watch->time.shares[TB_USE_SYSTEM])
		return;
	double system_cpus = watch->time.shares[TB_USE_SYSTEM] * watch->account.cpus;
	bool makes_small_calls = watch->account.io_calls_per_second >= MANY_CALLS * system_cpus &&
				 watch->time.shares[TB_USE_SYSTEM] > watch->time.shares[TB_USE_IO];
	if (!(faults_again(watch) || makes_small_calls) || !find_loss(report, TB_USE_SYSTEM, out))
		return;
	if (!faults_again(watch))
		tb_fix(out, "it makes %.0f reads and writes a second: buffer them",
		       watch->account.io_calls_per_second);
	else if (obeys_malloc_settings(watch))
		tb_fix(out,
		       "export " TB_MALLOC_SETTINGS "  # malloc then keeps freed memory, instead "
		       "of faulting it in again");
	else
		tb_fix(out,
		       "it faults the same memory in again and again: reuse its large buffers");
}

void tb_rule_work_inflation(const struct tb_report *report, struct tb_finder *out)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_THREADS);
	TB_EACH(curve, &curves) {
		double growth = tb_work_inflation(report, curve);
		if (isnan(growth))
			continue;
		const struct tb_row *row = tb_row_to_diagnose(curve);
		tb_found(out, TB_INFO,
			 "with %g threads, the same work took %.1f times the CPU time that it took "
			 "with "
			 "%g",
			 tb_row_threads(row), growth, tb_row_threads(tb_series_first(curve)));
		tb_costs(out, 1 - 1 / growth);
		tb_fix(out,
		       "try --threads 1 --workers %g: if separate copies slow down too, they share "
		       "memory bandwidth or cores; if not, keep each thread's data on cache lines "
		       "of "
		       "its own",
		       tb_row_threads(row));
		break;
	}
	tb_series_list_free(&curves);
}
