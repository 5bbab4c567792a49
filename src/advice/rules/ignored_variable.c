/* The finding that a variable asks for a count which a runtime does not take. */
#include "advice/lookups.h"
#include "advice/rule.h"

/* An OpenBLAS that was told to use one thread has no idle threads to spin. */
static const double NOTICEABLE_SPINNING_CPUS = 0.1;

static void find_in_run(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_dict *variables = &report->machine.variables;
	const char *value = tb_dict_text(variables, "OPENBLAS_NUM_THREADS");
	if (!value || tb_dict_text(variables, "OMP_NUM_THREADS"))
		return;
	TB_EACH(row, &report->results) {
		if (!tb_equal(tb_row_detail(row, TB_BLAS_NAME), "OpenBLAS") ||
		    !tb_equal(tb_row_detail(row, TB_BLAS_THREADING), "openmp"))
			continue;
		tb_found(out, TB_WARNING,
			 "OPENBLAS_NUM_THREADS=%s does nothing for programs on %s: that is the "
			 "OpenMP build, which will use all CPUs",
			 value, tb_text_or(tb_row_detail(row, TB_BLAS_PATH), "?"));
		tb_fix(out, "export OMP_NUM_THREADS=\"$OPENBLAS_NUM_THREADS\"");
		return;
	}
}

static bool ran_more(const struct tb_process_facts *process, double asked)
{
	return process->peak_running > asked;
}

/* A program with OpenMP as well, such as PyTorch, may only have loaded the other runtime. */
static bool ran_more_without_openmp(const struct tb_process_facts *process, double asked)
{
	return !tb_has_openmp(process) && ran_more(process, asked);
}

/* Where the runtime does read the variable, only its own threads can show that it was ignored. */
static bool has_larger_team(const struct tb_process_facts *process, double asked)
{
	return process->openmp_workers > asked && process->openmp_teams == 1;
}

static bool has_spinning_pool(const struct tb_process_facts *process, double asked)
{
	return asked == 1 && process->spinning_cpus > NOTICEABLE_SPINNING_CPUS;
}

static const struct trap {
	const char *variable, *runtime;
	bool (*was_ignored)(const struct tb_process_facts *process, double asked);
	const char *fix;
} traps[] = {
	{ "OPENBLAS_NUM_THREADS", "openblas-openmp", ran_more,
	  "its OpenMP build of OpenBLAS reads only OMP_NUM_THREADS" },
	{ "TBB_NUM_THREADS", "tbb", ran_more,
	  "oneTBB reads no variable: call tbb::global_control" },
	{ "OMP_NUM_THREADS", "onnxruntime", ran_more_without_openmp,
	  "set ONNX Runtime's intra_op_num_threads" },
	{ "OMP_NUM_THREADS", "tbb", ran_more_without_openmp,
	  "oneTBB reads no variable: call tbb::global_control" },
	{ "OPENBLAS_NUM_THREADS", "openblas", has_spinning_pool,
	  "look for a call that sets the count, or for several callers" },
	{ "OMP_NUM_THREADS", "libgomp", has_larger_team,
	  "look for a call or a num_threads clause that sets the count" },
};

static const struct trap *trap_of(const struct tb_process_facts *process)
{
	for (const struct trap *trap = traps; trap < traps + TB_COUNT(traps); trap++) {
		double asked = tb_variable_number(process, trap->variable);
		if (tb_has_runtime(process, trap->runtime) && asked >= 1 &&
		    trap->was_ignored(process, asked))
			return trap;
	}
	return NULL;
}

static void find_in_watch(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(process, &report->watch.processes) {
		const struct trap *trap = trap_of(process);
		if (!trap)
			continue;
		tb_found(out, TB_WARNING, "%s was started with %s=%g, but had %g threads",
			 tb_process_name(process), trap->variable,
			 tb_variable_number(process, trap->variable), process->peak_threads);
		tb_fix(out, "%s", trap->fix);
		return;
	}
}

void tb_rule_variable_had_no_effect(const struct tb_report *report, struct tb_finder *out)
{
	if (report->kind == TB_RUN_REPORT)
		find_in_run(report, out);
	else
		find_in_watch(report, out);
}
