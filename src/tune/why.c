#include "tune/why.h"

#include "advice/losses.h"
#include "report/gain.h"
#include "tune/same_work.h"
#include "util/number.h"

#include <math.h>
#include <stdlib.h>

/* Two watched runs of one setting can differ by nearly this share of the CPU time. */
static const double NOTABLE_SHARE = 0.08;
/* And by this many standard errors of a share that comes from so few samples. */
static const double SHARE_ERRORS = 2;

/* A counter is quoted if it moves by this share; a count of events, if it halves from many. */
static const double NOTABLE_CHANGE = 0.2, HALVING = 1;
static const double FEWEST_EVENTS = 1000;
/* Below this, CPU time is no large part of the wall time. */
static const double FEWEST_CPUS = 0.5;
enum { COUNTERS_TRIED = 5 };

static void add_fallen_losses(struct tb_strings *why, const struct tb_watch_facts *before,
			      const struct tb_watch_facts *after)
{
	for (enum tb_use use = TB_USE_RUNTIME; use < TB_USE_UNEXPLAINED; use++) {
		double old = before->time.shares[use];
		double now = after->time.shares[use];
		double error =
			sqrt(old * (1 - old) / before->samples + now * (1 - now) / after->samples);
		if (old - now >= fmax(NOTABLE_SHARE, SHARE_ERRORS * error))
			tb_strings_take(why, tb_format("The share of the CPUs' time that %s fell "
						       "from %.0f%% to %.0f%%.",
						       tb_use_in_words(use), 100 * old, 100 * now));
	}
}

struct change {
	double old, now;
	bool fell, rose; /* beyond the margin and the noise */
};

static struct change change_of(const struct tb_observed *before, const struct tb_observed *after,
			       enum tb_counter counter, double margin)
{
	struct tb_row old = { .samples = before->tally->counters[counter].values };
	struct tb_row now = { .samples = after->tally->counters[counter].values };
	if (old.samples.count == 0 || now.samples.count == 0)
		return (struct change){ 0 };
	enum tb_decision decision = tb_judge_gain(&now, &old, margin, COUNTERS_TRIED).decision;
	return (struct change){ tb_row_median(&old), tb_row_median(&now), decision == TB_BETTER,
				decision == TB_WORSE };
}

static void add_fallen_count(struct tb_strings *why, struct change count, const char *name)
{
	if (count.fell && count.old >= FEWEST_EVENTS)
		tb_strings_take(why, tb_format("%s fell from %s to %s a run.", name,
					       tb_show_number(count.old).text,
					       tb_show_number(count.now).text));
}

static void add_counters(struct tb_strings *why, const struct tb_observed *before,
			 const struct tb_observed *after)
{
	struct change cpus = change_of(before, after, TB_CPUS_USED, NOTABLE_CHANGE);
	struct change cpu_ns = change_of(before, after, TB_CPU_NS, NOTABLE_CHANGE);
	if (cpus.rose && cpus.now - cpus.old >= NOTABLE_CHANGE)
		tb_strings_take(why, tb_format("It keeps %.1f CPUs busy, up from %.1f.", cpus.now,
					       cpus.old));
	if (!tb_has_fixed_work(after->tally, before->tally))
		return;
	if (cpu_ns.fell && cpus.old >= FEWEST_CPUS)
		tb_strings_take(why,
				tb_format("The same work takes %s s of CPU time, down from %s s.",
					  tb_show_number(cpu_ns.now / 1e9).text,
					  tb_show_number(cpu_ns.old / 1e9).text));
	add_fallen_count(why, change_of(before, after, TB_PAGE_FAULTS, HALVING), "Page faults");
	add_fallen_count(why, change_of(before, after, TB_CONTEXT_SWITCHES, HALVING),
			 "Context switches");
}

void tb_say_why_it_helps(struct tb_strings *why, const struct tb_observed *before,
			 const struct tb_observed *after)
{
	struct change threads = change_of(before, after, TB_THREADS_SEEN, 0);
	if ((threads.fell || threads.rose) && round(threads.now) != round(threads.old))
		tb_strings_take(why, tb_format("It has %g thread%s, where it had %g.",
					       round(threads.now), tb_plural(round(threads.now)),
					       round(threads.old)));
	if (before->watch && after->watch)
		add_fallen_losses(why, before->watch, after->watch);
	add_counters(why, before, after);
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
