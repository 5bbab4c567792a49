/* The finding that each calling thread has an OpenMP team of its own. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/openmp.h"
#include "report/choice.h"

/* Teams beyond the one that a shared pool would have. */
static double extra_teams(const struct tb_row *row)
{
	double team = tb_row_counter(row, TB_TEAM);
	/* Besides the main thread and the callers, each of which is a member of its team. */
	double members =
		tb_row_counter(row, TB_THREADS_ALIVE) - 1 - tb_row_counter(row, TB_CALLING_THREADS);
	return team > 1 ? members / (team - 1) - 1 : NAN;
}

static bool is_remedy_for(const struct tb_row *row, const struct tb_row *fault)
{
	return row->status == TB_OK && row->traits.remedy &&
	       tb_equal(row->benchmark, fault->benchmark) &&
	       tb_row_threads(row) == tb_row_threads(fault) &&
	       tb_equal(tb_row_detail(row, TB_BLAS_PATH), tb_row_detail(fault, TB_BLAS_PATH));
}

static void add_remedy(const struct tb_row *row, const struct tb_row *fault, struct tb_finder *out)
{
	tb_fix(out, "%s: %g threads, ", row->traits.remedy, tb_row_counter(row, TB_THREADS_ALIVE));
	if (tb_beats(row, fault, 1) || tb_beats(fault, row, 1))
		tb_fix(out, "%.1f times the rate", tb_gain_of(row, fault).estimate);
	else if (isnan(tb_gain_of(row, fault).interval.low))
		tb_fix(out, "with too few rounds to compare the rates");
	else
		tb_fix(out, "no measurable change in rate");
}

/* On a small machine, two remedies can come to the same callers and team. */
static void add_measured_remedies(const struct tb_report *report, const struct tb_row *fault,
				  struct tb_finder *out)
{
	struct tb_strings said = { 0 };
	TB_EACH(row, &report->results) {
		if (!is_remedy_for(row, fault))
			continue;
		char *shape =
			tb_format("%g × %g", row->traits.callers, tb_row_counter(row, TB_TEAM));
		if (!tb_strings_has(&said, shape)) {
			tb_fix(out, "%s", said.count ? "; " : "");
			add_remedy(row, fault, out);
		}
		tb_strings_take(&said, shape);
	}
	if (said.count == 0)
		tb_fix(out,
		       "call from one locked thread, or keep callers × team within the budget");
	tb_strings_free(&said);
}

static void find_in_run(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, extra_teams, 1);
	if (!row)
		return;
	tb_found(out, TB_INFO,
		 "%s: %g calling threads each got a team of %g, which left %g threads alive at %s "
		 "each",
		 tb_case_in_words(out, row), tb_row_counter(row, TB_CALLING_THREADS),
		 tb_row_counter(row, TB_TEAM), tb_row_counter(row, TB_THREADS_ALIVE),
		 tb_show_bytes(tb_row_counter(row, TB_BYTES_PER_THREAD)).text);
	add_measured_remedies(report, row, out);
}

/* One team can be seen at two barriers, and libomp shows none, so the least of three counts. */
static double count_teams(const struct tb_process_facts *process, double team)
{
	if (!(team > 1 && process->openmp_workers > 0))
		return 0;
	double by_members = floor(process->openmp_workers / (team - 1));
	double by_threads = ceil((process->peak_threads - 1) / team);
	return fmin(process->openmp_teams, fmin(by_members, by_threads));
}

static void find_in_watch(const struct tb_report *report, struct tb_finder *out)
{
	double budget = report->machine.budget.max_threads;
	TB_EACH(process, &report->watch.processes) {
		double team = tb_team_size(report, process);
		double teams = count_teams(process, team);
		if (teams < 2)
			continue;
		tb_found(out, teams * team > budget ? TB_WARNING : TB_INFO,
			 "%s reached %g threads: about %g callers each have an OpenMP team of %g, "
			 "on a budget of %g",
			 tb_process_name(process), process->peak_threads, teams, team, budget);
		tb_fix(out,
		       "export OMP_NUM_THREADS=%g  # or have fewer callers: callers x team must "
		       "fit the budget; OMP_THREAD_LIMIT does not help",
		       fmax(1, floor(budget / teams)));
		return;
	}
}

void tb_rule_team_per_caller(const struct tb_report *report, struct tb_finder *out)
{
	if (report->kind == TB_RUN_REPORT)
		find_in_run(report, out);
	else
		find_in_watch(report, out);
}
