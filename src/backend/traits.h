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

/* The part of the machine's card that a case gives a figure for. */
enum tb_card_part {
	TB_NOT_ON_CARD,
	TB_CARD_COMPUTE,
	TB_CARD_BANDWIDTH,
	TB_CARD_MEMORY_LATENCY,
	TB_CARD_LAUNCH,
	TB_CARD_REGION,
	TB_CARD_WAKE,
	TB_CARD_CORE_TO_CORE,
	TB_CARD_STREAMS,
	TB_CARD_UPLOAD,
};

/* How the two CPUs are related that a case needs. */
enum tb_pairing {
	TB_NO_PAIR,
	TB_SAME_CORE,
	TB_SAME_CACHE,	/* two cores of one kind */
	TB_SAME_SOCKET, /* but not the same last cache, or not the same NUMA node */
	TB_OTHER_SOCKET,
	TB_OTHER_KIND,
	TB_OTHER_NODE,
	TB_EVERY_PAIR, /* it takes all allowed CPUs */
};

/* How a thread waits for a GPU. A process can have only one way. */
enum tb_wait_mode { TB_WAIT_SPIN, TB_WAIT_YIELD, TB_WAIT_BLOCK };

enum tb_malloc_use { TB_NOT_MALLOC, TB_PLAIN_MALLOC, TB_TUNED_MALLOC };

/* All zeros is work that nothing special is known about. The strings are constants. */
struct tb_traits {
	bool is_in_suite, is_users_program; /* neither, for another tool's row */
	bool on_gpu;
	bool needs_peer_gpu;
	enum tb_wait_mode gpu_wait;
	bool is_memory_bound;
	bool is_size;	   /* of memory, which the machine's speed cannot change */
	bool fills_memory; /* most of its time goes to faulting pages in */
	bool has_empty_tasks;
	bool is_launch_bound;	/* by design, so that it needs no finding */
	bool has_fixed_threads; /* whatever the user asks for */
	bool is_per_thread;	/* more threads at the same figure do more work */
	bool has_no_best_count; /* it shows what threads cost each other, and no useful work */
	enum tb_card_part card;
	enum tb_malloc_use malloc_use;
	const char *malloc_axis; /* the axis that chooses it, or NULL */

	const char *runtime_axis;  /* the axis that chooses the pool, or NULL */
	enum tb_standing standing; /* of that pool */
	const char *node_axis;	   /* the axis that confines it to a NUMA node, or NULL */
	const char *pairing_axis;  /* the axis that chooses its pair of CPUs, or NULL */
	enum tb_pairing pairing;

	double grain;	      /* the work in one parallel region, in any unit */
	double copies;	      /* of the user's program, which run at once */
	double callers;	      /* threads that each start `threads` more */
	double streams;	      /* each of which can keep a CPU busy */
	double extra_threads; /* that are busy besides all these */
	double load_seconds;  /* for which it is kept under load before it is timed */
	/* Above 0, a guest's host decides it, and moves it by this much in ways that no reading
	 * shows. */
	double host_deviation;
	const char *remedy; /* how it avoids an OpenMP team for each caller, in words; or NULL */
};
