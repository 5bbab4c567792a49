/* Why more threads stop helping, read from the counters of the first count that did not help. */
#pragma once

#include "report/series.h"

/* Sets the recommendation's `limit`, and its `evidence` if there is any. */
void tb_explain_limit(struct tb_recommendation *advice, const struct tb_series *curve,
		      const struct tb_budget_facts *budget);
