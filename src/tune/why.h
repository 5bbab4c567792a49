/* Why a change helps, or what holds a program back, as far as the evidence goes. */
#pragma once

#include "report/row.h"
#include "report/watch.h"

/* One setting's timed runs, and its watched run if there was one. */
struct tb_observed {
	const struct tb_row *row;
	const struct tb_watch_facts *watch;
};

/* Adds sentences. */
void tb_say_why_it_helps(struct tb_strings *why, const struct tb_observed *before,
			 const struct tb_observed *after, bool is_same_work);
void tb_say_what_limits(struct tb_strings *why, const struct tb_watch_facts *watch);
