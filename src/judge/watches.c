#include "judge/watches.h"

#include <math.h>

#include "stats/summary.h"

enum { BASE, NEW, SIDES };

struct portion_change {
	struct tb_portion portion;
	double seconds[SIDES];
};

static double cpu_seconds(const struct tb_watch_facts *watch, double share)
{
	return share * watch->account.cpus * watch->seconds;
}

static int largest_change_first(const void *a, const void *b)
{
	const double *x = ((const struct portion_change *)a)->seconds;
	const double *y = ((const struct portion_change *)b)->seconds;
	return tb_compare_doubles(fabs(y[NEW] - y[BASE]), fabs(x[NEW] - x[BASE]));
}

/* An edit moves lines, and a second build may have another name, so only the function counts. */
static bool is_same_place(const struct tb_place *a, const struct tb_place *b)
{
	const char *one = tb_text_or(a->caller, tb_text_or(a->function, a->thread));
	const char *other = tb_text_or(b->caller, tb_text_or(b->function, b->thread));
	return tb_equal(one, other);
}

static double seconds_at(const struct tb_watch_facts *watch, struct tb_portion portion,
			 const struct tb_place *wanted)
{
	TB_EACH(place, &watch->places)
		if (tb_is_place_of(place, portion) && is_same_place(place, wanted))
			return cpu_seconds(watch, place->share);
	return NAN;
}

static void add_time(struct tb_watch_change *change, struct tb_portion portion,
		     const struct tb_place *place, const double seconds[SIDES])
{
	*TB_PUSH(&change->times) =
		(struct tb_time_change){ .cause = portion.use,
					 .part = tb_strdup(tb_part_name(portion.part)),
					 .place = tb_place_in_words(place),
					 .base = seconds[BASE],
					 .new = seconds[NEW] };
}

static void add_places(struct tb_watch_change *change, struct tb_portion portion,
		       const struct tb_watch_facts *const watches[SIDES])
{
	for (int side = NEW; side >= BASE; side--) {
		TB_EACH(place, &watches[side]->places) {
			double seconds[SIDES] = { seconds_at(watches[BASE], portion, place),
						  seconds_at(watches[NEW], portion, place) };
			if (tb_is_place_of(place, portion) && (side == NEW || isnan(seconds[NEW])))
				add_time(change, portion, place, seconds);
		}
	}
}

/* A part that only one side tells apart would seem to have grown, so it stays within its whole. */
static double seconds_in(const struct tb_watch_facts *watch, struct tb_portion portion,
			 const struct tb_watch_facts *other)
{
	struct tb_account_facts shared = { 0 };
	TB_EACH(part, &watch->account.parts)
		if (tb_dict_find(&other->account.parts, part->name))
			*TB_PUSH(&shared.parts) = *part;
	double share = tb_share_of(&watch->time, &shared, portion);
	free(shared.parts.items);
	return cpu_seconds(watch, fmax(0, share));
}

static void add_times(struct tb_watch_change *change,
		      const struct tb_watch_facts *const watches[SIDES])
{
	struct tb_portion_list all = tb_all_portions();
	TB_VECTOR(struct portion_change) changes = { 0 };
	TB_EACH(portion, &all) {
		struct portion_change each = { *portion };
		for (int side = BASE; side < SIDES; side++)
			each.seconds[side] = seconds_in(watches[side], *portion, watches[!side]);
		if (each.seconds[BASE] + each.seconds[NEW] > 0)
			*TB_PUSH(&changes) = each;
	}
	TB_SORT(&changes, largest_change_first);
	TB_EACH(each, &changes) {
		add_time(change, each->portion, NULL, each->seconds);
		add_places(change, each->portion, watches);
	}
	free(changes.items);
	free(all.items);
}

static bool warns_of(const struct tb_report *report, const char *id)
{
	TB_EACH(finding, &report->findings)
		if (finding->severity != TB_INFO && tb_equal(finding->id, id))
			return true;
	return false;
}

static void add_warnings_only_in(struct tb_strings *ids, const struct tb_report *report,
				 const struct tb_report *other)
{
	TB_EACH(finding, &report->findings)
		if (warns_of(report, finding->id) && !warns_of(other, finding->id))
			tb_strings_add_once(ids, finding->id);
}

void tb_compare_watches(const struct tb_report *base, const struct tb_report *new,
			struct tb_report *into)
{
	struct tb_watch_change *change = &into->watch_change;
	*change = (struct tb_watch_change){ .base_seconds = base->watch.seconds,
					    .new_seconds = new->watch.seconds };
	add_times(change, (const struct tb_watch_facts *const[]){ &base->watch, &new->watch });
	add_warnings_only_in(&change->findings_gone, base, new);
	add_warnings_only_in(&change->findings_new, new, base);
}
