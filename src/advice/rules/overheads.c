/* Findings about the parts of a watched program's time that have a cause of their own. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/losses.h"

/* Churn is many processes in all, and many times those alive at once. */
enum { CHURN_PROCESSES = 8, CHURN_OVER_PEAK = 2 };
/* Every program of a kind has some of this overhead, so it counts only from this share. */
static const double LEAST_OVERHEAD = 0.25;
static const double LEAST_BLOCKED_SHARE = 0.2;

static double share_of(const struct tb_watch_facts *watch, enum tb_part part)
{
	return watch ? tb_share_of(&watch->time, &watch->account, tb_portion_of_part(part)) : NAN;
}

/* A program with one thread leaves most CPUs to nothing, which is no part of its time. */
static double busy_share(const struct tb_watch_facts *watch)
{
	return 1 - watch->time.shares[TB_USE_IDLE] - watch->time.shares[TB_USE_SERIAL];
}

static const struct tb_watch_facts *find_overhead(const struct tb_report *report, enum tb_part part,
						  struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	double share = share_of(watch, part);
	struct tb_portion portion = tb_portion_of_part(part);
	if (!watch || !(share >= LEAST_OVERHEAD * busy_share(watch)) ||
	    !tb_is_worth_telling(watch, share))
		return NULL;
	tb_found_loss(out, share, tb_portion_in_words(portion),
		      tb_top_place_of(&watch->places, portion));
	return watch;
}

void tb_rule_bottleneck_stage(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	struct tb_portion portion = tb_portion_of_part(TB_PART_BOTTLENECK);
	double share = share_of(watch, TB_PART_BOTTLENECK);
	if (!watch || !tb_is_large_loss(watch, share))
		return;
	const struct tb_place *place = tb_top_place_of(&watch->places, portion);
	char *what = place && place->thread
			     ? tb_format("%s, in %s", tb_portion_in_words(portion), place->thread)
			     : tb_strdup(tb_portion_in_words(portion));
	tb_found_loss(out, share, what, place);
	tb_fix(out, "give that stage more threads or processes, or less to do; the others are "
		    "waiting for it");
	free(what);
}

void tb_rule_takes_turns(const struct tb_report *report, struct tb_finder *out)
{
	if (tb_find_loss(report, tb_portion_of_part(TB_PART_TURNS), out))
		tb_fix(out,
		       "find what they hand to each other there, such as a lock or one item at a "
		       "time, and let each go on meanwhile");
}

void tb_rule_gc_bound(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = find_overhead(report, TB_PART_GC, out);
	if (watch)
		tb_fix(out, "allocate less, or let the heap grow further between collections%s%s",
		       watch->account.collector_fix ? ": " : "",
		       tb_text_or(watch->account.collector_fix, ""));
}

void tb_rule_scheduler_bound(const struct tb_report *report, struct tb_finder *out)
{
	if (find_overhead(report, TB_PART_SCHEDULER, out))
		tb_fix(out, "make the tasks fewer and larger, by handing each a batch of items");
}

void tb_rule_pickling(const struct tb_report *report, struct tb_finder *out)
{
	if (find_overhead(report, TB_PART_PICKLING, out))
		tb_fix(out,
		       "send less with each task and result: give large data to each worker once, "
		       "through its initializer or shared memory, and pass larger chunks");
}

void tb_rule_slow_blas(const struct tb_report *report, struct tb_finder *out)
{
	if (find_overhead(report, TB_PART_SLOW_BLAS, out))
		tb_fix(out, "use an optimised BLAS such as OpenBLAS, and see that neither "
			    "update-alternatives nor LD_LIBRARY_PATH chooses this libblas");
}

void tb_rule_blocked_event_loop(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	struct tb_portion portion = tb_portion_of_part(TB_PART_BLOCKED_LOOP);
	double share = share_of(watch, TB_PART_BLOCKED_LOOP);
	if (!watch || !(share >= LEAST_BLOCKED_SHARE) || !tb_is_worth_telling(watch, share))
		return;
	tb_found_loss(out, share, tb_portion_in_words(portion),
		      tb_top_place_of(&watch->places, portion));
	tb_fix(out,
	       "await asyncio.sleep there, or move that call to a thread with asyncio.to_thread");
}

/* One of the name that most processes had. */
static const struct tb_process_facts *most_started(const struct tb_watch_facts *watch,
						   double *count)
{
	const struct tb_process_facts *most = NULL;
	struct tb_dict counts = { 0 };
	TB_EACH(process, &watch->processes) {
		double seen = fmax(tb_dict_number(&counts, tb_process_name(process)), 0) + 1;
		tb_dict_set_number(&counts, tb_process_name(process), seen);
		if (seen > *count) {
			*count = seen;
			most = process;
		}
	}
	tb_dict_free(&counts);
	return most;
}

void tb_rule_process_churn(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	double share = share_of(watch, TB_PART_STARTUP), count = 0;
	if (!watch ||
	    !(watch->processes_started >=
	      fmax(CHURN_PROCESSES, CHURN_OVER_PEAK * watch->peak_processes)) ||
	    !(share >= 2 * LEAST_OVERHEAD * busy_share(watch)) ||
	    !tb_is_worth_telling(watch, share))
		return;
	const struct tb_process_facts *most = most_started(watch, &count);
	char *what = tb_format(
		"went to starting processes again and again: at least %g, mostly %s%s%s",
		watch->processes_started, most ? tb_process_name(most) : "?",
		most && most->parent ? " from " : "", most ? tb_text_or(most->parent, "") : "");
	tb_found_loss(out, share, what, NULL);
	tb_fix(out, "give each process many items, or keep a pool of them running");
	free(what);
}
