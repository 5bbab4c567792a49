/*
 * A limit is what the kernel lets a process use, together with the file that says so. A value of
 * NAN, or a NULL set of CPUs, means that there is no limit.
 */
#pragma once

#include "os/cpuset.h"
#include "probe/limits/cgroup.h"

/* A saved machine keeps here how many tasks its user had. */
#define TB_SAVED_USER_TASKS "/tbench/user_tasks"

struct tb_limit {
	double value;
	char *source;
};

struct tb_cpu_limit {
	hwloc_bitmap_t cpus;
	char *source;
};

/* Counted since the cgroup was made. */
struct tb_throttling {
	double periods, throttled_periods, throttled_seconds;
};

struct tb_limits {
	struct tb_cpu_limit mask, cpuset;
	struct tb_limit quota; /* in CPUs: the tightest of all levels */
	/* Some runtimes read only the process's own cgroup (the leaf), or only the top one. */
	double leaf_quota, top_quota;
	bool quota_is_v2, leaf_has_quota_file;
	struct tb_limit memory;	   /* in bytes */
	struct tb_limit task_room; /* how many more threads may start */
	bool in_kubernetes;
	bool has_hidden_ancestors;
	double cpu_shares;	 /* on cgroup v1's scale; NAN unless they were set */
	double cpu_weight;	 /* likewise, in v2 */
	double address_space;	 /* in bytes, as ulimit -v sets it */
	hwloc_bitmap_t isolated; /* the CPUs that the scheduler leaves alone, or NULL */
};

/* No limit of any kind. */
struct tb_limits tb_limits_none(void);
/* `process` is "/proc/self" or "/proc/PID". Free the result with tb_limits_free(). */
struct tb_limits tb_limits_read(const char *root, const char *process);
void tb_limits_free(struct tb_limits *limits);
/* Reads the group that sets the quota, as only that group counts it. All NAN with no quota. */
struct tb_throttling tb_throttling_read(const char *root, const struct tb_limits *limits);
/* The share of the periods between two readings that were throttled; NAN if none passed. */
double tb_throttled_share(const struct tb_throttling *before, const struct tb_throttling *after);
/* The threads of all this user's processes, which is what RLIMIT_NPROC counts. */
double tb_count_user_tasks(const char *root, double user);
