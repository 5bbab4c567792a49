/* Which runtimes a process has, how many OpenMP teams, and whether its idle workers spin. */
#include <math.h>
#include <unistd.h>

#include "probe/runtimes/variables.h"
#include "util/number.h"
#include "watch/watch.h"

enum { MOST_SAMPLERS = 16, BUSY_NS = 30000000 };

struct look {
	struct tb_watch *watch;
	const struct tb_live_process *process;
	struct tb_process_summary *summary;
	bool has_openmp, has_yielding_runtime, sleeps_known;
	unsigned samplers, workers;
	struct tb_index barriers;
};

static void count_migrations(struct look *look, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_thread_group *group = &look->watch->groups.items[notes->group];
	double migrations = tb_inspect_migrations(look->process->pid, thread->id);
	if (isnan(migrations))
		return;
	group->migrations = fmax(group->migrations, 0) + fmax(migrations - notes->migrations, 0);
	notes->migrations = migrations;
}

static void find_team(struct look *look, const struct tb_live_thread *thread, bool has_run)
{
	struct tb_thread_notes *notes = thread->notes;
	uint64_t barrier = 0;
	enum tb_sleep sleep = has_run ? tb_inspect_sleep(look->process->pid, thread->id,
							 &look->summary->runtimes, &barrier)
				      : TB_SLEEP_UNKNOWN;
	look->sleeps_known |= sleep != TB_SLEEP_UNKNOWN;
	if (sleep == TB_SLEEP_IN_OPENMP) {
		notes->in_openmp = true;
		notes->barrier = barrier;
	}
	look->workers += notes->in_openmp;
	if (notes->barrier)
		tb_index_add(&look->barriers, tb_show_exact((double)notes->barrier).text);
}

/* OpenBLAS and libomp spin on sched_yield(): time in the kernel, with no I/O and no faults. */
static bool has_been_yielding(const struct look *look, const struct tb_live_thread *thread,
			      double cpu_ns)
{
	struct tb_thread_notes *notes = thread->notes;
	double io_calls = tb_inspect_io_calls(look->process->pid, thread->id);
	double system_ns = (thread->stat.system_ticks - notes->system_ticks) * 1e9 /
			   (double)sysconf(_SC_CLK_TCK);
	double errands =
		io_calls - notes->io_calls + thread->stat.minor_faults - notes->minor_faults;
	notes->system_ticks = thread->stat.system_ticks;
	notes->minor_faults = thread->stat.minor_faults;
	notes->io_calls = io_calls;
	return system_ns > 0.5 * cpu_ns && errands < cpu_ns / 1e6;
}

/* Judges the CPU time that a thread has used since the last look. */
static void find_spinning(struct look *look, const struct tb_live_thread *thread, double cpu_ns)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_process_summary *summary = look->summary;
	if (notes->sampler)
		tb_perf_sampler_count(notes->sampler, &summary->runtimes, &notes->perf_samples,
				      &notes->perf_samples_in_openmp);
	else if (look->has_openmp && look->samplers < MOST_SAMPLERS)
		notes->sampler = tb_perf_sampler_start(thread->id);
	look->samplers += notes->sampler != NULL;
	bool spins = (look->has_yielding_runtime && has_been_yielding(look, thread, cpu_ns)) ||
		     (notes->perf_samples >= 3 &&
		      notes->perf_samples_in_openmp >= 0.8 * notes->perf_samples);
	if (spins || notes->perf_samples >= 3 || !look->has_openmp)
		summary->spinning_ns = fmax(summary->spinning_ns, 0) + (spins ? cpu_ns : 0);
}

static void look_at_thread(struct look *look, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	bool is_main = thread->id == look->process->pid;
	if (isnan(notes->migrations) && thread->is_new)
		notes->judged_cpu_ns = thread->cpu_ns;
	bool has_run = thread->cpu_ns != notes->looked_at_cpu_ns;
	double unjudged_ns = thread->cpu_ns - notes->judged_cpu_ns;
	if (has_run)
		count_migrations(look, thread);
	if (look->has_openmp && !is_main)
		find_team(look, thread, has_run);
	if ((look->has_openmp || look->has_yielding_runtime) && !is_main &&
	    unjudged_ns >= BUSY_NS) {
		find_spinning(look, thread, unjudged_ns);
		notes->judged_cpu_ns = thread->cpu_ns;
	}
	notes->looked_at_cpu_ns = thread->cpu_ns;
}

static void read_setup(struct look *look)
{
	struct tb_process_summary *summary = look->summary;
	struct tb_strings env = tb_inspect_environment(summary->pid);
	summary->readable |= tb_read_mapped_runtimes(summary->pid, &summary->runtimes);
	if (env.count) {
		cJSON_Delete(summary->variables);
		summary->variables = tb_thread_variables(&env);
	}
	tb_strings_free(&env);
	TB_EACH(runtime, &summary->runtimes) {
		look->has_openmp |= tb_is_openmp_runtime(runtime->name);
		look->has_yielding_runtime |=
			tb_has_word("openblas libomp libiomp5", " ", runtime->name);
	}
}

void tb_watch_look(struct tb_watch *watch, const struct tb_live_process *process)
{
	struct look look = { .watch = watch, .process = process, .summary = process->notes };
	read_setup(&look);
	TB_EACH(thread, &process->threads)
		look_at_thread(&look, thread);
	if (look.sleeps_known)
		look.summary->openmp_workers = fmax(look.summary->openmp_workers, look.workers);
	if (look.barriers.keys.count)
		look.summary->openmp_teams =
			fmax(look.summary->openmp_teams, (double)look.barriers.keys.count);
	tb_index_free(&look.barriers);
}
