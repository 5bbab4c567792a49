#include "probe/limits/limits.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "os/file.h"
#include "util/number.h"

struct tb_limits tb_limits_none(void)
{
	return (struct tb_limits){ .quota.value = NAN,
				   .leaf_quota = NAN,
				   .top_quota = NAN,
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

/* v2 has "150000 100000" or "max 100000"; v1 has two files, and -1 for no quota. */
static double quota_at(const char *root, const char *folder, bool v2)
{
	char *text = tb_root_read(root, "%s/%s", folder, quota_file(v2));
	double quota = tb_leading_number(text), period = NAN;
	if (text && quota > 0 && v2)
		period = strchr(text, ' ') ? tb_leading_number(strchr(text, ' ')) : 100000;
	else if (quota > 0)
		period = tb_root_number(root, "%s/cpu.cfs_period_us", folder);
	free(text);
	return period > 0 ? quota / period : NAN;
}

static void read_quota(const char *root, const struct tb_cgroup_files *files,
		       struct tb_limits *limits)
{
	struct tb_cgroup group = tb_cgroup_find(files, "cpu");
	limits->quota_is_v2 = group.v2;
	TB_EACH(folder, &group.levels) {
		double quota = quota_at(root, *folder, group.v2);
		tighten(&limits->quota, quota, *folder, quota_file(group.v2));
		limits->top_quota = quota;
		if (folder != group.levels.items)
			continue;
		char *file = tb_root_read(root, "%s/%s", *folder, quota_file(group.v2));
		limits->leaf_quota = quota;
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
			char *list = tb_root_read(root, "%s/%s", *folder, names[i]);
			cpuset->cpus = tb_cpuset_parse(list);
			if (cpuset->cpus)
				cpuset->source = tb_format("%s/%s", *folder, names[i]);
			free(list);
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
		/* v1 writes "no limit" as nearly 2^63. */
		tighten(memory, bytes >= 0 && bytes < 0x1p62 ? bytes : NAN, *folder, name);
	}
	tb_strings_free(&group.levels);
}

static void read_pids(const char *root, const struct tb_cgroup_files *files, struct tb_limit *room)
{
	struct tb_cgroup group = tb_cgroup_find(files, "pids");
	TB_EACH(folder, &group.levels) {
		double most = tb_root_number(root, "%s/pids.max", *folder);
		if (!isnan(most))
			tighten(room,
				fmax(0, most - fmax(0, tb_root_number(root, "%s/pids.current",
								      *folder))),
				*folder, "pids.max");
	}
	tb_strings_free(&group.levels);
}

double tb_count_user_tasks(const char *root, double user)
{
	if (*root)
		return tb_root_number(root, TB_SAVED_USER_TASKS);
	DIR *processes = opendir("/proc");
	if (!processes)
		return NAN;
	double tasks = 0;
	uint64_t pid;
	for (const struct dirent *entry; (entry = readdir(processes));) {
		char path[300];
		struct stat folder;
		snprintf(path, sizeof(path), "%s/task", entry->d_name);
		/* The task folder has a link for each thread, besides "." and "..". */
		if (tb_parse_whole(entry->d_name, &pid) &&
		    fstatat(dirfd(processes), path, &folder, 0) == 0 && folder.st_uid == user)
			tasks += fmax(1, (double)folder.st_nlink - 2);
	}
	closedir(processes);
	return tasks;
}

static void read_nproc(const char *root, const char *process, const char *status,
		       struct tb_limit *room)
{
	char *text = tb_root_read(root, "%s/limits", process);
	double most = tb_field_number(text, "Max processes"), user = tb_field_number(status, "Uid");
	free(text);
	/* The limit does not bind root. */
	if (isnan(most) || user == 0)
		return;
	double in_use =
		fmax(tb_count_user_tasks(root, user), fmax(1, tb_field_number(status, "Threads")));
	if (!(fmax(0, most - in_use) >= room->value)) {
		room->value = fmax(0, most - in_use);
		tb_replace(&room->source, tb_strdup("RLIMIT_NPROC"));
	}
}

struct tb_limits tb_limits_read(const char *root, const char *process)
{
	struct tb_limits limits = tb_limits_none();
	struct tb_cgroup_files files = tb_cgroup_files_read(root, process);
	char *status = tb_root_read(root, "%s/status", process);
	limits.mask.cpus = tb_cpuset_parse(tb_field(status, "Cpus_allowed_list"));
	limits.mask.source = limits.mask.cpus ? tb_format("%s/status", process) : NULL;
	limits.in_kubernetes = files.membership && strstr(files.membership, "kubepods");
	read_cpuset(root, &files, &limits.cpuset);
	read_quota(root, &files, &limits);
	read_memory(root, &files, &limits.memory);
	read_pids(root, &files, &limits.task_room);
	read_nproc(root, process, status, &limits.task_room);
	free(status);
	tb_cgroup_files_free(&files);
	return limits;
}

void tb_limits_free(struct tb_limits *limits)
{
	hwloc_bitmap_free(limits->mask.cpus);
	hwloc_bitmap_free(limits->cpuset.cpus);
	free(limits->mask.source);
	free(limits->cpuset.source);
	free(limits->quota.source);
	free(limits->memory.source);
	free(limits->task_room.source);
}

struct tb_throttling tb_throttling_read(const char *root, const struct tb_limits *limits)
{
	char *folder = limits->quota.source ? tb_folder_name(limits->quota.source) : NULL;
	char *stat = folder ? tb_root_read(root, "%s/cpu.stat", folder) : NULL;
	struct tb_throttling throttling = {
		.periods = tb_field_number(stat, "nr_periods"),
		.throttled_periods = tb_field_number(stat, "nr_throttled"),
		.throttled_seconds = limits->quota_is_v2
					     ? tb_field_number(stat, "throttled_usec") / 1e6
					     : tb_field_number(stat, "throttled_time") / 1e9,
	};
	free(stat);
	free(folder);
	return throttling;
}

double tb_throttled_share(const struct tb_throttling *before, const struct tb_throttling *after)
{
	double periods = after->periods - before->periods;
	return periods > 0 ? (after->throttled_periods - before->throttled_periods) / periods : NAN;
}
