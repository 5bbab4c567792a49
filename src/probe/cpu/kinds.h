/*
 * A core's kind is performance, efficiency or low-power. It is decided from signals, such as the
 * core's stated type, design or speed, and never from a product's name.
 */
#pragma once

#include <stdint.h>

#include "probe/cpu/topology.h"

enum { TB_KIND_RANKINGS = 3 };

/* What is known of one CPU. All zeros means that nothing is. */
struct tb_cpu_signals {
	bool typed; /* the kernel or the processor itself states `type` */
	enum tb_core_kind type;
	uint32_t arm_design;		/* implementer << 12 | part */
	double ranks[TB_KIND_RANKINGS]; /* measures of speed, the most trusted first */
};

struct tb_kind_signals {
	struct tb_cpu_signals *cpus; /* parallel to the topology's list */
	const char *type_source;
	const char *rank_sources[TB_KIND_RANKINGS];
};

/* Sets each CPU's kind and the topology's `kind_signal`. */
void tb_classify_cores(struct tb_topology *topology, const struct tb_kind_signals *signals);
