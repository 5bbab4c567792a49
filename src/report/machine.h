/*
 * What a report says of its machine. Findings and views work from these facts alone, so they treat
 * a stored report like a new one. data/report.schema.json describes each field.
 */
#pragma once

#include "util/dict.h"
#include "util/record.h"

/* The last value of each enum stands for a word that this tbench does not know. */
enum tb_core_kind { TB_PERFORMANCE, TB_EFFICIENCY, TB_LOW_POWER, TB_CORE_KINDS };
enum tb_cache_type { TB_DATA_CACHE, TB_INSTRUCTION_CACHE, TB_UNIFIED_CACHE, TB_OTHER_CACHE };
enum tb_limited_by {
	TB_BY_AFFINITY,
	TB_BY_CPUSET,
	TB_BY_CORES,
	TB_BY_QUOTA,
	TB_BY_SLURM,
	TB_BY_CPU_LIMIT,
	TB_BY_OVERRIDE,
	TB_BY_BATCH, /* a system other than Slurm */
	TB_BY_OTHER
};
/* Each in the order of its enum, then NULL. */
extern const char *const tb_core_kind_names[], *const tb_cache_type_names[];

struct tb_kind_facts {
	struct tb_record record;
	enum tb_core_kind kind;
	double cores;
	char *cpus;
};

struct tb_cache_facts {
	struct tb_record record;
	double level;
	enum tb_cache_type type;
	double bytes, instances;
};

struct tb_node_facts {
	struct tb_record record;
	double node;
	struct tb_strings cores; /* each as the list of its CPUs */
};

struct tb_cpu_facts {
	struct tb_record record;
	char *model, *vendor, *architecture, *microcode, *governor, *frequency_driver;
	struct tb_strings features;
	double logical_cpus, physical_cores, threads_per_core, packages, numa_nodes;
	double performance_cores, efficiency_cores;
	char *kind_signal;
	bool is_virtual;
	TB_VECTOR(struct tb_kind_facts) kinds;
	TB_VECTOR(struct tb_cache_facts) caches;
	TB_VECTOR(struct tb_node_facts) layout;
};

/* One reason for the budget. */
struct tb_evidence {
	struct tb_record record;
	enum tb_limited_by limit;
	char *source; /* the file or variable */
	double value;
	char *text;
};

struct tb_budget_facts {
	struct tb_record record;
	double allowed_cpus, allowed_cores, preferred_cores, allowed_packages, package_cores;
	char *cpus;
	double quota, cap, threads, max_threads;
	TB_VECTOR(struct tb_evidence) evidence;
};

struct tb_limit_facts {
	struct tb_record record;
	double memory_bytes;
	char *memory_source;
	double task_room;
	char *task_source;
	double quota_periods, throttled_periods, throttled_seconds;
	bool kubernetes, hidden_ancestors;
	double cpu_shares;   /* NAN unless they were set */
	char *isolated_cpus; /* among the allowed ones, or NULL */
};

struct tb_gpu_facts {
	struct tb_record record;
	double index;
	char *name, *uuid;
	double memory_bytes, sms;
	char *capability;
	double copy_engines;
	char *pci_address;
	double numa_node;
	char *nearby_cpus;
	char *compute_mode;
	char *mig, *mps, *persistence; /* "on" or "off" */
	double top_clock_mhz, power_limit_watts;
	double link_width, top_link_width; /* in PCIe lanes */
	double other_processes;
};

struct tb_gpus {
	struct tb_gpu_facts *items;
	size_t count;
};

struct tb_cuda_facts {
	struct tb_record record;
	bool available;
	char *reason, *fix;
	struct tb_gpus devices;
	char *cuda_version, *driver_version, *cublas_version, *cublas_reason, *cudnn_version;

	bool driver_was_asked; /* not stored */
};

struct tb_launcher_facts {
	struct tb_record record;
	char *name;
	double rank, ranks, local_rank, local_ranks;
};

struct tb_bad_variable {
	struct tb_record record;
	char *name, *value, *effect;
};

/* How many threads a runtime will start here. */
struct tb_runtime_facts {
	struct tb_record record;
	char *name;
	double threads; /* NAN if it would fail */
	char *because;
	bool confirmed;
	char *variable, *overridden, *set_by, *advice;
	bool starts_threads;
	char *note;
};

struct tb_machine_facts {
	struct tb_record record;
	char *hostname, *kernel;
	double memory_bytes, load_average, other_runnable;
	struct tb_cpu_facts cpu;
	struct tb_budget_facts budget;
	struct tb_limit_facts limits;
	struct tb_cuda_facts cuda;
	struct tb_launcher_facts launcher;
	struct tb_dict variables;
	TB_VECTOR(struct tb_bad_variable) bad_variables;
	TB_VECTOR(struct tb_runtime_facts) runtimes;
};

/* One worker's part of the budget. */
struct tb_worker_facts {
	struct tb_record record;
	double worker, threads, max_threads;
	char *cpus;
	double gpu;
};

/* What the findings need to know of this process's own part. It is not stored. */
struct tb_share_facts {
	double threads, max_threads;
	double sharers, room, cap;	/* as in struct tb_shares */
	const char *undivided_launcher; /* the command, if it starts an unknown count of copies */
	bool launcher_is_server;
	bool is_applied; /* the machine's variables have tbench's settings already */
};

extern const struct tb_type tb_machine_type, tb_budget_type, tb_cuda_type, tb_evidence_type,
	tb_worker_type;

/* NULL if the machine has no entry for that runtime. */
const struct tb_runtime_facts *tb_runtime_facts_of(const struct tb_machine_facts *machine,
						   const char *name);
/* A new string like "AMD EPYC, 2 cores, a budget of 2 threads", or NULL if nothing is known. */
char *tb_describe_machine(const struct tb_machine_facts *machine);

static inline bool tb_has_narrow_link(const struct tb_gpu_facts *gpu)
{
	return gpu->link_width > 0 && gpu->link_width < gpu->top_link_width;
}
