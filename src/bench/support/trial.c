#include "bench/support/trial.h"

#include <math.h>

#include "backend/axis_names.h"
#include "util/number.h"

/* The rest is left to the libraries and the page cache. */
static const double USABLE_MEMORY_SHARE = 0.9;

uint64_t tb_trial_count(const struct tb_trial *trial, const char *axis)
{
	return (uint64_t)fmax(0, tb_dict_number(&trial->request->axes, axis));
}

const char *tb_trial_text(const struct tb_trial *trial, const char *axis)
{
	return tb_dict_text(&trial->request->axes, axis);
}

bool tb_trial_is(const struct tb_trial *trial, const char *axis, const char *value)
{
	return tb_equal(tb_trial_text(trial, axis), value);
}

unsigned tb_trial_threads(const struct tb_trial *trial)
{
	return (unsigned)fmax(1, tb_dict_number(&trial->request->axes, TB_THREADS));
}

/* Readings at both ends of a short time say more. Threads that share CPUs need several slices. */
int64_t tb_trial_brief_ns(const struct tb_trial *trial)
{
	enum { BRIEF_NS = 2000000, SEVERAL_SLICES_NS = 5000000 };
	return tb_trial_threads(trial) > trial->request->max_threads ? SEVERAL_SLICES_NS : BRIEF_NS;
}

bool tb_trial_is_first_round(const struct tb_trial *trial)
{
	return trial->request->round == 0;
}

void tb_trial_counter(struct tb_trial *trial, enum tb_counter counter, double value)
{
	tb_set_counter(&trial->counters, counter, value);
}

void tb_trial_detail(struct tb_trial *trial, enum tb_detail detail, const char *text)
{
	tb_set_detail(&trial->details, detail, text);
}

bool tb_trial_fits_memory(const struct tb_trial *trial, double bytes, struct tb_error *err)
{
	double memory = trial->request->memory_bytes;
	if (!(bytes > USABLE_MEMORY_SHARE * memory))
		return true;
	tb_error_cause(err, "the case needs %s of memory, and this process may use %s",
		       tb_show_bytes(bytes).text, tb_show_bytes(memory).text);
	return tb_fail_fix(err, "choose a smaller size, or raise the memory limit");
}
