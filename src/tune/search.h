/* Searches for settings that beat today's, and confirms the winner on fresh rounds. */
#pragma once

#include "tune/answer.h"
#include "tune/evaluator.h"

struct tb_search_result {
	struct tb_conclusion conclusion;
	struct tb_setting best; /* that was found, which the answer need not recommend */
	size_t untried_knobs;	/* for lack of time */
	bool ran_out;		/* the search ended with candidates left */
};

/* A gain of no more than `margin`, a share, is not worth a change. */
struct tb_search_result tb_search(const struct tb_knobs *knobs,
				  const struct tb_evaluator *evaluator, double margin,
				  uint64_t seed);
