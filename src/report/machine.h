/*
 * What a report says of its machine. Findings and views work from these facts alone, so they treat
 * a stored report like a new one.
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

struct tb_gpus {
	struct tb_gpu_facts *items;
	size_t count;
};

/* What the findings need to know of this process's own part. It is not stored. */
struct tb_share_facts {
	double threads, max_threads;
	double sharers, room, cap;	/* as in struct tb_shares */
	const char *undivided_launcher; /* the command, if it starts an unknown count of copies */
	bool launcher_is_server;
	bool is_applied; /* the machine's variables have tbench's settings already */
};

#define TB_STRUCTS_OF "report/machine.def"
#include "util/record_rows.h"

/* NULL if the machine has no entry for that runtime. */
const struct tb_runtime_facts *tb_runtime_facts_of(const struct tb_machine_facts *machine,
						   const char *name);
/* A new string like "AMD EPYC, 2 cores, a budget of 2 threads", or NULL if nothing is known. */
char *tb_describe_machine(const struct tb_machine_facts *machine);

static inline bool tb_has_narrow_link(const struct tb_gpu_facts *gpu)
{
	return gpu->link_width > 0 && gpu->link_width < gpu->top_link_width;
}
