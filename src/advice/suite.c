/* What single benchmarks of the suite show. */
#include <math.h>

#include "advice/advice.h"
#include "report/id.h"
#include "util/number.h"

int tb_pool_standing(const struct tb_row *row)
{
	const char *pool =
		tb_equal(row->benchmark, "command") ? "" : tb_json_text_or(row->axes, "pool", "");
	return tb_has_word("steal inline", " ", pool) ? 0 : tb_equal(pool, "fifo") ? 1 : 2;
}

static bool same_but_for(const struct tb_row *a, const struct tb_row *b, const char *axis)
{
	char *first = tb_id_without(a->id, axis), *second = tb_id_without(b->id, axis);
	bool same = tb_equal(first, second);
	free(first);
	free(second);
	return same;
}

static double chain_threads(const struct tb_row *row)
{
	return tb_equal(row->benchmark, "launch") && !strstr(row->id, "shape=") &&
			       tb_pool_standing(row) == 2
		       ? tb_json_number(row->axes, "threads")
		       : NAN;
}

void tb_rule_fastest_runtime(struct tb_report *report)
{
	const struct tb_row *widest = tb_worst_row(report, chain_threads, 1), *best = widest;
	size_t rivals = 0;
	TB_EACH(row, &report->results) {
		if (widest && row->status == TB_OK && tb_pool_standing(row) == 2 &&
		    same_but_for(row, widest, "pool")) {
			best = tb_row_gain(row, best) > 1 ? row : best;
			rivals++;
		}
	}
	if (rivals < 2)
		return;
	double inlined = tb_json_number(best->counters, "inline_share");
	char *caveat = inlined > 0.1 ? tb_format(", though it ran %s of them inline",
						 tb_show_share(inlined).text)
				     : tb_strdup("");
	tb_report_add_finding(
		report, "fastest-runtime", TB_INFO,
		tb_format("of %zu deployable runtimes, %s launches tasks fastest at %g threads: %s "
			  "each%s",
			  rivals, tb_json_text_or(best->axes, "pool", "?"), chain_threads(best),
			  tb_show_quantity(tb_row_median(best), best->unit).text, caveat),
		tb_format("with it, give each task at least %s of work",
			  tb_show_quantity(10 * tb_row_median(best), best->unit).text));
	free(caveat);
}

/* The smallest paying grain scores highest, and of those the one that gains most. */
static double paying_grain(const struct tb_row *row)
{
	double gain = tb_json_number(row->counters, "serial_ns") / tb_row_median(row);
	return tb_pool_standing(row) > 0 && tb_json_number(row->axes, "threads") > 1 && gain > 1.1
		       ? -tb_json_number(row->axes, "grain") - 1 / gain
		       : NAN;
}

void tb_rule_paying_grain(struct tb_report *report)
{
	const struct tb_row *row = tb_worst_row(report, paying_grain, -INFINITY);
	if (!row)
		return;
	double serial = tb_json_number(row->counters, "serial_ns");
	tb_report_add_finding(report, "paying-grain", TB_INFO,
			      tb_format("the smallest grain at which threads paid off is %s of "
					"work: %s ran it %.2f times as fast as a plain loop",
					tb_show_quantity(serial, "ns").text, row->id,
					serial / tb_row_median(row)),
			      tb_strdup("run shorter loops on one thread; sweep --axis "
					"grain=256-64Ki:x2 for a finer answer"));
}

/* Teams beyond the one that a shared pool would have. */
static double extra_teams(const struct tb_row *row)
{
	double helpers = tb_json_number(row->counters, "threads_alive") - 1 -
			 tb_json_number(row->counters, "calling_threads");
	double team = tb_json_number(row->counters, "team");
	return team > 1 ? helpers / (team - 1) - 1 : NAN;
}

