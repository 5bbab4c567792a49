/* Why a change helps, or what holds a program back, as far as the evidence goes. */
#pragma once

#include "run/tally.h"

/* One setting's timed runs, and its watched run if there was one. */
struct tb_observed {
	const struct tb_tally *tally;
	const struct tb_watch_facts *watch;
};

/* Adds a sentence for each change that is beyond its noise. */
void tb_say_why_it_helps(struct tb_strings *why, const struct tb_observed *before,
			 const struct tb_observed *after);
void tb_say_what_limits(struct tb_strings *why, const struct tb_watch_facts *watch);
