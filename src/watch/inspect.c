/*
 * An inspection is a closer and slower inspection of one process than a sample. It finds the
 * process's runtimes and variables, counts its OpenMP teams, and checks its masks and its heaps.
 */
#include <math.h>
#include <strings.h>

#include "os/environment.h"
#include "os/file.h"
#include "os/os.h"
#include "probe/runtimes/loaded.h"
#include "probe/runtimes/variables.h"
#include "util/number.h"
#include "watch/watch.h"

/* A smaller process cannot keep enough freed memory to matter. */
static const double LEAST_BYTES_FOR_ARENAS = 64 << 20;

struct inspection {
	struct tb_watch *watch;
	const struct tb_live_process *process;
	struct tb_process_summary *summary;
	bool sleeps_known;
	hwloc_bitmap_t pinned; /* or NULL */
	unsigned openmp_threads;
	struct tb_index barriers;
};

static void count_migrations(struct inspection *inspection, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_thread_group *group = &inspection->watch->groups.items[notes->group];
	char *sched =
		tb_root_read("", "/proc/%ld/task/%ld/sched", inspection->summary->pid, thread->id);
	double migrations = tb_field_number(sched, "se.nr_migrations");
	free(sched);
	if (isnan(migrations))
		return;
	/* fmax() turns a count that is still NAN into 0. */
	group->migrations = fmax(group->migrations, 0) + fmax(migrations - notes->migrations, 0);
	notes->migrations = migrations;
}

/* A libgomp team sleeps on one address, so the addresses count the teams. */
static void note_where_it_sleeps(struct inspection *inspection, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_process_reader *reader = &inspection->summary->reader;
	struct tb_system_call call;
	struct tb_reading reading;
	enum tb_call_state state = tb_read_system_call(reader->pid, thread->id, &call);
	if (state != TB_CALL_REFUSED)
		inspection->sleeps_known = true;
	if (state != TB_CALL_ASLEEP || call.class != TB_FUTEX_SLEEP)
		return;
	tb_start_reading(&reading, reader, inspection->process, &notes->reader, thread);
	reading.call = &call;
	tb_read_sleeper(&reading);
	if (reading.sample.activity != TB_AT_TEAM_BARRIER)
		return;
	const struct tb_code *code = tb_space_code(&reader->space, call.pc);
	notes->in_openmp = true;
	notes->barrier = code && code->file->role == TB_OPENMP_CODE ? call.arguments[0] : 0;
}

static void count_in_team(struct inspection *inspection, const struct tb_thread_notes *notes)
{
	if (notes->in_openmp)
		inspection->openmp_threads++;
	if (notes->barrier)
		tb_index_add(&inspection->barriers, tb_show_exact((double)notes->barrier).text);
}

static void check_mask(struct inspection *inspection, const struct tb_live_thread *thread)
{
	if (!inspection->pinned || inspection->summary->strayed_cpus)
		return;
	hwloc_bitmap_t cpus = tb_os_affinity(thread->id);
	if (cpus && !hwloc_bitmap_isincluded(cpus, inspection->pinned))
		inspection->summary->strayed_cpus = tb_cpuset_text(cpus);
	hwloc_bitmap_free(cpus);
}

static void inspect_thread(struct inspection *inspection, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	bool has_run = thread->cpu_ns != notes->inspected_cpu_ns;
	notes->inspected_cpu_ns = thread->cpu_ns;
	if (has_run) {
		count_migrations(inspection, thread);
		check_mask(inspection, thread);
	}
	if (!inspection->summary->reader.has_openmp || thread->id == inspection->summary->pid)
		return;
	if (has_run)
		note_where_it_sleeps(inspection, thread);
	count_in_team(inspection, notes);
}

/* Those that exec --pin gave it, or that tbench itself was confined to. A new string, or NULL. */
static char *find_pinned_cpus(const struct tb_watch *watch, const struct tb_strings *env)
{
	const struct tb_machine *machine = watch->machine;
	bool is_confined = !watch->tree.was_running &&
			   machine->budget.allowed_cpus < machine->topology.cpus.count;
	if (tb_env_get(env, TB_PINNED_VARIABLE))
		return tb_strdup(tb_env_get(env, TB_PINNED_VARIABLE));
	return is_confined ? tb_cpuset_text(machine->limits.mask.cpus ? machine->limits.mask.cpus
								      : machine->budget.allowed)
			   : NULL;
}

