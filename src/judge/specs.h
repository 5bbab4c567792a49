/* What a machine has that can explain its speed, and what may have held its run back. */
#pragma once

#include "judge/works.h"

struct tb_machine_entry {
	struct tb_report *report;
	struct tb_side *side; /* its entry in the comparison */
};

/* Gives each side its specs and its caveats. */
void tb_describe_sides(const struct tb_machine_entry *machines, size_t count);
/* A new string with what the first has more of, among what their work depends on; or NULL. */
char *tb_advantages(const struct tb_work_side *first, const struct tb_work_side *second,
		    const struct tb_machine_entry *machines);
