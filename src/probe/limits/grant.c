#include "probe/limits/grant.h"

#include <math.h>

#include "os/environment.h"
#include "os/file.h"
#include "probe/limits/launcher.h"
#include "util/number.h"

/* These give NAN where the variable does not say. */
typedef double grant_reader_fn(const char *value, const char *hostname);

static double read_count(const char *value, const char *hostname)
{
	(void)hostname;
	return tb_read_num_threads(value);
}

/* One may be a full name, and the other a short one. */
static bool is_same_host(const char *a, const char *b)
{
	size_t length = strcspn(a, ".");
	return b && length == strcspn(b, ".") && strncmp(a, b, length) == 0;
}

/* Entries of "HOST SLOTS", each in `words` words. A job starts on its first host. */
static double slots_in_list(const char *list, size_t words, const char *hostname)
{
	struct tb_strings all = { 0 };
	TB_EACH_PART(word, list, " \t\r\n")
		if (*word)
			tb_strings_add(&all, word);
	double own = 0;
	for (size_t i = 0; i + 1 < all.count; i += words)
		if (is_same_host(all.items[i], hostname))
			own += tb_leading_number(all.items[i + 1]);
	if (own == 0)
		own = all.count > 1 ? tb_leading_number(all.items[1]) : NAN;
	tb_strings_free(&all);
	return own;
}

static double read_lsf_hosts(const char *value, const char *hostname)
{
	return slots_in_list(value, 2, hostname);
}

/* Its lines are "HOST SLOTS QUEUE PROCESSORS". */
static double read_grid_engine_hosts(const char *path, const char *hostname)
{
	enum { WORDS_PER_LINE = 4 };
	char *lines = tb_root_read("", "%s", path);
	double slots = slots_in_list(lines, WORDS_PER_LINE, hostname);
	free(lines);
	return slots;
}

/* It has a line "Cpus = N". */
static double read_condor_ad(const char *path, const char *hostname)
{
	(void)hostname;
	char *ad = tb_root_read("", "%s", path);
	double cpus = tb_leading_number(tb_after(tb_field(ad, "Cpus"), "="));
	free(ad);
	return cpus;
}

/* The first that applies counts. A login shell may have a count, but never the sign of a job. */
static const struct {
	const char *system, *sign, *variable;
	grant_reader_fn *read;
} sources[] = {
	{ "Slurm", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_PER_TASK", read_count },
	{ "Slurm", "SLURM_CPUS_ON_NODE", "SLURM_CPUS_ON_NODE", read_count },
	{ "Grid Engine", "JOB_ID", "PE_HOSTFILE", read_grid_engine_hosts },
	{ "Grid Engine", "JOB_ID", "NSLOTS", read_count },
	{ "Torque", "PBS_JOBID", "PBS_NUM_PPN", read_count },
	{ "PBS", "PBS_JOBID", "NCPUS", read_count },
	{ "LSF", "LSB_JOBID", "LSB_MCPU_HOSTS", read_lsf_hosts },
	{ "LSF", "LSB_JOBID", "LSB_DJOB_NUMPROC", read_count },
	{ "HTCondor", "_CONDOR_MACHINE_AD", "_CONDOR_MACHINE_AD", read_condor_ad },
};

/* Those of the step if this is one, and else of the job. */
static double slurm_tasks_here(const struct tb_strings *env)
{
	double node = fmax(0, tb_read_num_threads(tb_env_get(env, "SLURM_NODEID")));
	double tasks = tb_slurm_list_entry(tb_env_get(env, "SLURM_STEP_TASKS_PER_NODE"), node);
	if (isnan(tasks))
		tasks = tb_slurm_list_entry(tb_env_get(env, "SLURM_TASKS_PER_NODE"), node);
	if (isnan(tasks) && !(tb_read_num_threads(tb_env_get(env, "SLURM_NNODES")) > 1))
		tasks = tb_read_num_threads(tb_env_get(env, "SLURM_NTASKS"));
	return fmax(tasks, 1);
}

/* The node file has a line for each MPI process, and exists only on the job's first host. */
static double pbs_processes_here(const struct tb_strings *env, const char *hostname)
{
	const char *path = tb_env_get(env, "PBS_NODEFILE");
	char *lines = path ? tb_root_read("", "%s", path) : NULL;
	char *first = lines ? tb_strndup(lines, strcspn(lines, "\r\n")) : NULL;
	double own = 0, of_first = 0;
	TB_EACH_PART(host, tb_text_or(lines, ""), "\r\n") {
		own += *host && is_same_host(host, hostname);
		of_first += *host && is_same_host(host, first);
	}
	free(first);
	free(lines);
	return fmax(fmax(own > 0 ? own : of_first, tb_launcher_of(env).local_ranks), 1);
}

/* Some variables give one process's CPUs: PBS sets NCPUS to the chunk's ompthreads. */
static double processes_here(const char *variable, const struct tb_strings *env,
			     const char *hostname)
{
	if (tb_equal(variable, "SLURM_CPUS_PER_TASK"))
		return slurm_tasks_here(env);
	return tb_equal(variable, "NCPUS") ? pbs_processes_here(env, hostname) : 1;
}

struct tb_grant tb_grant_of(const struct tb_strings *env, const char *hostname)
{
	for (size_t i = 0; i < TB_COUNT(sources); i++) {
		const char *value = tb_env_get(env, sources[i].variable);
		if (!value || !tb_env_get(env, sources[i].sign))
			continue;
		double cpus = sources[i].read(value, hostname);
		if (cpus >= 1)
			return (struct tb_grant){ sources[i].system, sources[i].variable, cpus,
						  cpus * processes_here(sources[i].variable, env,
									hostname) };
	}
	return (struct tb_grant){ NULL, NULL, NAN, NAN };
}
