/* Spends the time that a run has left on the cases that need it. */
#pragma once

#include "run/runner.h"

/*
 * Measures the cases of those rows until the run is `end_seconds` old, or each has `most_rounds`.
 * Each gets the same time, so cheap ones get more rounds. Only the clock ends them: stopping as
 * soon as a gain looked real would find gains in noise. Frees `ids`. False when a signal cut it
 * short.
 */
bool tb_spend_time_on(struct tb_index ids, struct tb_runner *runner, struct tb_report *report,
		      double end_seconds, size_t most_rounds);
