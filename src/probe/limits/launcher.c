#include "probe/limits/launcher.h"

#include <math.h>

#include "os/environment.h"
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
	{ .name = "torchrun",
	  .sign = "LOCAL_WORLD_SIZE",
	  .rank = "RANK",
	  .ranks = "WORLD_SIZE",
	  .local_rank = "LOCAL_RANK",
	  .local_ranks = "LOCAL_WORLD_SIZE" },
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

/* The first of these variables that holds a whole number. */
static double first_number(const struct tb_strings *env, const char *names)
{
	char *copy = tb_strdup(names);
	char *rest = copy;
	double number = NAN;
	while (rest && isnan(number)) {
		const char *name = strsep(&rest, " ");
		uint64_t whole;
		if (tb_parse_whole(tb_env_get(env, name), &whole) && whole <= INT32_MAX)
			number = (double)whole;
	}
	free(copy);
	return number;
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

struct tb_launcher tb_launcher_of(const struct tb_strings *env)
{
	for (size_t i = 0; i < TB_COUNT(launchers); i++) {
		if (isnan(first_number(env, launchers[i].sign)))
			continue;
		struct tb_launcher launcher = {
			.name = launchers[i].name,
			.rank = first_number(env, launchers[i].rank),
			.ranks = first_number(env, launchers[i].ranks),
			.local_rank = first_number(env, launchers[i].local_rank),
			.local_ranks = first_number(env, launchers[i].local_ranks),
		};
		/* Not SLURM_NTASKS, which a batch script has although it is one process. */
		if (tb_equal(launcher.name, TB_SLURM_LAUNCHER))
			launcher.local_ranks =
				tb_slurm_list_entry(tb_env_get(env, "SLURM_STEP_TASKS_PER_NODE"),
						    first_number(env, "SLURM_NODEID"));
		return launcher;
	}
	return (struct tb_launcher){ NULL, NAN, NAN, NAN, NAN };
}
