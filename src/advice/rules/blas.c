/* Findings about the BLAS that a run measured, or that a watched program uses. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"

static const char *const kernels_before_avx2[] = {
	"Katmai",    "Prescott",   "Core2",	  "Penryn",    "Dunnington", "Nehalem",
	"Atom",	     "Nano",	   "Opteron",	  "Barcelona", "Bobcat",     "Sandybridge",
	"Bulldozer", "Piledriver", "Steamroller", "generic",   NULL
};
static const char *const kernels_with_avx2[] = { "Haswell", "Zen", NULL };

static const double LEAST_EXTRA_CPUS = 0.5;
static const double LEAST_SUSTAINED_LOSS = 0.1;

void tb_rule_old_blas_kernel(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	bool has_avx2 = tb_strings_has(&machine->cpu.features, "avx2");
	bool has_avx512 = tb_strings_has(&machine->cpu.features, "avx512vl");
	bool is_forced = tb_dict_text(&machine->variables, "OPENBLAS_CORETYPE") != NULL;
	TB_EACH(row, &report->results) {
		if (!tb_equal(tb_row_detail(row, TB_BLAS_NAME), "OpenBLAS"))
			continue;
		const char *kernel = tb_row_detail(row, TB_BLAS_KERNEL);
		bool lacks_avx2 = has_avx2 && tb_index_of(kernels_before_avx2, kernel) >= 0;
		bool lacks_avx512 = has_avx512 && tb_index_of(kernels_with_avx2, kernel) >= 0;
		if (!lacks_avx2 && !lacks_avx512)
			continue;
		tb_found(out, lacks_avx2 ? TB_WARNING : TB_INFO,
			 "OpenBLAS runs its %s kernel%s, which leaves this CPU's %s unused", kernel,
			 is_forced ? ", as OPENBLAS_CORETYPE tells it to" : "",
			 lacks_avx2 ? "AVX2 and FMA" : "AVX-512");
		if (is_forced)
			tb_fix(out, "unset OPENBLAS_CORETYPE");
		else
			tb_fix(out, "upgrade OpenBLAS, or export OPENBLAS_CORETYPE=%s",
			       has_avx512 ? "SkylakeX" : "Haswell");
		return;
	}
}

void tb_rule_blas_threads_clamped(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(row, &report->results) {
		double granted = tb_row_counter(row, TB_BLAS_THREADS);
		if (!(granted < tb_row_threads(row)))
			continue;
		/* A large machine outgrows the limit of a common build, whatever the user does. */
		bool is_expected =
			granted > 1 && (report->run.default_threads || report->run.whole_suite);
		tb_found(out, is_expected ? TB_INFO : TB_WARNING,
			 "%s took only %g of the %g threads that it was given",
			 tb_text_or(tb_row_detail(row, TB_BLAS_PATH), "the BLAS"), granted,
			 tb_row_threads(row));
		tb_fix(out, "name a threaded build with a higher limit, with --axis blas=PATH");
		return;
	}
}

/* Beyond those that the case may keep busy. */
static double extra_cpus(const struct tb_row *row)
{
	const struct tb_traits *traits = &row->traits;
	if (!tb_row_detail(row, TB_BLAS_PATH) || traits->callers > 1 || traits->streams > 1 ||
	    traits->extra_threads > 0)
		return NAN;
	return tb_row_counter(row, TB_CPUS_USED) - tb_row_threads(row);
}

void tb_rule_blas_ignores_threads(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, extra_cpus, LEAST_EXTRA_CPUS);
	if (!row)
		return;
	tb_found(out, TB_INFO,
		 "%s kept %.1f CPUs busy, so %s does not keep to the count of threads, and such "
		 "rows flatter it",
		 tb_case_in_words(out, row), tb_row_counter(row, TB_CPUS_USED),
		 tb_row_detail(row, TB_BLAS_PATH));
	tb_fix(out, "confine it with --axis placement=compact; for MKL, set MKL_THREADING_LAYER to "
		    "GNU or INTEL");
}

static double sustained_loss(const struct tb_row *row)
{
	return 1 - tb_row_counter(row, TB_SUSTAINED_SHARE);
}

void tb_rule_slows_under_load(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, sustained_loss, LEAST_SUSTAINED_LOSS);
	/* The whole interval of its last rate must lie below its first rate. */
	if (!row || !(tb_row_interval(row).high * (1 - sustained_loss(row)) < tb_row_median(row)))
		return;
	tb_found(out, TB_INFO,
		 "%s fell to %s of their first rate in %g s of load, as when clocks drop for heat "
		 "or power",
		 tb_case_in_words(out, row), tb_show_share(1 - sustained_loss(row)).text,
		 row->traits.load_seconds);
	tb_fix(out,
	       "plan long jobs by the sustained rate, and check the cooling and the power limit");
}

static bool was_given_count(const struct tb_process_facts *process,
			    const struct tb_runtime *runtime)
{
	TB_EACH(variable, &process->variables)
		if (tb_runtime_reads(runtime, variable->name) &&
		    tb_leading_number(variable->text) > 0)
			return true;
	return false;
}

/* What a program sets in its own environment cannot be seen from outside, but its effect can. */
void tb_rule_blas_default_pool(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_budget_facts *budget = &report->machine.budget;
	TB_EACH(process, &report->watch.processes) {
		const struct tb_runtime *blas = tb_shared_pool(process);
		if (!blas || was_given_count(process, blas))
			continue;
		double pool = blas->build_limit ? fmin(budget->allowed_cpus, blas->build_limit)
						: budget->allowed_cpus;
		/* A full pool is right, unless it does not fit. */
		bool is_crowded = fmax(pool, report->watch.mean_runnable) > budget->max_threads;
		if (!(pool >= 2 && process->peak_threads >= pool && is_crowded))
			continue;
		tb_found(out, TB_INFO,
			 "%s has %s's full pool of %g threads: no variable was set when it "
			 "started, and one set after the library has loaded has no effect",
			 tb_process_name(process), tb_text_or(blas->title, blas->name), pool);
		tb_fix(out, "for fewer, %s must be exported before the process starts",
		       blas->set_by);
		return;
	}
}
