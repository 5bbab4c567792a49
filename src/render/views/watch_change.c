/* Two watches: how long each took, and where the time went instead. */
#include <math.h>

#include "render/views/views.h"
#include "util/number.h"

/* Of the larger watch's CPU time. Two runs of one program can differ by this much. */
static const double LEAST_SHOWN = 0.02, LEAST_NAMED = 0.1;

static double growth_of(const struct tb_time_change *time)
{
	return fmax(time->new, 0) - fmax(time->base, 0);
}

static const char *title_of(const struct tb_time_change *time)
{
	return tb_portion_title(tb_portion_named(time->cause, time->part));
}

static double larger_total(const struct tb_watch_change *change)
{
	double base = 0, new = 0;
	TB_EACH(time, &change->times) {
		base += time->place ? 0 : time->base;
		new += time->place ? 0 : time->new;
	}
	return fmax(base, new);
}

/* The kind of time that moved most in that direction, with its place if one has most of that. */
static void add_largest(struct tb_document *document, const struct tb_watch_change *change,
			double sign)
{
	const struct tb_time_change *kind = NULL, *place = NULL;
	TB_EACH(time, &change->times) {
		if (kind && !time->place)
			break;
		if (!time->place && sign * growth_of(time) >= LEAST_NAMED * larger_total(change))
			kind = time;
		else if (kind && growth_of(time) / growth_of(kind) > 0.5)
			place = time;
	}
	if (kind)
		tb_document_add(document, TB_PARAGRAPH, "What %s most: %s, by %s%s%s.",
				sign > 0 ? "grew" : "shrank", title_of(kind),
				tb_show_quantity(fabs(growth_of(kind)), "s").text,
				place ? ", mostly in " : "", place ? place->place : "");
}

static void add_table(struct tb_table *table, const struct tb_watch_change *change)
{
	double least = LEAST_SHOWN * larger_total(change);
	tb_table_columns(table, "CPU time|>before|>after|>change|where");
	TB_EACH(time, &change->times) {
		if (!(fmax(time->base, time->new) >= least))
			continue;
		double growth = time->new - time->base;
		tb_table_cell(table, time->place ? NULL : title_of(time));
		tb_table_cell(table, tb_show_quantity(time->base, "s").text);
		tb_table_cell(table, tb_show_quantity(time->new, "s").text);
		tb_table_take(table, isnan(growth)
					     ? NULL
					     : tb_format("%s%s", growth < 0 ? "-" : "+",
							 tb_show_quantity(fabs(growth), "s").text));
		tb_table_cell(table, time->place);
	}
}

static void add_ids(struct tb_document *document, const char *title, const struct tb_strings *ids)
{
	char *list = tb_strings_join(ids, ", ");
	if (ids->count)
		tb_document_add(document, TB_PARAGRAPH, "%s: %s.", title, list);
	free(list);
}

void tb_view_watch_change(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_watch_change *change = &report->watch_change;
	tb_document_add(document, TB_HEADING, "The second watch took %s, and the first %s.",
			tb_show_quantity(change->new_seconds, "s").text,
			tb_show_quantity(change->base_seconds, "s").text);
	add_largest(document, change, -1);
	add_largest(document, change, 1);
	add_ids(document, "Warnings that are gone", &change->findings_gone);
	add_ids(document, "New warnings", &change->findings_new);
	add_table(tb_document_table(document), change);
	tb_document_add(document, TB_PARAGRAPH,
			"The times are shares of each budget times its wall time. Each side is one "
			"run; tbench run --by tells a change from noise.");
}
