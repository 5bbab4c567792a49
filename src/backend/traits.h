/*
 * What kind of work a case is, as its benchmark, its axes and its pool declare it. The runner and
 * the findings act on these traits, so they need to know no benchmark, axis or pool by name.
 */
#pragma once

#include <stdbool.h>

/* How much a pool's figures say about users' programs, from least to most. */
enum tb_standing {
	TB_REFERENCE_LINE, /* it shows what the machine can do, and is never recommended */
	TB_MODEL,	   /* it imitates a real runtime, and stands in where none was measured */
	TB_DEPLOYABLE,	   /* users can build their programs on it */
};

/* All zeros is work that nothing special is known about. The strings are constants. */
struct tb_traits {
	bool is_users_program;
	bool on_gpu;
	bool is_memory_bound;
	bool has_empty_tasks;
	bool is_launch_bound; /* by design, so that it needs no finding */
	bool ranks_runtimes;  /* the fastest runtime is chosen by such cases */

	const char *runtime_axis;  /* the axis that chooses the pool, or NULL */
	enum tb_standing standing; /* of that pool */
	const char *node_axis;	   /* the axis that confines it to a NUMA node, or NULL */

	double grain;	    /* the work in one parallel region, in any unit */
	double callers;	    /* threads that each start `threads` more */
	double streams;	    /* each of which can keep a CPU busy */
	const char *remedy; /* how it avoids an OpenMP team for each caller, in words; or NULL */
};
