/* The machine's cores in one list, as the text and the page draw them. */
#pragma once

#include "report/machine.h"

struct tb_mapped_core {
	double node;
	bool starts_node;
	char kind; /* 'P', 'E' or 'L' */
	bool allowed;
	const char *cpus;
};

TB_NAMED_VECTOR(tb_core_map, struct tb_mapped_core);

/* Node after node. Borrows from `machine`; free `items`. */
struct tb_core_map tb_core_map_of(const struct tb_machine_facts *machine);
/* Its kind, in lower case if the process may not use it. */
char tb_core_letter(const struct tb_mapped_core *core);
