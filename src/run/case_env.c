#include "run/case_env.h"

#include <math.h>

#include "os/environment.h"
#include "probe/runtimes/settings.h"
#include "run/case_gpus.h"
#include "util/number.h"

/* Leftovers that would make a case run something other than what its id says. */
static const char *const cleared[] = {
	/* These bind the thread that merely loads an OpenMP runtime. */
	"OMP_PROC_BIND",
	"OMP_PLACES",
	"GOMP_CPU_AFFINITY",
	"KMP_AFFINITY",
	"KMP_HW_SUBSET",
	/* These override or cap the thread count. */
	"OMP_THREAD_LIMIT",
	"OMP_DYNAMIC",
	"MKL_NUM_THREADS",
	"MKL_DOMAIN_NUM_THREADS",
	"BLIS_NUM_THREADS",
	"BLIS_NT",
	"BLIS_JC_NT",
	"BLIS_PC_NT",
	"BLIS_IC_NT",
	"BLIS_JR_NT",
	"BLIS_IR_NT",
	/* This makes every launch synchronous. */
	"CUDA_LAUNCH_BLOCKING",
	/* These change what a dtype means. */
	"NVIDIA_TF32_OVERRIDE",
	"CUBLAS_EMULATE_SINGLE_PRECISION",
	"CUBLAS_EMULATE_DOUBLE_PRECISION",
};

static void prepare_for_benchmark(struct tb_strings *env, double threads)
{
	for (size_t i = 0; i < TB_COUNT(cleared); i++)
		tb_env_unset(env, cleared[i]);
	/* OpenBLAS starts its threads at load, and lowering the count later ends none of them. */
	tb_env_set(env, "OPENBLAS_NUM_THREADS", "1");
	tb_env_set(env, "OMP_NUM_THREADS", tb_show_exact(threads).text);
}

struct tb_dict tb_case_settings(const struct tb_case *of)
{
	struct tb_dict settings = { 0 };
	double threads = tb_dict_number(&of->values, TB_THREADS);
	if (of->program && !isnan(threads) && !of->threads_set_nothing)
		settings = tb_forced_settings((unsigned)threads, &of->variables);
	TB_EACH(variable, &of->variables)
		tb_dict_set(&settings, variable);
	return settings;
}

struct tb_strings tb_case_env(const struct tb_machine *machine, const struct tb_case *of)
{
	struct tb_strings env = tb_strings_copy(&machine->env);
	struct tb_dict settings = tb_case_settings(of);
	if (!of->program)
		prepare_for_benchmark(&env, tb_dict_number(&of->values, TB_THREADS));
	tb_hide_other_gpus(machine, of, &env);
	tb_apply_settings(&env, &settings);
	tb_dict_free(&settings);
	return env;
}
