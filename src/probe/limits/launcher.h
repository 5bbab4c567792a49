/*
 * A launcher, such as mpirun, srun or torchrun, starts several ranks of a program. The variables
 * that it sets tell which rank this process is, and how many share the node.
 */
#pragma once

#include "util/text.h"

#define TB_SLURM_LAUNCHER "slurm"

/* A number that the launcher does not give is NAN. */
struct tb_launcher {
	const char *name; /* NULL when there is none */
	double rank, ranks, local_rank, local_ranks;
};

struct tb_launcher tb_launcher_of(const struct tb_strings *env);
/* Entry `node` of one of Slurm's compressed lists, where "2(x3),1" is 2, 2, 2, 1. */
double tb_slurm_list_entry(const char *list, double node);
