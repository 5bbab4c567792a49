/* Findings about one watched process that hangs, keeps memory, or leaves its CPUs. */
#include "advice/lookups.h"
#include "advice/rule.h"

/* Freed memory counts from this much, in this many arenas, and as this share of the resident. */
static const double LEAST_KEPT_BYTES = 96 << 20;
static const double LEAST_ARENAS = 4;
static const double LEAST_KEPT_SHARE = 1.0 / 3;

/* `how` follows "process N (NAME) has hung for T". */
static void found_hang(const struct tb_watch_facts *watch, const char *how, struct tb_finder *out)
{
	const char *name = "?";
	char *places = tb_strings_join(&watch->hang.places, ", and in ");
	TB_EACH(process, &watch->processes)
		if (process->pid == watch->hang.pid)
			name = tb_process_name(process);
	tb_found(out, TB_WARNING, "process %.0f (%s) has hung for %s%s%s%s", watch->hang.pid, name,
		 tb_show_quantity(watch->hang.seconds, "s").text, how, *places ? ", in " : "",
		 places);
	/* Whatever else is lost follows from it. */
	tb_costs(out, 2);
	free(places);
}

#define START_ANEW \
	"start the child anew, as Python's multiprocessing.set_start_method(\"spawn\") does"

void tb_rule_fork_after_openmp(const struct tb_report *report, struct tb_finder *out)
{
	if (!tb_equal(report->watch.hang.kind, TB_HANG_LOST_TEAM))
		return;
	found_hang(&report->watch,
		   " in an OpenMP region: it was forked after its parent had started a "
		   "team, and waits for threads that it does not have",
		   out);
	tb_fix(out, "fork before the first region, or " START_ANEW);
}

void tb_rule_hang(const struct tb_report *report, struct tb_finder *out)
{
	const char *kind = report->watch.hang.kind;
	if (tb_equal(kind, TB_HANG_LOST_THREADS)) {
		found_hang(&report->watch,
			   ": it was forked, and waits for a thread that only its parent has", out);
		tb_fix(out, "fork before any thread starts, or " START_ANEW);
	} else if (tb_equal(kind, TB_HANG_DEADLOCK) || tb_equal(kind, TB_HANG_ALL_WAIT)) {
		found_hang(&report->watch,
			   tb_equal(kind, TB_HANG_DEADLOCK)
				   ? " in a deadlock: each waits for the next"
				   : " in a deadlock: none of its threads is left to end the waits",
			   out);
		tb_fix(out,
		       "take locks in one order everywhere, and hold none while calling back or "
		       "waiting; read a child's output before you wait for it");
	}
}

static bool keeps_freed_memory(const struct tb_process_facts *process)
{
	return process->arenas >= LEAST_ARENAS && process->arena_free_bytes >= LEAST_KEPT_BYTES &&
	       process->arena_free_bytes >= LEAST_KEPT_SHARE * process->peak_rss_bytes;
}

void tb_rule_malloc_arenas(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(process, &report->watch.processes) {
		if (!keeps_freed_memory(process))
			continue;
		tb_found(out, TB_WARNING,
			 "%s keeps %s that it has freed, of %s in all, in %g of malloc's arenas, "
			 "one "
			 "for each thread",
			 tb_process_name(process), tb_show_bytes(process->arena_free_bytes).text,
			 tb_show_bytes(process->peak_rss_bytes).text, process->arenas);
		tb_costs(out, process->arena_free_bytes / process->peak_rss_bytes);
		/* Trimming only shortens a heap, so a live block at its end keeps the rest. */
		if (process->arena_top_bytes > process->arena_free_bytes / 2)
			tb_fix(out,
			       "export MALLOC_TRIM_THRESHOLD_=131072  # saves memory, but makes "
			       "large allocations slower");
		else
			tb_fix(out,
			       "call malloc_trim(0) after freeing; MALLOC_ARENA_MAX=2 also saves "
			       "memory if the threads take turns, but can make them slower");
		return;
	}
}

void tb_rule_left_pinned_cpus(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(process, &report->watch.processes) {
		if (!process->strayed_cpus)
			continue;
		const char *variable = tb_dict_text(&process->variables, "KMP_AFFINITY")
					       ? "KMP_AFFINITY"
					       : tb_binding_variable(&process->variables);
		tb_found(out, TB_WARNING,
			 "%s was pinned to CPUs %s, but one of its threads has moved to %s",
			 tb_process_name(process), tb_text_or(process->pinned_cpus, "?"),
			 process->strayed_cpus);
		if (variable)
			tb_fix(out, "unset %s", variable);
		else
			tb_fix(out,
			       "turn off the program's own pinning, or confine it with a cpuset");
		return;
	}
}
