/* What tbench shares with the preloaded library of ceiling.c: variables, and a part of each row. */
#pragma once

/* OpenMP's variable, which many other runtimes read too. */
#define TB_OPENMP_THREADS "OMP_NUM_THREADS"
/* As many CPUs as a runtime is shown, in a list such as "0-3,8". */
#define TB_CEILING_CPUS "TBENCH_CEILING_CPUS"
/* What a runtime that ignores the mask is told, where OMP_NUM_THREADS is not set. */
#define TB_CEILING_THREADS "TBENCH_CEILING_THREADS"
/* With any of these, a runtime binds its threads within its mask, so it must see all of that. */
#define TB_BINDING_VARIABLES "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"

/* How a runtime comes to follow the ceiling. */
enum tb_ceiling_way { TB_NO_CEILING, TB_CEILING_BY_MASK, TB_CEILING_BY_DEFAULT };

struct tb_ceiling_rule {
	enum tb_ceiling_way way;
	const char *const
		*callers;   /* how the names of the libraries start that ask on its behalf */
	const char *unless; /* its own variable, if it would hold even that count to its mask */
};
