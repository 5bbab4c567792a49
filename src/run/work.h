/*
 * The signs of how much work a program did: what it printed, and how much it wrote. They show
 * whether a setting is faster only because it does less.
 */
#pragma once

#include "run/metrics.h"
#include "run/protocol.h"
#include "util/index.h"

struct tb_work_signs tb_work_signs_of(const struct tb_trial *trial,
				      const struct tb_metrics *metrics);

/* Of all runs of one case. All zeros is none. */
struct tb_work_seen {
	size_t runs;
	struct tb_index any_lines;
	struct tb_strings steady_lines; /* the results that every run printed */
	bool lacks_text;
	struct tb_numbers file_bytes, other_bytes;
};

/* One run cannot show what varies anyway. */
enum { TB_RUNS_TO_KNOW_WORK = 2 };

void tb_work_add(struct tb_work_seen *work, const struct tb_work_signs *signs);
/* In what way it differs from today's, in words; or NULL if it does not seem to. */
const char *tb_work_difference(const struct tb_work_seen *work, const struct tb_work_seen *today);
void tb_work_free(struct tb_work_seen *work);
