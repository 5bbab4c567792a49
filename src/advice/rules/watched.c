/* Findings about the threads of watched processes. Each names the first process that shows it. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/losses.h"
#include "advice/openmp.h"

/* Churn is many threads in all, many times those alive at once, and several a second. */
enum { CHURN_THREADS = 20, CHURN_OVER_PEAK = 4, CHURN_PER_SECOND = 5 };
/* A program that uses less mostly waits, and new threads cost it nothing. */
static const double LEAST_BUSY_CPUS = 0.25;
/* Spinning counts from this many CPUs, and this share of what the other threads used. */
static const double LEAST_SPINNING_CPUS = 0.25;
static const double LEAST_SPINNING_SHARE = 0.4;
/* Runtimes spin for up to 0.2 s after they load, which would fill a shorter watch. */
static const double LEAST_SPINNING_WATCH_SECONDS = 0.7;

void tb_rule_thread_churn(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = &report->watch;
	double started = watch->threads_started;
	if (!(started >= CHURN_THREADS && started >= CHURN_OVER_PEAK * watch->peak_threads &&
	      started >= CHURN_PER_SECOND * watch->seconds))
		return;
	tb_found(out, watch->cpus_used < LEAST_BUSY_CPUS ? TB_INFO : TB_WARNING,
		 "at least %g threads came and went in %s, with never more than %g alive; sampling "
		 "misses short ones, so that is a lower bound",
		 started, tb_show_quantity(watch->seconds, "s").text, watch->peak_threads);
	tb_fix(out, "keep the threads in a pool; under OpenMP, each new calling thread builds a "
		    "new team");
}

static struct tb_strings openmp_libraries(const struct tb_process_facts *process)
{
	struct tb_strings paths = { 0 };
	TB_EACH(runtime, &process->runtimes) {
		bool is_openmp = tb_runtime_or_blank(runtime->name)->is_openmp ||
				 tb_ends_with(runtime->name, TB_SECOND_COPY);
		if (is_openmp && runtime->text)
			tb_strings_add(&paths, runtime->text);
	}
	return paths;
}

static void found_two_runtimes(struct tb_finder *out, const struct tb_process_facts *process,
			       const struct tb_strings *paths)
{
	char *list = tb_strings_join(paths, " and ");
	bool can_abort = false;
	const char *setting = NULL;
	TB_EACH(loaded, &process->runtimes) {
		const struct tb_runtime *runtime = tb_runtime_or_blank(loaded->name);
		can_abort |= tb_has_runtime(process, runtime->aborts_beside);
		if (tb_has_runtime(process, runtime->fix.two_openmp.runtime))
			setting = runtime->fix.two_openmp.setting;
	}
	tb_found(out, can_abort ? TB_ERROR : TB_WARNING, "%s has loaded %s, %s",
		 tb_process_name(process), list,
		 can_abort ? "which can abort it" : "whose teams compete for the same CPUs");
	if (setting)
		tb_fix(out, "export %s", setting);
	else
		tb_fix(out, "install libraries that are built against one OpenMP runtime, as "
			    "conda-forge's are");
	free(list);
}

void tb_rule_two_openmp_runtimes(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(process, &report->watch.processes) {
		struct tb_strings paths = openmp_libraries(process);
		bool has_two = paths.count > 1;
		if (has_two)
			found_two_runtimes(out, process, &paths);
		tb_strings_free(&paths);
		if (has_two)
			return;
	}
}

static bool was_seen_spinning(const struct tb_watch_facts *watch,
			      const struct tb_process_facts *process)
{
	return process->spinning_cpus >= LEAST_SPINNING_CPUS &&
	       process->spinning_cpus >= LEAST_SPINNING_SHARE * process->other_cpus &&
	       watch->seconds >= LEAST_SPINNING_WATCH_SECONDS;
}

/* A runtime's own spinning has no place in the program, or has it in a BLAS. */
static bool is_hand_written(const struct tb_place *place)
{
	return place && place->module && !tb_runtime_in_file(place->module);
}

static void found_spinning(const struct tb_watch_facts *watch,
			   const struct tb_process_facts *process, struct tb_finder *out)
{
	const struct tb_place *place =
		tb_top_place_of(&watch->places, (struct tb_portion){ TB_USE_RUNTIME });
	double share = watch->account.spinning_share;
	char *what = tb_format("was burnt by threads of %s that spin while they wait",
			       tb_process_name(process));
	bool is_own = is_hand_written(place) && place->share > share / 2;
	tb_found_loss(out, share, what, is_own ? place : NULL);
	if (is_own || !tb_fix_spinning(out, process))
		tb_fix(out, "block on a condition, an event or a queue instead; that saves CPU, "
			    "but wakes more slowly");
	free(what);
}

void tb_rule_idle_spinning(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	if (!watch)
		return;
	TB_EACH(process, &watch->processes) {
		if (was_seen_spinning(watch, process)) {
			found_spinning(watch, process, out);
			return;
		}
		if (watch == &report->watch && tb_may_be_spinning(process) &&
		    tb_was_told_to_spin(process)) {
			tb_found_possible_spinning(out, TB_WARNING, process);
			return;
		}
	}
}