/* Its stack moves if the process becomes another program. */
static void read_code(const struct tb_live_process *process, const char *maps)
{
	struct tb_process_reader *reader = &((struct tb_process_summary *)process->notes)->reader;
	if (!maps || !*maps)
		return;
	if (process->stat.stack_start != reader->stack_start) {
		tb_forget_language(reader);
		TB_EACH(thread, &process->threads)
			((struct tb_thread_notes *)thread->notes)->reader =
				(struct tb_thread_reader){ 0 };
	}
	reader->stack_start = process->stat.stack_start;
	tb_space_take_maps(&reader->space, maps);
	tb_find_language(reader);
}

/* Which loaded runtimes a variable leaves with one thread. */
static void find_limits(struct inspection *inspection, const struct tb_strings *env)
{
	TB_EACH(library, &inspection->summary->runtimes) {
		const struct tb_runtime *runtime = tb_runtime_named(library->text);
		struct tb_prediction prediction = { 0 };
		if (runtime)
			prediction = tb_predict(runtime, inspection->watch->machine, env);
		const char *value = prediction.because ? tb_env_get(env, prediction.because) : NULL;
		if (prediction.threads == 1 && value) {
			char *setting = tb_format("%s=%s", prediction.because, value);
			tb_dict_set_text(&inspection->summary->limits, tb_base_name(library->name),
					 setting);
			free(setting);
		}
		free(prediction.because);
	}
}

/* Memory that is free at one inspection may be in use again at once, so it takes two. */
static void read_heaps(struct tb_process_summary *summary, double rss_bytes, const char *maps)
{
	struct tb_arenas now = { 0 };
	if (rss_bytes >= LEAST_BYTES_FOR_ARENAS && summary->peak_threads > 1)
		now = tb_read_arenas(summary->reader.space.pid, maps);
	struct tb_arenas lasting =
		now.free_bytes < summary->last_arenas.free_bytes ? now : summary->last_arenas;
	if (lasting.free_bytes > summary->arenas.free_bytes)
		summary->arenas = lasting;
	summary->last_arenas = now;
}

static void read_setup(struct inspection *inspection, const char *maps)
{
	struct tb_process_summary *summary = inspection->summary;
	struct tb_strings env = tb_env_of_process(summary->reader.space.pid);
	tb_add_mapped_runtimes(summary->reader.space.pid, maps, &summary->runtimes);
	if (maps && *maps) {
		summary->reader.uses_gpu = tb_has_any(maps, "/libcuda.so|/libamdhip64.so");
		summary->has_glibc_malloc =
			tb_has_any(maps, "/libc.so.6|/libc-2") &&
			!tb_has_any(maps, "jemalloc|tcmalloc|mimalloc|/libjli.so");
	}
	if (env.count) {
		tb_dict_free(&summary->variables);
		summary->variables = tb_thread_variables(&env);
		summary->reader.waits_passively =
			strcasecmp(tb_text_or(tb_env_get(&env, "OMP_WAIT_POLICY"), ""),
				   "passive") == 0;
		find_limits(inspection, &env);
		tb_replace(&summary->pinned_cpus, find_pinned_cpus(inspection->watch, &env));
	}
	tb_strings_free(&env);
	TB_EACH(library, &summary->runtimes) {
		const struct tb_runtime *runtime = tb_runtime_or_blank(library->text);
		summary->reader.has_openmp |= runtime->is_openmp;
		summary->has_yielding_runtime |= runtime->yields_when_idle;
	}
}

static bool has_memory(long pid)
{
	char *sizes = tb_root_read("", "/proc/%ld/statm", pid);
	bool has_any = tb_leading_number(sizes) > 0;
	free(sizes);
	return has_any;
}

void tb_watch_inspect(struct tb_watch *watch, const struct tb_live_process *process)
{
	struct tb_process_summary *summary = process->notes;
	struct inspection inspection = { watch, process, summary };
	char *maps = tb_root_read("", "/proc/%ld/maps", summary->reader.space.pid);
	/* One that has just ended is refused too, but has no memory then. */
	if (maps || has_memory(summary->reader.space.pid))
		summary->readable = maps != NULL;
	read_setup(&inspection, maps);
	read_code(process, maps);
	read_heaps(summary, process->rss_bytes, maps);
	free(maps);
	inspection.pinned = tb_cpuset_parse(summary->pinned_cpus);
	TB_EACH(thread, &process->threads)
		inspect_thread(&inspection, thread);
	if (inspection.sleeps_known)
		summary->openmp_workers = fmax(summary->openmp_workers, inspection.openmp_threads);
	size_t teams = inspection.barriers.keys.count;
	if (teams > 0)
		summary->openmp_teams = fmax(summary->openmp_teams, (double)teams);
	tb_index_free(&inspection.barriers);
	hwloc_bitmap_free(inspection.pinned);
}
