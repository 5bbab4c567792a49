/* The finding that a watch saw too little to judge by. Each gap is told for its first process. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/losses.h"
#include "advice/openmp.h"

enum { FEWEST_SAMPLES = 5 };

static void find_unseen_teams(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(process, &report->watch.processes) {
		double team = tb_team_size(report, process);
		bool was_inspected = !isnan(process->openmp_workers);
		if (!tb_has_openmp(process) || was_inspected ||
		    !(team > 1 && process->peak_threads > 2 * team))
			continue;
		tb_found(out, TB_INFO,
			 "%s has %g threads and OpenMP teams of %g, which may be a team per "
			 "caller, but tbench is not allowed to inspect its threads",
			 tb_process_name(process), process->peak_threads, team);
		tb_fix(out, "start it under tbench watch -- COMMAND");
		return;
	}
}

static void find_unseen_spinning(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(process, &report->watch.processes) {
		if (tb_may_be_spinning(process) && !tb_was_told_to_spin(process)) {
			tb_found_possible_spinning(out, TB_INFO, process);
			return;
		}
	}
}

static void find_unreadable(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(process, &report->watch.processes) {
		/* One with no memory had ended before it could be read. */
		if (process->readable || !(process->peak_rss_bytes > 0))
			continue;
		tb_found(out, TB_INFO,
			 "tbench is not allowed to read the libraries and variables of %s, so its "
			 "runtimes are unknown",
			 tb_process_name(process));
		tb_fix(out, "watch it as the user that it runs as");
		return;
	}
}

static void find_unexplained(const struct tb_watch_facts *watch, struct tb_finder *out)
{
	double share = watch->time.shares[TB_USE_UNEXPLAINED];
	if (!tb_is_large_loss(watch, share) || !watch->account.unexplained_because)
		return;
	tb_found(out, TB_INFO, "cannot tell where %s of the CPU budget went: %s",
		 tb_show_share(share).text, watch->account.unexplained_because);
	if (!watch->account.stacks)
		tb_fix(out, "allow perf events, with sysctl kernel.perf_event_paranoid=2 or docker "
			    "run --cap-add PERFMON, and ");
	tb_fix(out, "start it as your own user, under tbench watch --deep -- COMMAND");
}

void tb_rule_cannot_tell(const struct tb_report *report, struct tb_finder *out)
{
	find_unexplained(&report->watch, out);
	find_unseen_teams(report, out);
	find_unseen_spinning(report, out);
	find_unreadable(report, out);
	if (report->watch.samples < FEWEST_SAMPLES) {
		tb_found(out, TB_INFO, "%g samples are too few to judge the threads by",
			 report->watch.samples);
		tb_fix(out, "watch a longer run, or give --interval 5");
	}
}
