/*
 * A look is a closer and slower inspection of one process than a sample. It finds the process's
 * runtimes and variables, counts its OpenMP teams, and checks its masks and its heaps.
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

struct look {
	struct tb_watch *watch;
	struct tb_process_summary *summary;
	bool sleeps_known;
	hwloc_bitmap_t pinned; /* or NULL */
	unsigned openmp_threads;
	struct tb_index barriers;
};

static void count_migrations(struct look *look, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_thread_group *group = &look->watch->groups.items[notes->group];
	char *sched = tb_root_read("", "/proc/%ld/task/%ld/sched", look->summary->pid, thread->id);
	double migrations = tb_field_number(sched, "se.nr_migrations");
	free(sched);
	if (isnan(migrations))
		return;
	/* fmax() turns a count that is still NAN into 0. */
	group->migrations = fmax(group->migrations, 0) + fmax(migrations - notes->migrations, 0);
	notes->migrations = migrations;
}

/* A libgomp team sleeps on one address, so the addresses count the teams. */
static void note_where_it_sleeps(struct look *look, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_insides *insides = &look->summary->insides;
	struct tb_system_call call;
	enum tb_call_state state = tb_read_system_call(look->summary->pid, thread->id, &call);
	if (state != TB_CALL_REFUSED)
		look->sleeps_known = true;
	struct tb_subject subject = { insides, thread, &notes->account.habits };
	if (state != TB_CALL_ASLEEP ||
	    tb_sight_sleeper(&subject, &call).doing != TB_AT_TEAM_BARRIER)
		return;
	const struct tb_code *code = tb_space_code(&insides->space, call.pc);
	notes->in_openmp = true;
	notes->barrier = code && code->file->role == TB_OPENMP_CODE ? call.arguments[0] : 0;
}

static void count_in_team(struct look *look, const struct tb_thread_notes *notes)
{
	if (notes->in_openmp)
		look->openmp_threads++;
	if (notes->barrier)
		tb_index_add(&look->barriers, tb_show_exact((double)notes->barrier).text);
}

static void check_mask(struct look *look, const struct tb_live_thread *thread)
{
	if (!look->pinned || look->summary->strayed_cpus)
		return;
	hwloc_bitmap_t cpus = tb_os_affinity(thread->id);
	if (cpus && !hwloc_bitmap_isincluded(cpus, look->pinned))
		look->summary->strayed_cpus = tb_cpuset_text(cpus);
	hwloc_bitmap_free(cpus);
}

static void look_at_thread(struct look *look, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	bool has_run = thread->cpu_ns != notes->looked_at_cpu_ns;
	notes->looked_at_cpu_ns = thread->cpu_ns;
	if (has_run) {
		count_migrations(look, thread);
		check_mask(look, thread);
	}
	if (!look->summary->has_openmp || thread->id == look->summary->pid)
		return;
	if (has_run)
		note_where_it_sleeps(look, thread);
	count_in_team(look, notes);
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

static void read_code(struct tb_insides *insides, const char *maps)
{
	tb_space_take_maps(&insides->space, maps);
	const struct tb_mapping *interpreter =
		tb_space_mapping(&insides->space, insides->python.code_start);
	if (!interpreter || interpreter->start != insides->python.code_start ||
	    interpreter->file->role != TB_PYTHON_CODE)
		insides->python = tb_python_find(&insides->space);
}

/* Memory that is free at one look may be in use again at once, so it takes two. */
static void read_heaps(struct tb_process_summary *summary, double rss_bytes, const char *maps)
{
	struct tb_arenas now = { 0 };
	if (rss_bytes >= LEAST_BYTES_FOR_ARENAS && summary->peak_threads > 1)
		now = tb_read_arenas(summary->pid, maps);
	struct tb_arenas lasting =
		now.free_bytes < summary->last_arenas.free_bytes ? now : summary->last_arenas;
	if (lasting.free_bytes > summary->arenas.free_bytes)
		summary->arenas = lasting;
	summary->last_arenas = now;
}

static void read_setup(struct look *look, const char *maps)
{
	struct tb_process_summary *summary = look->summary;
	struct tb_strings env = tb_env_of_process(summary->pid);
	tb_add_mapped_runtimes(summary->pid, maps, &summary->runtimes);
	if (maps && *maps)
		summary->readable = true;
	if (env.count) {
		tb_dict_free(&summary->variables);
		summary->variables = tb_thread_variables(&env);
		summary->waits_passively =
			strcasecmp(tb_text_or(tb_env_get(&env, "OMP_WAIT_POLICY"), ""),
				   "passive") == 0;
		tb_replace(&summary->pinned_cpus, find_pinned_cpus(look->watch, &env));
	}
	tb_strings_free(&env);
	TB_EACH(library, &summary->runtimes) {
		const struct tb_runtime *runtime = tb_runtime_or_blank(library->text);
		summary->has_openmp |= runtime->is_openmp;
		summary->has_yielding_runtime |= runtime->yields_when_idle;
	}
}

void tb_watch_look(struct tb_watch *watch, const struct tb_live_process *process)
{
	struct tb_process_summary *summary = process->notes;
	struct look look = { .watch = watch, .summary = summary };
	char *maps = tb_root_read("", "/proc/%ld/maps", process->pid);
	read_setup(&look, maps);
	read_code(&summary->insides, maps);
	read_heaps(summary, process->rss_bytes, maps);
	free(maps);
	look.pinned = tb_cpuset_parse(summary->pinned_cpus);
	TB_EACH(thread, &process->threads)
		look_at_thread(&look, thread);
	if (look.sleeps_known)
		summary->openmp_workers = fmax(summary->openmp_workers, look.openmp_threads);
	size_t teams = look.barriers.keys.count;
	if (teams > 0)
		summary->openmp_teams = fmax(summary->openmp_teams, (double)teams);
	tb_index_free(&look.barriers);
	hwloc_bitmap_free(look.pinned);
}
