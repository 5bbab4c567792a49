#include "probe/limits/launcher.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/environment.h"
#include "os/file.h"
#include "util/number.h"

/* Each is a list of variables with spaces between, of which the first usable one counts. */
struct launcher_variables {
	const char *name;
	const char *sign; /* shows that this launcher is in use */
	const char *rank, *ranks, *local_rank, *local_ranks;
};

/* MPI comes first: under mpirun in a Slurm job, SLURM_* describes the batch script. */
static const struct launcher_variables launchers[] = {
	{ .name = "openmpi",
	  .sign = "OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_LOCAL_SIZE",
	  .rank = "OMPI_COMM_WORLD_RANK",
	  .ranks = "OMPI_COMM_WORLD_SIZE",
	  .local_rank = "OMPI_COMM_WORLD_LOCAL_RANK",
	  .local_ranks = "OMPI_COMM_WORLD_LOCAL_SIZE" },
	{ .name = "mpich",
	  .sign = "MPI_LOCALNRANKS",
	  .rank = "PMI_RANK PMI_ID",
	  .ranks = "PMI_SIZE",
	  .local_rank = "MPI_LOCALRANKID",
	  .local_ranks = "MPI_LOCALNRANKS" },
	{ .name = TB_SLURM_LAUNCHER,
	  .sign = "SLURM_PROCID",
	  .rank = "SLURM_PROCID",
	  .ranks = "SLURM_STEP_NUM_TASKS",
	  .local_rank = "SLURM_LOCALID",
	  .local_ranks = "" },
	{ .name = "pmi",
	  .sign = "PMI_RANK PMI_ID PMIX_RANK",
	  .rank = "PMI_RANK PMI_ID PMIX_RANK",
	  .ranks = "PMI_SIZE",
	  .local_rank = "",
	  .local_ranks = "" },
};

static const struct launcher_variables torchrun = { .name = "torchrun",
						    .sign = "LOCAL_WORLD_SIZE",
						    .rank = "RANK",
						    .ranks = "WORLD_SIZE",
						    .local_rank = "LOCAL_RANK",
						    .local_ranks = "LOCAL_WORLD_SIZE" };

/* LOCAL_SIZE is too common a name to be the sign. */
static const struct launcher_variables deepspeed = { .name = "deepspeed",
						     .sign = "LOCAL_RANK",
						     .rank = "RANK",
						     .ranks = "WORLD_SIZE",
						     .local_rank = "LOCAL_RANK",
						     .local_ranks = "LOCAL_SIZE" };

/* The first of these variables that holds a whole number. */
static double first_number(const struct tb_strings *env, const char *names)
{
	uint64_t whole;
	TB_EACH_PART(name, names, " ")
		if (tb_parse_whole(tb_env_get(env, name), &whole) && whole <= INT32_MAX)
			return (double)whole;
	return NAN;
}

double tb_slurm_list_entry(const char *list, double node)
{
	for (; list && node >= 0; list = tb_after(strchr(list, ','), ",")) {
		char *end;
		long count = strtol(list, &end, 10);
		const char *times = tb_after(end, "(x");
		double repeats = times ? tb_leading_number(times) : 1;
		if (end == list || count < 0)
			break;
		if (node < repeats)
			return (double)count;
		node -= repeats;
	}
	return NAN;
}

/*
 * With --pty only the first task runs, as a shell. Steps that the shell starts inherit the
 * variables, but their input is a pipe.
 */
static bool is_slurm_shell(const struct tb_strings *env)
{
	if (isnan(first_number(env, "SLURM_PTY_PORT SLURM_PTY_WIN_COL")) ||
	    first_number(env, "SLURM_PROCID") != 0)
		return false;
	struct stat input;
	char *path = tb_format("/proc/%.0f/fd/0", first_number(env, "SLURM_TASK_PID"));
	bool has_pipe = stat(path, &input) == 0 && S_ISFIFO(input.st_mode);
	free(path);
	return !has_pipe;
}

static struct tb_launcher read_launcher(const struct launcher_variables *variables,
					const struct tb_strings *env)
{
	if (!variables || isnan(first_number(env, variables->sign)))
		return (struct tb_launcher){ NULL, NAN, NAN, NAN, NAN };
	struct tb_launcher launcher = {
		.name = variables->name,
		.rank = first_number(env, variables->rank),
		.ranks = first_number(env, variables->ranks),
		.local_rank = first_number(env, variables->local_rank),
		.local_ranks = first_number(env, variables->local_ranks),
	};
	/* Not SLURM_NTASKS, which a batch script has although it is one process. */
	if (tb_equal(launcher.name, TB_SLURM_LAUNCHER))
		launcher.local_ranks =
			is_slurm_shell(env)
				? 1
				: tb_slurm_list_entry(tb_env_get(env, "SLURM_STEP_TASKS_PER_NODE"),
						      fmax(0, first_number(env, "SLURM_NODEID")));
	return launcher;
}

/* NULL if there is none. */
static const struct launcher_variables *outer_launcher(const struct tb_strings *env)
{
	for (size_t i = 0; i < TB_COUNT(launchers); i++)
		if (!isnan(first_number(env, launchers[i].sign)))
			return &launchers[i];
	return NULL;
}

static const struct launcher_variables *inner_launcher(const struct tb_strings *env)
{
	return isnan(first_number(env, torchrun.local_ranks)) &&
			       !isnan(first_number(env, deepspeed.local_ranks))
		       ? &deepspeed
		       : &torchrun;
}

struct tb_launchers tb_launchers_of(const struct tb_strings *env)
{
	struct tb_launchers both = { read_launcher(outer_launcher(env), env),
				     read_launcher(inner_launcher(env), env) };
	/* Job scripts often copy the outer launcher's numbers into PyTorch's variables. */
	if (both.inner.local_ranks == both.outer.local_ranks &&
	    both.inner.local_rank == both.outer.local_rank &&
	    !tb_env_get(env, "TORCHELASTIC_RUN_ID"))
		both.inner = read_launcher(NULL, env);
	return both;
}

struct tb_launcher tb_launcher_of(const struct tb_strings *env)
{
	struct tb_launchers both = tb_launchers_of(env);
	return both.inner.name ? both.inner : both.outer;
}

static bool is_in_same_rank(long pid, const struct launcher_variables *variables,
			    const struct tb_strings *env)
{
	struct tb_strings theirs = tb_env_of_process(pid);
	bool same = first_number(&theirs, variables->sign) == first_number(env, variables->sign);
	tb_strings_free(&theirs);
	return same;
}

/* It is the nearest ancestor that lacks the rank's variables. */
hwloc_bitmap_t tb_launchers_own_cpus(const struct tb_strings *env)
{
	const struct launcher_variables *variables = outer_launcher(env);
	hwloc_bitmap_t cpus = NULL;
	for (long pid = getppid(); variables && pid > 0 && !cpus;) {
		char *status = tb_root_read("", "/proc/%ld/status", pid);
		if (!is_in_same_rank(pid, variables, env))
			cpus = tb_cpuset_parse(tb_field(status, "Cpus_allowed_list"));
		pid = (long)fmax(0, tb_field_number(status, "PPid"));
		free(status);
	}
	return cpus;
}