static void add_remedy(struct tb_text *fix, const struct tb_report *report,
		       const struct tb_row *fault, const char *wording, const char *team)
{
	TB_EACH(row, &report->results) {
		bool one_caller = tb_json_number(row->axes, "callers") == 1;
		if (row->status != TB_OK || !tb_equal(row->benchmark, fault->benchmark) ||
		    !tb_equal(tb_json_text(row->details, "blas_path"),
			      tb_json_text(fault->details, "blas_path")) ||
		    tb_json_number(row->axes, "threads") !=
			    tb_json_number(fault->axes, "threads") ||
		    (team ? !tb_equal(tb_json_text(row->axes, "team"), team) : !one_caller))
			continue;
		tb_text_separate(fix, "; ");
		tb_text_add(fix, "%s: %.1f times the rate, %g threads", wording,
			    tb_row_gain(row, fault),
			    tb_json_number(row->counters, "threads_alive"));
		return;
	}
}

void tb_rule_team_per_caller(struct tb_report *report)
{
	const struct tb_row *row = tb_worst_row(report, extra_teams, 1);
	struct tb_text fix = { 0 };
	if (!row)
		return;
	add_remedy(&fix, report, row, "one locked caller", NULL);
	add_remedy(&fix, report, row, "locked callers with half the CPUs", "half");
	add_remedy(&fix, report, row, "callers × team within the budget", "fit");
	if (!fix.length)
		tb_text_add(
			&fix,
			"call from one locked thread, or keep callers × team within the budget");
	tb_report_add_finding(
		report, "team-per-caller", TB_INFO,
		tb_format("%s: %g calling threads each got a team of %g, which left %g threads "
			  "alive at %s each",
			  row->id, tb_json_number(row->counters, "calling_threads"),
			  tb_json_number(row->counters, "team"),
			  tb_json_number(row->counters, "threads_alive"),
			  tb_show_bytes(tb_json_number(row->counters, "bytes_per_thread")).text),
		tb_text_take(&fix));
}

static double spills(const struct tb_row *row)
{
	return tb_json_number(row->counters, "spills");
}

void tb_rule_workspace_spills(struct tb_report *report)
{
	const struct tb_row *row = tb_worst_row(report, spills, 1);
	if (row)
		tb_report_add_finding(report, "workspace-spills", TB_INFO,
				      tb_format("%s: %g requests in each cycle did not fit",
						row->id, spills(row)),
				      tb_format("a capacity of %.0f bytes ends the spills",
						tb_json_number(row->counters, "capacity_needed")));
}

static double one_efficiency_core(const struct tb_row *row)
{
	return tb_equal(tb_json_text(row->axes, "placement"), "efficiency") &&
			       tb_json_number(row->axes, "threads") == 1
		       ? 1
		       : NAN;
}

/* What all cores give over the performance cores alone, for the same work as `like`. */
static double gain_from_all_cores(const struct tb_report *report, const struct tb_row *like)
{
	const cJSON *budget = tb_json_at(tb_report_machine(report), "budget");
	const struct tb_row *fast = NULL, *all = NULL;
	struct tb_row unplaced = { .id = tb_id_without(like->id, "placement") };
	TB_EACH(row, &report->results) {
		double threads = same_but_for(row, &unplaced, "threads")
					 ? tb_json_number(row->axes, "threads")
					 : NAN;
		fast = threads == tb_json_number(budget, "preferred_cores") ? row : fast;
		all = threads == tb_json_number(budget, "allowed_cores") ? row : all;
	}
	free(unplaced.id);
	return tb_row_gain(all, fast);
}

void tb_rule_core_kinds(struct tb_report *report)
{
	const struct tb_row *slow = tb_worst_row(report, one_efficiency_core, 1);
	TB_EACH(fast, &report->results) {
		if (!slow || fast->status != TB_OK ||
		    !tb_equal(tb_json_text(fast->axes, "placement"), "performance") ||
		    !same_but_for(fast, slow, "placement"))
			continue;
		double gain = gain_from_all_cores(report, slow);
		char *adding =
			isnan(gain)
				? tb_strdup("")
				: tb_format(", and adding them gave %.2f times the speed", gain);
		tb_report_add_finding(
			report, "core-kinds", TB_INFO,
			tb_format("for %s an efficiency core is worth %.2f of a performance core%s",
				  slow->benchmark, tb_row_gain(slow, fast), adding),
			tb_strdup(isnan(gain)
					  ? "run without --threads to see whether adding them helps"
				  : gain > 1.05 ? "use the efficiency cores too for such work"
						: "keep such work on the performance cores: tbench "
						  "exec --pin"));
		free(adding);
	}
}
