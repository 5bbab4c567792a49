#include "process/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "os/file.h"
#include "util/number.h"

enum { MOST_ANCESTORS = 64 };
/* /proc is listed at least once in this many samples, even if no task seems to have started. */
enum { SAMPLES_PER_LISTING = 16 };

struct ids {
	long *items;
	size_t count;
};

/* In a pid namespace that lacks its own /proc, the ids there are other people's. */
bool tb_tree_is_supported(void)
{
	char self[32] = "";
	uint64_t pid;
	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && tb_parse_whole(self, &pid) &&
	       pid == (uint64_t)getpid();
}

void tb_tree_adopt_orphans(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* Reads ID/NAME under `folder`, or under /proc for AT_FDCWD. It allocates nothing, since it is the
 * hot path of sampling. */
static bool read_small(int folder, long id, const char *name, char *text, size_t size)
{
	char path[64];
	snprintf(path, sizeof(path), "%s%ld/%s", folder == AT_FDCWD ? "/proc/" : "", id, name);
	int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	ssize_t length = read(fd, text, size - 1);
	close(fd);
	text[TB_MAX(length, 0)] = '\0';
	return length > 0;
}

static bool read_stat(int folder, long id, struct tb_proc_stat *stat)
{
	char line[1024];
	return read_small(folder, id, "stat", line, sizeof(line)) && tb_parse_proc_stat(line, stat);
}

static int ascending(const void *a, const void *b)
{
	long first = *(const long *)a;
	long second = *(const long *)b;
	if (first == second)
		return 0;
	return first < second ? -1 : 1;
}

/* The numeric names in `folder`, ascending. The caller frees `items`. */
static struct ids list_ids(DIR *folder)
{
	struct ids ids = { 0 };
	if (!folder)
		return ids;
	for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
		uint64_t id;
		if (tb_parse_whole(entry->d_name, &id))
			*TB_PUSH(&ids) = (long)id;
	}
	if (ids.items)
		qsort(ids.items, ids.count, sizeof(*ids.items), ascending);
	return ids;
}

static bool is_member(const struct tb_tree *tree, long pid)
{
	TB_EACH(process, &tree->processes)
		if (process->pid == pid)
			return true;
	return pid == tree->root;
}

static bool was_outsider(const struct tb_tree *tree, long pid)
{
	return tree->outsiders.items &&
	       bsearch(&pid, tree->outsiders.items, tree->outsiders.count, sizeof(pid), ascending);
}

static bool is_ignored(const struct tb_tree *tree, long pid)
{
	TB_EACH(ignored, &tree->ignored)
		if (*ignored == pid)
			return true;
	return false;
}

/* Follows its ancestors up, since after the ids have wrapped a child can come before its parent. */
static bool descends(const struct tb_tree *tree, long pid)
{
	for (int depth = 0; depth < MOST_ANCESTORS; depth++) {
		struct tb_proc_stat stat;
		if (pid <= 0 || was_outsider(tree, pid) || is_ignored(tree, pid) ||
		    !read_stat(AT_FDCWD, pid, &stat))
			return false;
		if (is_member(tree, stat.parent))
			return true;
		pid = stat.parent;
	}
	return false;
}

/* Lists /proc only when some task has been started since the last time. */
static void find_new_processes(struct tb_tree *tree)
{
	char *load = tb_root_read("", "/proc/loadavg");
	double last_pid = load ? tb_leading_number(strrchr(load, ' ')) : NAN;
	free(load);
	if (last_pid > 0 && last_pid == tree->last_pid && tree->samples % SAMPLES_PER_LISTING != 0)
		return;
	tree->last_pid = last_pid;
	DIR *folder = opendir("/proc");
	struct ids ids = list_ids(folder);
	size_t outsiders = 0;
	TB_EACH(pid, &ids) {
		if (!was_outsider(tree, *pid) && is_member(tree, *pid))
			continue;
		/* We may be watching our own ancestor, and are no part of its work. */
		if (*pid != getpid() && descends(tree, *pid))
			TB_PUSH(&tree->processes)->pid = *pid;
		else
			ids.items[outsiders++] = *pid;
	}
	free(tree->outsiders.items);
	tree->outsiders.items = ids.items;
	tree->outsiders.count = outsiders;
	if (folder)
		closedir(folder);
}

static double cpu_ns_in(const struct tb_proc_stat *stat)
{
	return tb_ticks_to_ns(stat->user_ticks + stat->system_ticks);
}

/* What the tree used before we began to watch it is only the base for later differences. */
static bool sample_counts(const struct tb_tree *tree)
{
	return tree->samples > 0 || !tree->was_running;
}

