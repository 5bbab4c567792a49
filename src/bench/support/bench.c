#include "bench/support/bench.h"

#include <math.h>

#include "util/number.h"

const struct tb_bench *const tb_benches[] = {
	&tb_bench_launch,  &tb_bench_wake,    &tb_bench_forkjoin,  &tb_bench_gemm, &tb_bench_triad,
	&tb_bench_callers, &tb_bench_streams, &tb_bench_workspace, NULL,
};

const struct tb_bench *tb_bench_named(const char *name)
{
	for (const struct tb_bench *const *bench = tb_benches; *bench; bench++)
		if (tb_equal((*bench)->name, name))
			return *bench;
	return NULL;
}

uint64_t tb_trial_count(const struct tb_trial *trial, const char *axis)
{
	return (uint64_t)fmax(0, tb_json_number(trial->axes, axis));
}

const char *tb_trial_text(const struct tb_trial *trial, const char *axis)
{
	return tb_json_text(trial->axes, axis);
}

bool tb_trial_is(const struct tb_trial *trial, const char *axis, const char *value)
{
	return tb_equal(tb_trial_text(trial, axis), value);
}

unsigned tb_trial_threads(const struct tb_trial *trial)
{
	return (unsigned)fmax(1, tb_json_number(trial->axes, "threads"));
}

bool tb_trial_is_first_round(const struct tb_trial *trial)
{
	return tb_json_number(trial->context, "round") == 0;
}

void tb_trial_counter(struct tb_trial *trial, const char *name, double value)
{
	tb_json_set_number(trial->counters, name, value);
}

bool tb_trial_fits_memory(const struct tb_trial *trial, double bytes, struct tb_error *err)
{
	double memory = tb_json_number(trial->context, "memory_bytes");
	if (!(bytes > 0.9 * memory))
		return true;
	tb_error_cause(err, "the case needs %s of memory, and this process may use %s",
		       tb_show_bytes(bytes).text, tb_show_bytes(memory).text);
	return tb_fail_fix(err, "choose a smaller size, or raise the memory limit");
}
