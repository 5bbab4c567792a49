#include "process/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "os/file.h"
#include "util/number.h"

struct ids {
	long *items;
	size_t count;
};

bool tb_tree_is_supported(void)
{
	return access("/proc/self/stat", R_OK) == 0;
}

void tb_tree_adopt_orphans(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* One read into the caller's buffer: this is the hot path of sampling. */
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
	return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static struct ids list_ids(DIR *folder)
{
	struct ids ids = { 0 };
	uint64_t id;
	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (tb_parse_whole(entry->d_name, &id))
			*TB_PUSH(&ids) = (long)id;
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

/* Follows its ancestors up, since after the ids have wrapped a child can come before its parent. */
static bool descends(const struct tb_tree *tree, long pid)
{
	struct tb_proc_stat stat;
	for (int depth = 0;
	     depth < 64 && pid > 0 && !was_outsider(tree, pid) && read_stat(AT_FDCWD, pid, &stat);
	     depth++) {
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
	if (last_pid > 0 && last_pid == tree->last_pid && tree->samples % 16)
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

static double ticks_to_ns(const struct tb_proc_stat *stat)
{
	return (stat->user_ticks + stat->system_ticks) * 1e9 / (double)sysconf(_SC_CLK_TCK);
}

static bool read_thread(int folder, struct tb_live_thread *thread, bool counts)
{
	char line[96], *rest;
	bool timed = read_small(folder, thread->id, "schedstat", line, sizeof(line));
	double cpu_ns = timed ? (double)strtoull(line, &rest, 10) : NAN,
	       waiting_ns = timed ? (double)strtoull(rest, NULL, 10) : NAN;
	/* A sleeper that has not run since has nothing new in its stat, which costs more to read.
	 */
	bool asleep = !thread->is_new && cpu_ns > 0 && cpu_ns == thread->cpu_ns &&
		      thread->stat.state != 'R';
	if (!asleep && !read_stat(folder, thread->id, &thread->stat))
		return false;
	cpu_ns = cpu_ns > 0 ? cpu_ns : ticks_to_ns(&thread->stat);
	thread->new_cpu_ns = counts ? fmax(0, cpu_ns - thread->cpu_ns) : 0;
	thread->new_waiting_ns = counts ? fmax(0, waiting_ns - thread->waiting_ns) : 0;
	thread->cpu_ns = cpu_ns;
	thread->waiting_ns = waiting_ns;
	return thread->stat.state != 'Z' && thread->stat.state != 'X';
}

static void forget_thread(const struct tb_tree *tree, struct tb_live_thread *thread)
{
	if (tree->thread_gone)
		tree->thread_gone(thread);
}

static void read_threads(const struct tb_tree *tree, struct tb_live_process *process, DIR *folder,
			 bool counts)
{
	struct ids ids = list_ids(folder);
	__typeof__(process->threads) old = process->threads, now = { 0 };
	size_t next = 0;
	TB_EACH(id, &ids) {
		while (next < old.count && old.items[next].id < *id)
			forget_thread(tree, &old.items[next++]);
		bool known = next < old.count && old.items[next].id == *id;
		struct tb_live_thread thread =
			known ? old.items[next++] : (struct tb_live_thread){ .id = *id };
		thread.is_new = !known;
		if (read_thread(dirfd(folder), &thread, counts))
			*TB_PUSH(&now) = thread;
		else
			forget_thread(tree, &thread);
	}
	while (next < old.count)
		forget_thread(tree, &old.items[next++]);
	process->threads = now;
	free(old.items);
	free(ids.items);
}

static bool read_process(const struct tb_tree *tree, struct tb_live_process *process)
{
	struct tb_proc_stat before = process->stat;
	bool counts = tree->samples > 0 || !tree->was_running;
	char path[64];
	snprintf(path, sizeof(path), "/proc/%ld/task", process->pid);
	DIR *folder = opendir(path);
	/* Another start time means that the id has gone to another process. */
	bool alive = folder && read_stat(AT_FDCWD, process->pid, &process->stat) &&
		     (!before.state || before.started_ticks == process->stat.started_ticks);
	if (alive) {
		process->rss_bytes = process->stat.rss_pages * (double)sysconf(_SC_PAGESIZE);
		process->new_cpu_ns =
			counts ? ticks_to_ns(&process->stat) - ticks_to_ns(&before) : 0;
		read_threads(tree, process, folder, counts);
	}
	if (folder)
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
	free(tree->outsiders.items);
}

bool tb_read_mapped_runtimes(long pid, struct tb_mapped_runtimes *runtimes)
{
	char *maps = tb_root_read("", "/proc/%ld/maps", pid);
	bool readable = maps && *maps;
	tb_parse_proc_maps(maps, runtimes);
	free(maps);
	return readable;
}
