#include "probe/limits/launcher.h"

#include <math.h>

#include "os/environment.h"
#include "util/number.h"

/* MPI comes first: under mpirun in a Slurm job, SLURM_* describes the batch script. */
static const struct {
	const char *name, *sign, *rank, *ranks, *local_rank, *local_ranks;
} launchers[] = {
	{ "openmpi", "OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE" },
	{ "mpich", "MPI_LOCALNRANKS", "PMI_RANK PMI_ID", "PMI_SIZE", "MPI_LOCALRANKID",
	  "MPI_LOCALNRANKS" },
	{ "torchrun", "LOCAL_WORLD_SIZE", "RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE" },
	{ TB_SLURM_LAUNCHER, "SLURM_PROCID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
	  "SLURM_LOCALID", "" },
	{ "pmi", "PMI_RANK PMI_ID PMIX_RANK", "PMI_RANK PMI_ID PMIX_RANK", "PMI_SIZE", "", "" },
};

/* The first of these variables that holds a whole number. */
static double first_number(const struct tb_strings *env, const char *names)
{
	char *copy = tb_strdup(names), *rest = copy;
	double number = NAN;
	uint64_t whole;
	for (const char *name; isnan(number) && (name = strsep(&rest, " "));)
		if (tb_parse_whole(tb_env_get(env, name), &whole) && whole <= INT32_MAX)
			number = (double)whole;
	free(copy);
	return number;
}

double tb_slurm_list_entry(const char *list, double node)
{
	for (; list && node >= 0; list = tb_after(strchr(list, ','), ",")) {
		char *end;
		long count = strtol(list, &end, 10);
		double repeats = tb_after(end, "(x") ? tb_leading_number(end + 2) : 1;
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
		struct tb_launcher launcher = { launchers[i].name,
						first_number(env, launchers[i].rank),
						first_number(env, launchers[i].ranks),
						first_number(env, launchers[i].local_rank),
						first_number(env, launchers[i].local_ranks) };
		/* Not SLURM_NTASKS, which a batch script has although it is one process. */
		if (tb_equal(launcher.name, TB_SLURM_LAUNCHER))
			launcher.local_ranks =
				tb_slurm_list_entry(tb_env_get(env, "SLURM_STEP_TASKS_PER_NODE"),
						    first_number(env, "SLURM_NODEID"));
		return launcher;
	}
	return (struct tb_launcher){ NULL, NAN, NAN, NAN, NAN };
}
