#include "judge/load.h"

#include <math.h>

/* Other work counts from this many CPUs, and from this share of the allowed ones. */
static const double LEAST_OTHER_CPUS = 0.3, NOTICEABLE_SHARE = 0.05;

static double noticeable_cpus(const struct tb_report *report)
{
	return fmax(LEAST_OTHER_CPUS, NOTICEABLE_SHARE * report->machine.budget.allowed_cpus);
}

bool tb_was_under_load(const struct tb_report *report)
{
	double wanted = NAN, others = report->run.other_cpus;
	TB_EACH(row, &report->results)
		if (row->status == TB_OK)
			wanted = fmax(wanted,
				      fmax(tb_row_threads(row), tb_row_counter(row, TB_CPUS_USED)));
	return others >= noticeable_cpus(report) &&
	       others + wanted > report->machine.budget.allowed_cpus;
}

static const struct tb_report *more_loaded(const struct tb_report *one,
					   const struct tb_report *other)
{
	return one->run.other_cpus > other->run.other_cpus ? one : other;
}

bool tb_loads_differ(const struct tb_report *one, const struct tb_report *other)
{
	const struct tb_report *loaded = more_loaded(one, other);
	double difference = fabs(one->run.other_cpus - other->run.other_cpus);
	return tb_was_under_load(loaded) && difference >= noticeable_cpus(loaded);
}

char *tb_describe_load(const struct tb_reports *reports)
{
	TB_EACH(report, reports) {
		const struct tb_report *loaded = more_loaded(*report, reports->items[0]);
		if (tb_loads_differ(*report, reports->items[0]))
			return tb_format(
				"%s was taken under load: other processes kept %.1f of the %g "
				"CPUs busy",
				tb_report_name(loaded), loaded->run.other_cpus,
				loaded->machine.budget.allowed_cpus);
	}
	return NULL;
}
