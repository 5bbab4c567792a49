/* Loops of a few microseconds, whose speed shows what the host is doing to the CPU. */
#pragma once

enum tb_loop { TB_CHAIN_LOOP, TB_WIDE_LOOP, TB_ATOMIC_LOOP, TB_CALL_LOOP, TB_LOOPS };

/* Each time is the median of a few bursts, since an interrupt can spoil one. */
enum { TB_BURSTS = 3 };

/* Nanoseconds for one step of the loop, on the calling thread. It allocates nothing. */
double tb_time_loop(enum tb_loop loop);
double tb_median_burst(const double bursts[TB_BURSTS]);
