/* What tbench tells the preloaded library of ceiling.c, through the environment. */
#pragma once

/* As many CPUs as a runtime is shown, in a list such as "0-3,8". */
#define TB_CEILING_CPUS "TBENCH_CEILING_CPUS"
/* What a runtime that ignores the mask is told, where OMP_NUM_THREADS is not set. */
#define TB_CEILING_THREADS "TBENCH_CEILING_THREADS"
/* With any of these, a runtime binds its threads within its mask, so it must see all of that. */
#define TB_BINDING_VARIABLES "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"
