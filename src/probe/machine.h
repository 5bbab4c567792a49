/* Everything that probe finds out: of this machine, or of a saved one. */
#pragma once

#include "probe/budget.h"

/* At most one of the paths is set; with none, this machine is read. */
struct tb_machine_source {
	const char *sysroot, *topology, *cpuid;
};

struct tb_machine {
	struct tb_topology topology;
	struct tb_limits limits;
	struct tb_budget budget;
	struct tb_strings env;
	const char *root; /* of its files: "" for this machine; NULL where there are none */
	bool live;	  /* it is the one that we run on */
	char *governor, *frequency_driver;
	double load_average, other_runnable;
	struct tb_cuda_facts cuda; /* absent until tb_machine_find_gpus() */
};

/* Free the machine even after a failure. */
bool tb_machine_read(struct tb_machine *machine, const struct tb_machine_source *source,
		     struct tb_error *err);
/* Apart from the rest, since it can take seconds.  */
void tb_machine_find_gpus(struct tb_machine *machine, double timeout_seconds);
void tb_machine_free(struct tb_machine *machine);
/* The memory that a process may use, or NAN. */
double tb_machine_memory(const struct tb_machine *machine);
/* The report's "machine". It is a copy, which the report frees. */
struct tb_machine_facts tb_machine_facts_of(const struct tb_machine *machine);

/* This machine's topology and limits. Each operating system has its own, in host_*.c. */
bool tb_host_read(struct tb_machine *machine, struct tb_error *err);
/* The same from a tree of Linux files, in linux_files.c. */
bool tb_tree_read(struct tb_machine *machine, const char *root, struct tb_error *err);