/* False if the thread has ended. */
static bool read_thread(const struct tb_tree *tree, int folder, struct tb_live_thread *thread)
{
	char line[96];
	double cpu_ns = NAN;
	double waiting_ns = NAN, runs = 0;
	if (read_small(folder, thread->id, "schedstat", line, sizeof(line))) {
		char *rest;
		cpu_ns = (double)strtoull(line, &rest, 10);
		waiting_ns = (double)strtoull(rest, &rest, 10);
		runs = (double)strtoull(rest, NULL, 10);
	}
	bool is_timed = cpu_ns > 0;
	/* A sleeper that has not run since has nothing new in its stat, which is costly to read. */
	bool still_asleep = !thread->is_new && is_timed && cpu_ns == thread->cpu_ns &&
			    thread->stat.state != 'R';
	if (!still_asleep && !read_stat(folder, thread->id, &thread->stat))
		return false;
	if (!is_timed)
		cpu_ns = cpu_ns_in(&thread->stat);
	if (sample_counts(tree)) {
		thread->new_cpu_ns = fmax(0, cpu_ns - thread->cpu_ns);
		thread->new_waiting_ns = fmax(0, waiting_ns - thread->waiting_ns);
		thread->new_runs = fmax(0, runs - thread->runs);
	}
	thread->runs = runs;
	thread->cpu_ns = cpu_ns;
	thread->waiting_ns = waiting_ns;
	return thread->stat.state != 'Z' && thread->stat.state != 'X';
}

static void forget_thread(const struct tb_tree *tree, struct tb_live_thread *thread)
{
	if (tree->thread_gone)
		tree->thread_gone(thread);
}

/* Walks the old threads and the present ids together, as both are ascending. */
static void read_threads(const struct tb_tree *tree, struct tb_live_process *process, DIR *folder)
{
	struct ids ids = list_ids(folder);
	struct tb_live_thread *old = process->threads.items;
	size_t old_count = process->threads.count;
	size_t next = 0;
	process->threads.items = NULL;
	process->threads.count = 0;
	TB_EACH(id, &ids) {
		for (; next < old_count && old[next].id < *id; next++)
			forget_thread(tree, &old[next]);
		struct tb_live_thread thread = { .id = *id, .is_new = true };
		if (next < old_count && old[next].id == *id) {
			thread = old[next];
			thread.is_new = false;
			next++;
		}
		if (read_thread(tree, dirfd(folder), &thread))
			*TB_PUSH(&process->threads) = thread;
		else
			forget_thread(tree, &thread);
	}
	for (; next < old_count; next++)
		forget_thread(tree, &old[next]);
	free(old);
	free(ids.items);
}

/* False if the process has ended. */
static bool read_totals(const struct tb_tree *tree, struct tb_live_process *process)
{
	struct tb_proc_stat before = process->stat;
	if (!read_stat(AT_FDCWD, process->pid, &process->stat))
		return false;
	/* Another start time means that the id has gone to another process. */
	if (before.state && before.started_ticks != process->stat.started_ticks)
		return false;
	process->rss_bytes = process->stat.rss_pages * (double)sysconf(_SC_PAGESIZE);
	if (sample_counts(tree))
		process->new_cpu_ns = cpu_ns_in(&process->stat) - cpu_ns_in(&before);
	return true;
}

/* False if the process has ended. */
static bool read_process(const struct tb_tree *tree, struct tb_live_process *process)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%ld/task", process->pid);
	DIR *folder = opendir(path);
	if (!folder)
		return false;
	bool alive = read_totals(tree, process);
	if (alive)
		read_threads(tree, process, folder);
	closedir(folder);
	return alive && process->threads.count > 0;
}

static void forget_process(const struct tb_tree *tree, struct tb_live_process *process)
{
	TB_EACH(thread, &process->threads)
		forget_thread(tree, thread);
	if (tree->process_gone)
		tree->process_gone(process);
	free(process->threads.items);
}

void tb_tree_sample(struct tb_tree *tree)
{
	size_t kept = 0;
	if (tree->samples == 0 && !tb_tree_is_supported())
		return;
	if (tree->samples == 0 && !tree->without_root)
		TB_PUSH(&tree->processes)->pid = tree->root;
	find_new_processes(tree);
	TB_EACH(process, &tree->processes) {
		if (read_process(tree, process))
			tree->processes.items[kept++] = *process;
		else
			forget_process(tree, process);
	}
	tree->processes.count = kept;
	tree->samples++;
}

void tb_tree_free(struct tb_tree *tree)
{
	TB_EACH(process, &tree->processes)
		forget_process(tree, process);
	free(tree->processes.items);
	free(tree->ignored.items);
	free(tree->outsiders.items);
}
