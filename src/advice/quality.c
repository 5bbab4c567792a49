/* Findings about how far a run's numbers can be trusted. */
#include <math.h>

#include "advice/advice.h"
#include "stats/summary.h"
#include "util/number.h"

static size_t count_rows(const struct tb_report *report, double (*score)(const struct tb_row *row),
			 double least)
{
	size_t count = 0;
	TB_EACH(row, &report->results)
		count += row->status == TB_OK && score(row) >= least;
	return count;
}

void tb_rule_noisy_samples(struct tb_report *report)
{
	const double noisy = 0.1;
	const struct tb_row *row = tb_worst_row(report, tb_row_spread, noisy);
	if (row)
		tb_report_add_finding(report, "noisy-samples", TB_INFO,
				      tb_format("%zu of %zu medians are uncertain by 10%% or more; "
						"the worst, by %s, is %s",
						count_rows(report, tb_row_spread, noisy),
						report->results.count,
						tb_show_share(tb_row_spread(row)).text, row->id),
				      tb_format("use --rounds %zu, or a quieter machine",
						4 * row->samples.count));
}

static double peak_ratio(const struct tb_row *row)
{
	struct tb_interval peaks = tb_two_peaks(row->samples.items, row->samples.count);
	return peaks.high / peaks.low;
}

void tb_rule_two_peaks(struct tb_report *report)
{
	const struct tb_row *row = tb_worst_row(report, peak_ratio, 1);
	if (!row)
		return;
	struct tb_interval peaks = tb_two_peaks(row->samples.items, row->samples.count);
	size_t count = count_rows(report, peak_ratio, 1);
	tb_report_add_finding(
		report, "two-peaked-samples", TB_INFO,
		tb_format("%zu case%s ran at one of two speeds, which a median hides; %s gave "
			  "about %s or %s",
			  count, tb_plural((double)count), row->id,
			  tb_show_quantity(peaks.low, row->unit).text,
			  tb_show_quantity(peaks.high, row->unit).text),
		tb_strdup("read the samples in the JSON, and try --axis placement=compact,spread"));
}

static double cpus_used(const struct tb_row *row)
{
	return tb_json_number(row->counters, "cpus_used");
}

static double threads_asked(const struct tb_row *row)
{
	return fmax(tb_json_number(row->axes, "threads"), cpus_used(row));
}

void tb_rule_other_load(struct tb_report *report)
{
	const struct tb_row *widest = tb_worst_row(report, threads_asked, 0);
	double others = tb_json_number(report->json, "run.other_cpus"),
	       stolen = tb_json_number(report->json, "run.steal_share");
	double cpus = tb_json_number(tb_report_machine(report), "budget.allowed_cpus");
	if (widest && others >= fmax(0.3, 0.05 * cpus) && others + threads_asked(widest) > cpus)
		tb_report_add_finding(
			report, "other-load", TB_WARNING,
			tb_format("other processes kept %.1f of the %g CPUs busy during the run",
				  others, cpus),
			tb_strdup("stop them, or compare within one run, with --by"));
	else if (stolen >= 0.05)
		tb_report_add_finding(
			report, "other-load", TB_WARNING,
			tb_format("the hypervisor took %s of the CPUs' time for other guests",
				  tb_show_share(stolen).text),
			tb_strdup(
				"use a dedicated instance, or compare within one run, with --by"));
}

void tb_rule_run_throttled(struct tb_report *report)
{
	double share = tb_json_number(report->json, "run.throttled_share");
	if (share >= 0.05)
		tb_report_add_finding(
			report, "throttled",
			tb_json_true(report->json, "run.default_threads") ? TB_INFO : TB_WARNING,
			tb_format("the quota throttled the run in %s of its periods",
				  tb_show_share(share).text),
			tb_format("use --threads %g or fewer, or raise the quota",
				  tb_json_number(tb_report_machine(report), "budget.threads")));
}

static bool has_feature(const cJSON *machine, const char *name)
{
	TB_EACH_JSON(feature, tb_json_at(machine, "cpu.features"))
		if (tb_equal(cJSON_GetStringValue(feature), name))
			return true;
	return false;
}

void tb_rule_old_blas_kernel(struct tb_report *report)
{
	static const char before_avx2[] =
		"Katmai Prescott Core2 Penryn Dunnington Nehalem Atom Nano Opteron Barcelona "
		"Bobcat Sandybridge Bulldozer Piledriver Steamroller generic";
	const cJSON *machine = tb_report_machine(report);
	const char *forced = tb_json_text(machine, "variables.OPENBLAS_CORETYPE");
	bool avx512 = has_feature(machine, "avx512vl");
	TB_EACH(row, &report->results) {
		const char *kernel = tb_equal(tb_json_text(row->details, "blas_name"), "OpenBLAS")
					     ? tb_json_text_or(row->details, "blas_kernel", "")
					     : "";
		bool ancient =
			has_feature(machine, "avx2") && tb_has_word(before_avx2, " ", kernel);
		if (!ancient && !(avx512 && tb_has_word("Haswell Zen", " ", kernel)))
			continue;
		tb_report_add_finding(
			report, "old-blas-kernel", ancient ? TB_WARNING : TB_INFO,
			tb_format(
				"OpenBLAS runs its %s kernel%s, which leaves this CPU's %s unused",
				kernel, forced ? ", as OPENBLAS_CORETYPE tells it to" : "",
				ancient ? "AVX2 and FMA" : "AVX-512"),
			forced ? tb_strdup("unset OPENBLAS_CORETYPE")
			       : tb_format("upgrade OpenBLAS, or export OPENBLAS_CORETYPE=%s",
					   avx512 ? "SkylakeX" : "Haswell"));
		return;
	}
}

void tb_rule_blas_ignores_variable(struct tb_report *report)
{
	const cJSON *variables = tb_json_at(tb_report_machine(report), "variables");
	const char *value = tb_json_text(variables, "OPENBLAS_NUM_THREADS");
	TB_EACH(row, &report->results) {
		if (!value || tb_json_text(variables, "OMP_NUM_THREADS") ||
		    !tb_equal(tb_json_text(row->details, "blas_name"), "OpenBLAS") ||
		    !tb_equal(tb_json_text(row->details, "blas_threading"), "openmp"))
			continue;
		tb_report_add_finding(
			report, "variable-had-no-effect", TB_WARNING,
			tb_format("OPENBLAS_NUM_THREADS=%s does nothing for programs on %s: that "
				  "is the OpenMP build, which will use all CPUs",
				  value, tb_json_text_or(row->details, "blas_path", "?")),
			tb_strdup("export OMP_NUM_THREADS=\"$OPENBLAS_NUM_THREADS\""));
		return;
	}
}
