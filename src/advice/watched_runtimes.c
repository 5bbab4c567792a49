/* Findings about the runtimes inside watched processes. Each is made for the first that shows it.
 */
#include <math.h>
#include <strings.h>

#include "advice/advice.h"
#include "process/proc_stat.h"
#include "util/number.h"

/* Returns whether it added its finding. */
typedef bool process_rule(struct tb_report *report, const cJSON *process, const char *name);

static bool has(const cJSON *process, const char *runtime)
{
	return tb_json_member(tb_json_at(process, "runtimes"), runtime);
}

static bool has_openmp(const cJSON *process)
{
	return has(process, "libgomp") || has(process, "libomp") || has(process, "libiomp5");
}

static double variable(const cJSON *process, const char *name)
{
	return tb_leading_number(tb_json_text(tb_json_at(process, "variables"), name));
}

static double budget_of(const struct tb_report *report, const char *key)
{
	return tb_json_number(tb_json_at(tb_report_machine(report), "budget"), key);
}

static bool team_per_caller(struct tb_report *report, const cJSON *process, const char *name)
{
	double team = variable(process, "OMP_NUM_THREADS") >= 1
			      ? variable(process, "OMP_NUM_THREADS")
			      : budget_of(report, "allowed_cpus");
	double workers = tb_json_number(process, "openmp_workers"),
	       threads = tb_json_number(process, "peak_threads"),
	       budget = budget_of(report, "max_threads");
	/* One team can be seen at two barriers, and libomp shows none, so the counts must agree. */
	double teams = fmin(tb_json_number(process, "openmp_teams"),
			    floor(fmin(workers / (team - 1), (threads - 1 + team - 1) / team)));
	if (has_openmp(process) && isnan(workers) && team > 1 && threads > 2 * team) {
		tb_report_add_finding(
			report, "cannot-tell", TB_INFO,
			tb_format("%s has %g threads and OpenMP teams of %g, which may be a team "
				  "per caller, but its threads may not be inspected",
				  name, threads, team),
			tb_strdup("start it under tbench watch -- COMMAND"));
		return true;
	}
	if (!(team > 1 && workers > 0 && teams >= 2))
		return false;
	tb_report_add_finding(
		report, "team-per-caller", teams * team > budget ? TB_WARNING : TB_INFO,
		tb_format("%s reached %g threads: about %g callers each have an OpenMP team of %g, "
			  "on a budget of %g",
			  name, threads, teams, team, budget),
		tb_format("export OMP_NUM_THREADS=%g  # or have fewer callers: callers x team must "
			  "fit the budget; OMP_THREAD_LIMIT does not help",
			  fmax(1, floor(budget / teams))));
	return true;
}

static bool two_openmp_runtimes(struct tb_report *report, const cJSON *process, const char *name)
{
	struct tb_strings paths = { 0 };
	TB_EACH_JSON(runtime, tb_json_at(process, "runtimes"))
		if (cJSON_IsString(runtime) && runtime->string &&
		    (tb_is_openmp_runtime(runtime->string) ||
		     tb_ends_with(runtime->string, " again")))
			tb_strings_add(&paths, runtime->valuestring);
	bool found = paths.count > 1, fatal = has(process, "libomp") && has(process, "libiomp5");
	char *list = tb_strings_join(&paths, " and ");
	if (found)
		tb_report_add_finding(
			report, "two-openmp-runtimes", fatal ? TB_ERROR : TB_WARNING,
			tb_format("%s has loaded %s, %s", name, list,
				  fatal ? "which can abort it"
					: "whose teams compete for the same CPUs"),
			tb_strdup(has(process, "mkl") && has(process, "libgomp")
					  ? "export MKL_THREADING_LAYER=GNU"
					  : "install libraries that are built against one OpenMP "
					    "runtime, as conda-forge's are"));
	free(list);
	tb_strings_free(&paths);
	return found;
}

static char *stop_spinning(const cJSON *process)
{
	return tb_format("export%s%s%s", has(process, "libgomp") ? " OMP_WAIT_POLICY=passive" : "",
			 has(process, "libomp") || has(process, "libiomp5") ? " KMP_BLOCKTIME=0"
									    : "",
			 has(process, "openblas") ? " OPENBLAS_THREAD_TIMEOUT=4" : "");
}

