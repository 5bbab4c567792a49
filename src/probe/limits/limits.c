#include "probe/limits/limits.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "os/file.h"
#include "util/number.h"

/* The kernel's default for the period of a quota. */
static const double DEFAULT_PERIOD_US = 100000;
/* cgroup v1 writes "no memory limit" as a number just below 2^63. */
static const double UNLIMITED_BYTES = 0x1p62;

struct tb_limits tb_limits_none(void)
{
	return (struct tb_limits){ .quota.value = NAN,
				   .leaf_quota = NAN,
				   .top_quota = NAN,
				   .cpu_shares = NAN,
				   .cpu_weight = NAN,
				   .address_space = NAN,
				   .memory.value = NAN,
				   .task_room.value = NAN };
}

static void tighten(struct tb_limit *limit, double value, const char *folder, const char *file)
{
	if (isnan(value) || value >= limit->value)
		return;
	limit->value = value;
	tb_replace(&limit->source, tb_format("%s/%s", folder, file));
}

static const char *quota_file(bool v2)
{
	return v2 ? "cpu.max" : "cpu.cfs_quota_us";
}

/* `text` is the quota file's. In v2 it holds the period too, as in "150000 100000". */
static double period_at(const char *root, const char *folder, const char *text, bool v2)
{
	if (!v2)
		return tb_root_number(root, "%s/cpu.cfs_period_us", folder);
	const char *space = strchr(text, ' ');
	return space ? tb_leading_number(space) : DEFAULT_PERIOD_US;
}

/* In CPUs, or NAN. For no quota, v2 writes "max" and v1 writes -1. */
static double quota_at(const char *root, const char *folder, bool v2)
{
	char *text = tb_root_read(root, "%s/%s", folder, quota_file(v2));
	if (!text)
		return NAN;
	double quota = tb_leading_number(text);
	double period = NAN;
	if (quota > 0)
		period = period_at(root, folder, text, v2);
	free(text);
	return period > 0 ? quota / period : NAN;
}

/* runc before 1.3.2, and the JVM, map shares of 2 to 262144 linearly onto weights of 1 to 10000. */
static void read_weight(const char *root, const char *folder, bool v2, struct tb_limits *limits)
{
	enum { DEFAULT_SHARES = 1024, DEFAULT_WEIGHT = 100 };
	const double shares_per_weight = 262142.0 / 9999;
	double value = tb_root_number(root, "%s/%s", folder, v2 ? "cpu.weight" : "cpu.shares");
	if (value == (v2 ? DEFAULT_WEIGHT : DEFAULT_SHARES))
		return;
	limits->cpu_weight = v2 ? value : NAN;
	limits->cpu_shares = v2 ? round(2 + (value - 1) * shares_per_weight) : value;
}

/* In v2, the true root has no file for a quota. */
static bool hides_ancestors(const char *root, const struct tb_cgroup *group)
{
	if (group->levels.count == 0 || !group->v2)
		return group->is_cut_off;
	char *file = tb_root_read(root, "%s/cpu.max", group->levels.items[group->levels.count - 1]);
	bool hides = file != NULL;
	free(file);
	return hides;
}

static void read_quota(const char *root, const struct tb_cgroup_files *files,
		       struct tb_limits *limits)
{
	struct tb_cgroup group = tb_cgroup_find(files, "cpu");
	limits->quota_is_v2 = group.v2;
	limits->has_hidden_ancestors = hides_ancestors(root, &group);
	TB_EACH(folder, &group.levels) {
		double quota = quota_at(root, *folder, group.v2);
		tighten(&limits->quota, quota, *folder, quota_file(group.v2));
		limits->top_quota = quota;
		if (folder != group.levels.items)
			continue;
		char *file = tb_root_read(root, "%s/%s", *folder, quota_file(group.v2));
		limits->leaf_quota = quota;
		read_weight(root, *folder, group.v2, limits);
		limits->leaf_has_quota_file = file != NULL;
		free(file);
	}
	tb_strings_free(&group.levels);
}

/* The nearest level that names CPUs decides: a v2 group without the controller has no such file. */
static void read_cpuset(const char *root, const struct tb_cgroup_files *files,
			struct tb_cpu_limit *cpuset)
{
	static const char *const names[] = { "cpuset.cpus.effective", "cpuset.effective_cpus",
					     "cpuset.cpus", "effective_cpus", "cpus" };
	struct tb_cgroup group = tb_cgroup_find(files, "cpuset");
	TB_EACH(folder, &group.levels) {
		for (size_t i = 0; i < TB_COUNT(names) && !cpuset->cpus; i++) {
			cpuset->cpus = tb_cpuset_parse_and_free(
				tb_root_read(root, "%s/%s", *folder, names[i]));
			if (cpuset->cpus)
				cpuset->source = tb_format("%s/%s", *folder, names[i]);
		}
	}
	tb_strings_free(&group.levels);
}

static void read_memory(const char *root, const struct tb_cgroup_files *files,
			struct tb_limit *memory)
{
	struct tb_cgroup group = tb_cgroup_find(files, "memory");
	const char *name = group.v2 ? "memory.max" : "memory.limit_in_bytes";
	TB_EACH(folder, &group.levels) {
		double bytes = tb_root_number(root, "%s/%s", *folder, name);
		if (bytes >= 0 && bytes < UNLIMITED_BYTES)
			tighten(memory, bytes, *folder, name);
	}
	tb_strings_free(&group.levels);
}

