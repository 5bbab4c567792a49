/* The machine's cores, as pictures of it need them. */
#pragma once

#include "util/json.h"

struct tb_mapped_core {
	double node;
	char kind; /* 'P', 'E' or 'L' */
	bool allowed;
	const char *cpus;
};

struct tb_core_map {
	struct tb_mapped_core *items;
	size_t count;
};

/* Node after node. Borrows from `machine`; free `items`. */
struct tb_core_map tb_core_map_of(const cJSON *machine);
