/* An evaluator runs a setting and gives its cost. The search knows nothing else of the program. */
#pragma once

#include "report/gain.h"
#include "report/tuning.h"
#include "run/single.h"
#include "tune/knob.h"

enum tb_stage { TB_SEARCHING, TB_CONFIRMING };

/* Its figures are logs, so that a difference is a ratio, and lower is better. */
struct tb_trial_result {
	enum tb_outcome outcome;
	double cost;
	double excess; /* over the nearest limit; below 0 within all of them */
	double seconds;
};

struct tb_evaluator {
	void *context;
	bool has_limits;
	struct tb_trial_result (*run)(void *context, const struct tb_setting *setting,
				      enum tb_stage stage);
	/* Over today's settings, by the `rounds` rounds in which they confirmed it. */
	struct tb_gain (*gain)(void *context, const struct tb_setting *setting, size_t rounds);
	/* By its confirming trials alone. */
	enum tb_limit_status (*limit_status)(void *context, const struct tb_setting *setting);
	/* 0 once it has been told to stop. */
	double (*seconds_left)(void *context);
	/* Hears of the best so far, and the gain that it seems to have. May be NULL. */
	void (*lead)(void *context, const struct tb_setting *setting, double gain);
};
