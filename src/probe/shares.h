/* The budget, split among processes. */
#pragma once

#include "probe/machine.h"

enum { TB_MAX_WORKERS = 4096 };

struct tb_share {
	unsigned threads, max_threads;
	hwloc_bitmap_t
		cpus; /* one for each thread, and on a core of its own where there are enough */
	int gpu;      /* that those CPUs are near; or -1 */
};

struct tb_shares {
	struct tb_share *items;
	size_t count;
};

/* Worker i goes near GPU i, wrapping, if the machine's GPUs are known. */
struct tb_shares tb_split_budget(const struct tb_machine *machine, unsigned workers);
void tb_shares_free(struct tb_shares *shares);
cJSON *tb_shares_json(const struct tb_shares *shares);
