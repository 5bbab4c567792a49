#include "probe/sensor_loops.h"

#include <math.h>
#include <stdatomic.h>

#include "os/clock.h"

enum { QUICK_STEPS = 3000, SLOW_STEPS = 800, SUMS = 8, UNROLLED = 4, LOOP_ALIGNMENT = 64 };

/* A loop's speed depends on its alignment, which must not change from one build to the next. */
#define TIMED_LOOP __attribute__((noinline, aligned(LOOP_ALIGNMENT)))

static TIMED_LOOP void multiply_in_chain(void)
{
	uint64_t product = 3;
	for (int i = 0; i < QUICK_STEPS / UNROLLED; i++) {
#pragma GCC unroll 4
		for (int k = 0; k < UNROLLED; k++) {
			product *= product;
			__asm__ volatile("" : "+r"(product));
		}
	}
}

static TIMED_LOOP void add_side_by_side(void)
{
	uint64_t sums[SUMS] = { 0 };
	for (uint64_t i = 0; i < QUICK_STEPS / UNROLLED; i++) {
#pragma GCC unroll 32
		for (int k = 0; k < SUMS * UNROLLED; k++) {
			sums[k % SUMS] += i;
			__asm__ volatile("" : "+r"(sums[k % SUMS]));
		}
	}
}

static TIMED_LOOP void add_atomically(void)
{
	volatile _Atomic uint64_t sum = 0;
	for (int i = 0; i < SLOW_STEPS; i++)
		atomic_fetch_add(&sum, 1);
}

static TIMED_LOOP void count(volatile uint64_t *word)
{
	(*word)++;
}

static TIMED_LOOP void call_through_pointer(void)
{
	void (*volatile callee)(volatile uint64_t *) = count;
	volatile uint64_t words[UNROLLED] = { 0 };
	for (int i = 0; i < SLOW_STEPS / UNROLLED; i++) {
#pragma GCC unroll 4
		for (int k = 0; k < UNROLLED; k++)
			callee(&words[k]);
	}
}

double tb_median_burst(const double bursts[TB_BURSTS])
{
	return fmax(fmin(bursts[0], bursts[1]), fmin(fmax(bursts[0], bursts[1]), bursts[2]));
}

double tb_time_loop(enum tb_loop loop)
{
	static const struct {
		void (*run)(void);
		int steps;
	} loops[TB_LOOPS] = {
		[TB_CHAIN_LOOP] = { multiply_in_chain, QUICK_STEPS },
		[TB_WIDE_LOOP] = { add_side_by_side, QUICK_STEPS },
		[TB_ATOMIC_LOOP] = { add_atomically, SLOW_STEPS },
		[TB_CALL_LOOP] = { call_through_pointer, SLOW_STEPS },
	};
	double bursts[TB_BURSTS];
	for (int i = 0; i < TB_BURSTS; i++) {
		int64_t start = tb_now_ns();
		loops[loop].run();
		bursts[i] = (double)(tb_now_ns() - start) / loops[loop].steps;
	}
	return tb_median_burst(bursts);
}
