#include "tune/why.h"

#include "advice/losses.h"
#include "report/account.h"
#include "util/number.h"

#include <math.h>
#include <stdlib.h>

/* Two watched runs of one setting can differ by nearly this share of the CPU time. */
static const double NOTABLE_SHARE = 0.08;

/* A counter is worth a word if it falls by this factor, from at least this many. */
static const double NOTABLE_FALL = 2;
static const double FEWEST_EVENTS = 1000;
static const double NOTABLE_CHANGE = 1.2;

static void add_fallen_losses(struct tb_strings *why, const struct tb_watch_facts *before,
			      const struct tb_watch_facts *after)
{
	for (enum tb_use use = TB_USE_RUNTIME; use < TB_USE_UNEXPLAINED; use++) {
		double old = before->time.shares[use];
		double now = after->time.shares[use];
		if (old - now >= NOTABLE_SHARE)
			tb_strings_take(why, tb_format("The share of the CPUs' time that %s fell "
						       "from %.0f%% to %.0f%%.",
						       tb_use_in_words(use), 100 * old, 100 * now));
	}
}

static void add_fallen_count(struct tb_strings *why, const struct tb_observed *before,
			     const struct tb_observed *after, enum tb_counter counter,
			     const char *name)
{
	double old = tb_row_counter(before->row, counter);
	double now = tb_row_counter(after->row, counter);
	if (old >= FEWEST_EVENTS && old >= NOTABLE_FALL * now)
		tb_strings_take(why, tb_format("%s fell from %s to %s a run.", name,
					       tb_show_number(old).text, tb_show_number(now).text));
}

static void add_counters(struct tb_strings *why, const struct tb_observed *before,
			 const struct tb_observed *after, bool is_same_work)
{
	double old_cpus = tb_row_counter(before->row, TB_CPUS_USED);
	double new_cpus = tb_row_counter(after->row, TB_CPUS_USED);
	double old_seconds = tb_row_counter(before->row, TB_CPU_NS) / 1e9;
	double new_seconds = tb_row_counter(after->row, TB_CPU_NS) / 1e9;
	if (new_cpus >= NOTABLE_CHANGE * old_cpus && new_cpus - old_cpus >= NOTABLE_CHANGE - 1)
		tb_strings_take(why, tb_format("It keeps %.1f CPUs busy, up from %.1f.", new_cpus,
					       old_cpus));
	if (!is_same_work)
		return;
	if (old_seconds >= NOTABLE_CHANGE * new_seconds && old_cpus >= 1 / NOTABLE_FALL)
		tb_strings_take(why,
				tb_format("The same work takes %s s of CPU time, down from %s s.",
					  tb_show_number(new_seconds).text,
					  tb_show_number(old_seconds).text));
	add_fallen_count(why, before, after, TB_PAGE_FAULTS, "Page faults");
	add_fallen_count(why, before, after, TB_CONTEXT_SWITCHES, "Context switches");
}

void tb_say_why_it_helps(struct tb_strings *why, const struct tb_observed *before,
			 const struct tb_observed *after, bool is_same_work)
{
	double old_threads = round(tb_row_counter(before->row, TB_THREADS_SEEN));
	double new_threads = round(tb_row_counter(after->row, TB_THREADS_SEEN));
	if (fabs(old_threads - new_threads) >= 1)
		tb_strings_take(why,
				tb_format("It has %g %s, where it had %g.", new_threads,
					  new_threads == 1 ? "thread" : "threads", old_threads));
	if (before->watch && after->watch)
		add_fallen_losses(why, before->watch, after->watch);
	add_counters(why, before, after, is_same_work);
	if (why->count == 0)
		tb_strings_add(why, "The evidence does not show why it helps.");
}

void tb_say_what_limits(struct tb_strings *why, const struct tb_watch_facts *watch)
{
	double work = watch->time.shares[TB_USE_WORK];
	enum tb_use loss = tb_largest_loss(&watch->time);
	if (isnan(work)) {
		tb_strings_add(why,
			       "Cannot tell what limits it, because a run is too short to watch.");
		return;
	}
	bool has_loss = tb_is_large_loss(watch, watch->time.shares[loss]);
	char *place =
		tb_place_in_words(tb_top_place(&watch->places, has_loss ? loss : TB_USE_WORK));
	struct tb_text text = { 0 };
	if (has_loss)
		tb_text_add(&text, "What limits it: %.0f%% of the CPUs' time %s",
			    100 * watch->time.shares[loss], tb_use_in_words(loss));
	else
		tb_text_add(&text,
			    "What limits it is its own work, which takes %.0f%% of the CPUs' time",
			    100 * work);
	tb_text_add(&text, "%s%s.", place ? ", above all in " : "", tb_text_or(place, ""));
	tb_strings_take(why, tb_text_take(&text));
	free(place);
}