static void read_pids(const char *root, const struct tb_cgroup_files *files, struct tb_limit *room)
{
	struct tb_cgroup group = tb_cgroup_find(files, "pids");
	TB_EACH(folder, &group.levels) {
		double most = tb_root_number(root, "%s/pids.max", *folder);
		if (isnan(most))
			continue;
		/* fmax() turns the NAN of a missing file into 0. */
		double in_use = fmax(0, tb_root_number(root, "%s/pids.current", *folder));
		tighten(room, fmax(0, most - in_use), *folder, "pids.max");
	}
	tb_strings_free(&group.levels);
}

/* The threads of the process with this entry in /proc; 0 if it is not one of the user's. */
static double tasks_of(DIR *processes, const char *entry, double user)
{
	uint64_t pid;
	if (!tb_parse_whole(entry, &pid))
		return 0;
	char path[NAME_MAX + sizeof("/task")];
	struct stat folder;
	snprintf(path, sizeof(path), "%s/task", entry);
	if (fstatat(dirfd(processes), path, &folder, 0) != 0 || folder.st_uid != user)
		return 0;
	/* The task folder has a link for each thread, besides "." and "..". */
	return fmax(1, (double)folder.st_nlink - 2);
}

double tb_count_user_tasks(const char *root, double user)
{
	if (*root)
		return tb_root_number(root, TB_SAVED_USER_TASKS);
	DIR *processes = opendir("/proc");
	if (!processes)
		return NAN;
	double tasks = 0;
	for (const struct dirent *entry = readdir(processes); entry; entry = readdir(processes))
		tasks += tasks_of(processes, entry->d_name, user);
	closedir(processes);
	return tasks;
}

/* Root in a user namespace is another user outside it. A line is "INSIDE OUTSIDE COUNT". */
static bool is_true_root(const char *root, const char *process, double user)
{
	char *map = user == 0 ? tb_root_read(root, "%s/uid_map", process) : NULL;
	bool is_mapped = tb_field_number(map, "0") > 0;
	free(map);
	return user == 0 && !is_mapped;
}

static void read_nproc(const char *root, const char *process, const char *status,
		       const char *rlimits, struct tb_limit *room)
{
	double most = tb_field_number(rlimits, "Max processes");
	double user = tb_field_number(status, "Uid");
	/* The limit does not bind root. */
	if (isnan(most) || is_true_root(root, process, user))
		return;
	double own_threads = fmax(1, tb_field_number(status, "Threads"));
	double in_use = fmax(tb_count_user_tasks(root, user), own_threads);
	double left = fmax(0, most - in_use);
	if (isnan(room->value) || left < room->value) {
		room->value = left;
		tb_replace(&room->source, tb_strdup("RLIMIT_NPROC"));
	}
}

struct tb_limits tb_limits_read(const char *root, const char *process)
{
	struct tb_limits limits = tb_limits_none();
	struct tb_cgroup_files files = tb_cgroup_files_read(root, process);
	char *status = tb_root_read(root, "%s/status", process);
	limits.mask.cpus = tb_cpuset_parse(tb_field(status, "Cpus_allowed_list"));
	if (limits.mask.cpus)
		limits.mask.source = tb_format("%s/status", process);
	limits.in_kubernetes = files.membership && strstr(files.membership, "kubepods");
	read_cpuset(root, &files, &limits.cpuset);
	read_quota(root, &files, &limits);
	read_memory(root, &files, &limits.memory);
	read_pids(root, &files, &limits.task_room);
	char *rlimits = tb_root_read(root, "%s/limits", process);
	read_nproc(root, process, status, rlimits, &limits.task_room);
	limits.address_space = tb_field_number(rlimits, "Max address space");
	free(rlimits);
	limits.isolated =
		tb_cpuset_parse_and_free(tb_root_read(root, "/sys/devices/system/cpu/isolated"));
	free(status);
	tb_cgroup_files_free(&files);
	return limits;
}

void tb_limits_free(struct tb_limits *limits)
{
	hwloc_bitmap_free(limits->mask.cpus);
	hwloc_bitmap_free(limits->cpuset.cpus);
	hwloc_bitmap_free(limits->isolated);
	free(limits->mask.source);
	free(limits->cpuset.source);
	free(limits->quota.source);
	free(limits->memory.source);
	free(limits->task_room.source);
}

struct tb_throttling tb_throttling_read(const char *root, const struct tb_limits *limits)
{
	if (!limits->quota.source)
		return (struct tb_throttling){ NAN, NAN, NAN };
	char *folder = tb_folder_name(limits->quota.source);
	char *stat = tb_root_read(root, "%s/cpu.stat", folder);
	struct tb_throttling throttling = {
		.periods = tb_field_number(stat, "nr_periods"),
		.throttled_periods = tb_field_number(stat, "nr_throttled"),
	};
	if (limits->quota_is_v2)
		throttling.throttled_seconds = tb_field_number(stat, "throttled_usec") / 1e6;
	else
		throttling.throttled_seconds = tb_field_number(stat, "throttled_time") / 1e9;
	free(stat);
	free(folder);
	return throttling;
}

double tb_throttled_share(const struct tb_throttling *before, const struct tb_throttling *after)
{
	double periods = after->periods - before->periods;
	return periods > 0 ? (after->throttled_periods - before->throttled_periods) / periods : NAN;
}
