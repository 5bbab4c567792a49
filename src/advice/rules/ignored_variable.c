/* The finding that a variable asks for a count which a runtime does not take. */
#include "advice/lookups.h"
#include "advice/rule.h"

/* A pool that was told to use one thread has no idle threads to spin. */
static const double NOTICEABLE_SPINNING_CPUS = 0.1;

/* The runtime of the BLAS that the row measured, if that is an OpenMP build; else a blank one. */
static const struct tb_runtime *measured_openmp_build(const struct tb_row *row)
{
	const char *build = NULL;
	TB_EACH_RUNTIME(runtime)
		if (tb_equal(tb_row_detail(row, TB_BLAS_NAME), runtime->title) &&
		    tb_equal(tb_row_detail(row, TB_BLAS_THREADING), "openmp"))
			build = runtime->openmp_build;
	return tb_runtime_or_blank(build);
}

static void find_in_run(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_dict *variables = &report->machine.variables;
	TB_EACH(row, &report->results) {
		const struct tb_runtime *build = measured_openmp_build(row);
		TB_EACH_NAME(name, build->ignores) {
			const char *value = tb_dict_text(variables, *name);
			if (!value || tb_dict_text(variables, build->set_by))
				continue;
			tb_found(out, TB_WARNING,
				 "%s=%s does nothing for programs on %s: that is the OpenMP build, "
				 "which will use all CPUs",
				 *name, value, tb_text_or(tb_row_detail(row, TB_BLAS_PATH), "?"));
			tb_fix(out, "export %s=\"$%s\"", build->set_by, *name);
			return;
		}
	}
}

/* One that the runtime does not read, and that asks for fewer threads than ran; or NULL. */
static const char *unread_variable(const struct tb_process_facts *process,
				   const struct tb_runtime *runtime)
{
	TB_EACH_NAME(name, runtime->ignores) {
		double asked = tb_variable_number(process, *name);
		/* A program with OpenMP too, as PyTorch, may only have loaded the other. */
		bool has_a_reader = tb_equal(*name, TB_OPENMP_THREADS) && tb_has_openmp(process);
		if (asked >= 1 && process->peak_running > asked && !has_a_reader)
			return *name;
	}
	return NULL;
}

/* Where the runtime does read the variable, only its own threads can show that it was ignored. */
static bool was_overridden(const struct tb_process_facts *process, const struct tb_runtime *runtime)
{
	double asked = tb_variable_number(process, runtime->set_by);
	if (runtime->is_openmp)
		return asked >= 1 && process->openmp_workers > asked && process->openmp_teams == 1;
	return asked == 1 && process->spinning_cpus > NOTICEABLE_SPINNING_CPUS;
}

static void find_in_watch(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(process, &report->watch.processes) {
		TB_EACH_RUNTIME(runtime) {
			const char *unread = unread_variable(process, runtime);
			if (!tb_has_runtime(process, runtime->name) ||
			    !(unread ||
			      (runtime->fix.overridden && was_overridden(process, runtime))))
				continue;
			const char *variable = tb_text_or(unread, runtime->set_by);
			tb_found(out, TB_WARNING, "%s was started with %s=%g, but had %g threads",
				 tb_process_name(process), variable,
				 tb_variable_number(process, variable), process->peak_threads);
			tb_fix(out, "%s", unread ? runtime->fix.ignored : runtime->fix.overridden);
			return;
		}
	}
}

void tb_rule_variable_had_no_effect(const struct tb_report *report, struct tb_finder *out)
{
	if (report->kind == TB_RUN_REPORT)
		find_in_run(report, out);
	else
		find_in_watch(report, out);
}