static bool idle_spinning(struct tb_report *report, const cJSON *process, const char *name)
{
	double spinning = tb_json_number(process, "spinning_cpus"),
	       others = tb_json_number(process, "other_cpus");
	if (spinning >= 0.25 && spinning >= 0.4 * others &&
	    tb_json_number(report->json, "watch.seconds") >= 0.7) {
		tb_report_add_finding(report, "idle-spinning", TB_WARNING,
				      tb_format("idle workers of %s burnt about %.1f CPUs spinning",
						name, spinning),
				      stop_spinning(process));
		return true;
	}
	if (!isnan(spinning) || !has_openmp(process) ||
	    !(others >= 0.5 && tb_json_number(process, "main_cpus") < 0.2))
		return false;
	bool told_to = strcasecmp(tb_json_text_or(process, "variables.OMP_WAIT_POLICY", ""),
				  "active") == 0;
	tb_report_add_finding(
		report, told_to ? "idle-spinning" : "cannot-tell", told_to ? TB_WARNING : TB_INFO,
		tb_format("other threads of %s used %.1f CPUs while its main thread slept%s; "
			  "without perf events, sampling cannot tell spinning from work",
			  name, others,
			  told_to ? ", and OMP_WAIT_POLICY=active tells them to spin" : ""),
		stop_spinning(process));
	return true;
}

/* Whether the process shows more threads than `asked`, and the runtime is the one to blame. */
static bool exceeds(const cJSON *process, const char *variable_name, const char *runtime,
		    double asked)
{
	/* Where the runtime does read the variable, only its own workers can show otherwise. */
	if (tb_equal(runtime, "libgomp"))
		return tb_json_number(process, "openmp_workers") > asked &&
		       tb_json_number(process, "openmp_teams") == 1;
	if (tb_equal(runtime, "openblas"))
		return asked == 1 && tb_json_number(process, "spinning_cpus") > 0.1;
	/* A program with OpenMP as well, such as PyTorch, may only have loaded the other runtime.
	 */
	if (tb_equal(variable_name, "OMP_NUM_THREADS") && has_openmp(process))
		return false;
	return tb_json_number(process, "peak_running") > asked;
}

static bool variable_had_no_effect(struct tb_report *report, const cJSON *process, const char *name)
{
	static const struct {
		const char *variable, *runtime, *instead;
	} traps[] = {
		{ "OPENBLAS_NUM_THREADS", "openblas-openmp",
		  "its OpenMP build of OpenBLAS reads only OMP_NUM_THREADS" },
		{ "TBB_NUM_THREADS", "tbb", "oneTBB reads no variable: call tbb::global_control" },
		{ "OMP_NUM_THREADS", "onnxruntime", "set ONNX Runtime's intra_op_num_threads" },
		{ "OMP_NUM_THREADS", "tbb", "oneTBB reads no variable: call tbb::global_control" },
		{ "OPENBLAS_NUM_THREADS", "openblas",
		  "look for a call that sets the count, or for several callers" },
		{ "OMP_NUM_THREADS", "libgomp",
		  "look for a call or a num_threads clause that sets the count" },
	};

	for (size_t i = 0; i < TB_COUNT(traps); i++) {
		double asked = variable(process, traps[i].variable);
		if (!has(process, traps[i].runtime) || !(asked >= 1) ||
		    !exceeds(process, traps[i].variable, traps[i].runtime, asked))
			continue;
		tb_report_add_finding(report, "variable-had-no-effect", TB_WARNING,
				      tb_format("%s was started with %s=%g, but had %g threads",
						name, traps[i].variable, asked,
						tb_json_number(process, "peak_threads")),
				      tb_strdup(traps[i].instead));
		return true;
	}
	return false;
}

/* What a program sets in its own environment cannot be seen from outside, but its effect can. */
static bool blas_default_pool(struct tb_report *report, const cJSON *process, const char *name)
{
	double pool = fmin(budget_of(report, "allowed_cpus"), 64);
	if (!has(process, "openblas") || variable(process, "OPENBLAS_NUM_THREADS") > 0 ||
	    variable(process, "OMP_NUM_THREADS") > 0 || pool < 2 ||
	    !(tb_json_number(process, "peak_threads") >= pool))
		return false;
	tb_report_add_finding(
		report, "blas-default-pool", TB_INFO,
		tb_format("%s has OpenBLAS's full pool of %g threads: no variable was set when it "
			  "started, and one set after the library has loaded has no effect",
			  name, pool),
		tb_strdup("for fewer, OPENBLAS_NUM_THREADS must be exported before the process "
			  "starts"));
	return true;
}

static bool unreadable(struct tb_report *report, const cJSON *process, const char *name)
{
	if (!cJSON_IsFalse(tb_json_at(process, "readable")) ||
	    !(tb_json_number(process, "peak_rss_bytes") > 0))
		return false;
	tb_report_add_finding(report, "cannot-tell", TB_INFO,
			      tb_format("the libraries and variables of %s may not be read, so its "
					"runtimes are unknown",
					name),
			      tb_strdup("watch it as the user that it runs as"));
	return true;
}

void tb_rule_watched_runtimes(struct tb_report *report)
{
	static process_rule *const rules[] = { team_per_caller,	  two_openmp_runtimes,
					       idle_spinning,	  variable_had_no_effect,
					       blas_default_pool, unreadable };
	for (size_t i = 0; i < TB_COUNT(rules); i++)
		TB_EACH_JSON(process, tb_json_at(report->json, "watch.processes"))
			if (rules[i](report, process, tb_json_text_or(process, "name", "?")))
				break;
}
