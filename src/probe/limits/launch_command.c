#include "probe/limits/launch_command.h"

#include <math.h>

#include "os/environment.h"
#include "os/file.h"
#include "util/number.h"

/*
 * Each text but `name` and `count_variable` is a list with spaces between. An option that is in
 * none of them may change the count, or take a value that looks like the program.
 */
struct launcher {
	const char *name;
	const char *programs; /* also as the module of python -m */
	const char *counts;   /* the options that give the copies; NULL if none is ever certain */
	const char *flags, *with_value, *with_two_values; /* those that leave the count alone */
	const char *count_variable;			  /* that gives it, or else it is 1 */
	const char *spoilers; /* options and variables with which the count may not hold here */
	bool binds, is_server;
};

static const struct launcher launchers[] = {
	{ "torchrun", "torchrun torch.distributed.run torch.distributed.launch",
	  "--nproc-per-node --nproc_per_node",
	  .flags = "--standalone --no-python --no_python -m --module --run-path --run_path "
		   "--use-env --use_env",
	  .with_value =
		  "--nnodes --node-rank --node_rank --master-addr --master_addr --master-port "
		  "--master_port --local-addr --local_addr --rdzv-backend --rdzv_backend "
		  "--rdzv-endpoint --rdzv_endpoint --rdzv-id --rdzv_id --max-restarts "
		  "--max_restarts --log-dir --log_dir --role -r --redirects -t --tee",
	  .count_variable = "PET_NPROC_PER_NODE" },
	{ "mpirun",
	  "mpirun mpiexec mpirun.openmpi mpiexec.openmpi mpirun.mpich mpiexec.mpich "
	  "mpiexec.hydra orterun prterun",
	  "-n --n -np --np -c",
	  .flags = "--allow-run-as-root --oversubscribe --use-hwthread-cpus --report-bindings "
		   "--tag-output -q --quiet",
	  .with_value = "-x -bind-to --bind-to -wdir --wdir", .with_two_values = "-genv -env",
	  .spoilers = ": SLURM_JOB_ID PBS_NODEFILE LSB_JOBID PE_HOSTFILE HYDRA_HOST_FILE "
		      "I_MPI_HYDRA_HOST_FILE OMPI_MCA_orte_default_hostfile "
		      "PRTE_MCA_prte_default_hostfile",
	  .binds = true },
	{ "gunicorn", "gunicorn", "-w --workers", .is_server = true },
	{ "uvicorn", "uvicorn", "--workers", .spoilers = "--reload", .is_server = true },
	/* These start copies on other hosts, or read their count from a file. */
	{ "srun", "srun", .binds = true },
	{ "accelerate", "accelerate accelerate-launch accelerate.commands.launch" },
	{ "deepspeed", "deepspeed" },
};

static bool is_listed(const char *list, const char *word)
{
	return tb_has_word(list, " ", word);
}

static const struct launcher *launcher_named(const char *word)
{
	for (size_t i = 0; i < TB_COUNT(launchers); i++)
		if (is_listed(launchers[i].programs, tb_base_name(word)))
			return &launchers[i];
	return NULL;
}

/* Anywhere in the command, as behind uv run or within the line of sh -c. */
static const struct launcher *launcher_mentioned(const struct tb_strings *command)
{
	const struct launcher *found = NULL;
	char *line = tb_strings_join(command, " ");
	TB_EACH_PART(word, line, " \t\n;&|()'\"")
		if (!found)
			found = launcher_named(word);
	free(line);
	return found;
}

/* The word that names the program. `command` is not empty. */
static char *const *program_in(const struct tb_strings *command)
{
	char *const *word = command->items;
	if (!tb_after(tb_base_name(*word), "python"))
		return word;
	do
		word++;
	while (*word && **word == '-' && word[1]);
	return *word ? word : command->items;
}

/* How many of the next words belong to that option, or -1 if it is not known. */
static int values_of(const struct launcher *launcher, const char *option)
{
	if (is_listed(launcher->counts, option) || is_listed(launcher->with_value, option))
		return 1;
	if (is_listed(launcher->with_two_values, option))
		return 2;
	return is_listed(launcher->flags, option) || launcher->is_server ? 0 : -1;
}

/*
 * Sets *count to the last that the options give, if any. They end at the program, but all of a
 * server's words are its own. False at an option that is not known.
 */
static bool read_options(const struct launcher *launcher, char *const *word, const char **count)
{
	for (; *word && (**word == '-' || launcher->is_server); word++) {
		/* As in "-w4" and "--workers=4". */
		bool is_short = strlen(*word) > 2 && !isnan(tb_read_num_threads(*word + 2));
		char *option = tb_strndup(*word, is_short ? 2 : strcspn(*word, "="));
		const char *attached = *word + strlen(option);
		int values = values_of(launcher, option);
		if (is_listed(launcher->counts, option))
			*count = *attached ? attached + (*attached == '=') : word[1];
		free(option);
		if (values < 0)
			return false;
		for (values -= *attached != '\0'; values > 0 && word[1]; values--)
			word++;
	}
	return true;
}

static bool is_spoilt(const struct launcher *launcher, const struct tb_strings *command,
		      const struct tb_strings *env)
{
	TB_EACH_PART(word, launcher->spoilers, " ")
		if (tb_strings_has(command, word) || tb_env_get(env, word))
			return true;
	return false;
}

/* As it was written; NULL unless it is certain. */
static const char *count_of(const struct launcher *launcher, const struct tb_strings *command,
			    const struct tb_strings *env)
{
	char *const *program = program_in(command);
	const char *count = NULL;
	if (launcher->count_variable)
		count = tb_text_or(tb_env_get(env, launcher->count_variable), "1");
	bool is_certain = launcher->counts && launcher_named(*program) == launcher &&
			  read_options(launcher, program + 1, &count) &&
			  !is_spoilt(launcher, command, env);
	return is_certain ? count : NULL;
}

struct tb_launch_command tb_launch_command_of(const struct tb_strings *command,
					      const struct tb_strings *env)
{
	const struct launcher *launcher = launcher_mentioned(command);
	if (!launcher)
		return (struct tb_launch_command){ .copies = 1 };
	const char *count = count_of(launcher, command, env);
	double copies = tb_read_num_threads(count);
	return (struct tb_launch_command){
		.name = launcher->name,
		.copies = copies >= 1 ? copies : NAN,
		.one_per_gpu = tb_equal(count, "gpu") || tb_equal(count, "auto"),
		.one_per_cpu = tb_equal(count, "cpu") || tb_equal(count, "auto"),
		.binds = launcher->binds,
		.is_server = launcher->is_server,
	};
}
