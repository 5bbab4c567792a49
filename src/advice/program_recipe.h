/* What a recommendation adds for the user's own program: its gain, and how to apply it. */
#pragma once

#include "report/series.h"

/* Sets the serial fraction, the gain over today's settings, and the lines to paste. */
void tb_add_program_recipe(struct tb_recommendation *advice, const struct tb_series *curve,
			   const struct tb_report *report);
