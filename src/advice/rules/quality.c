/* Findings about how far a run's numbers can be trusted. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/losses.h"
#include "advice/rule.h"
#include "judge/load.h"

/* Twice the usual margin: a median this uncertain cannot show a change of that size. */
static const double NOISY_SPREAD = 0.1;
/* Four times the rounds halve an interval. */
enum { MORE_ROUNDS = 4 };
/* In a watch, other work counts from this many CPUs; in a run, steal time from this share. */
static const double LEAST_OTHER_CPUS = 0.3;
static const double NOTICEABLE_SHARE = 0.05;

static size_t count_rows(const struct tb_report *report, tb_score_fn *score, double least)
{
	size_t count = 0;
	TB_EACH(row, &report->results)
		if (row->status == TB_OK && score(row) >= least)
			count++;
	return count;
}

void tb_rule_noisy_samples(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, tb_row_spread, NOISY_SPREAD);
	if (!row)
		return;
	tb_found(out, TB_INFO,
		 "%zu of %zu medians are uncertain by %s or more; the worst, by %s, is %s",
		 count_rows(report, tb_row_spread, NOISY_SPREAD),
		 count_rows(report, tb_row_spread, 0), tb_show_share(NOISY_SPREAD).text,
		 tb_show_share(tb_row_spread(row)).text, tb_case_in_words(out, row));
	tb_fix(out, "use --rounds %zu, or a quieter machine", MORE_ROUNDS * row->samples.count);
}

static double peak_ratio(const struct tb_row *row)
{
	struct tb_interval peaks = tb_two_peaks(row->samples.items, row->samples.count);
	return peaks.high / peaks.low;
}

void tb_rule_two_peaked_samples(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, peak_ratio, 1);
	if (!row)
		return;
	struct tb_interval peaks = tb_two_peaks(row->samples.items, row->samples.count);
	size_t count = count_rows(report, peak_ratio, 1);
	tb_found(
		out, TB_INFO,
		"%zu case%s ran at one of two speeds, which a median hides; %s gave about %s or %s",
		count, tb_plural((double)count), tb_case_in_words(out, row),
		tb_show_quantity(peaks.low, row->unit).text,
		tb_show_quantity(peaks.high, row->unit).text);
	tb_fix(out, "read the samples in the JSON, and try --axis placement=compact,spread");
}

static void find_load_in_watch(const struct tb_watch_facts *watch, struct tb_finder *out)
{
	const struct tb_account_facts *account = &watch->account;
	double denied = watch->time.shares[TB_USE_DENIED];
	if (!tb_is_large_loss(watch, denied))
		return;
	if (account->other_cpus >= LEAST_OTHER_CPUS) {
		char *what = tb_format("waited for a CPU, while other processes kept %.1f busy",
				       account->other_cpus);
		tb_found_loss(out, denied, what, NULL);
		tb_fix(out, "find them with top, and stop them or give them other CPUs");
		free(what);
	} else if (account->steal_share >= denied / 2) {
		tb_found_loss(out, denied, "was taken by the hypervisor for other guests", NULL);
		tb_fix(out, "use a dedicated instance");
	}
}

void tb_rule_other_load(const struct tb_report *report, struct tb_finder *out)
{
	if (TB_PRESENT(report->watch)) {
		find_load_in_watch(&report->watch, out);
		return;
	}
	const char *remedy = report->kind == TB_TUNE_REPORT
				     ? "and tune again: the best settings beside other work may "
				       "not be the best alone"
				     : "or compare within one run, with --by";
	if (tb_was_under_load(report)) {
		tb_found(out, TB_WARNING,
			 "other processes kept %.1f of the %g CPUs busy during the run",
			 report->run.other_cpus, report->machine.budget.allowed_cpus);
		tb_fix(out, "stop them, %s", remedy);
	} else if (report->run.steal_share >= NOTICEABLE_SHARE) {
		tb_found(out, TB_WARNING,
			 "the hypervisor took %s of the CPUs' time for other guests",
			 tb_show_share(report->run.steal_share).text);
		tb_fix(out, "use a dedicated instance, %s", remedy);
	}
}
