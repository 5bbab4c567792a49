#include "judge/hardware.h"

#include <math.h>

#include "judge/ranking.h"
#include "judge/specs.h"
#include "os/file.h"

static char *stem_of(const struct tb_report *report)
{
	const char *base = tb_base_name(tb_text_or(report->path, tb_report_name(report)));
	const char *dot = strrchr(base, '.');
	return tb_strndup(base, dot && dot != base ? (size_t)(dot - base) : strlen(base));
}

/* Each way is longer than the one before, and likelier to tell two reports apart. */
enum naming { BY_LABEL, BY_STEM, BY_PATH, BY_POSITION };

static char *name_by(enum naming naming, const struct tb_report *report, size_t position)
{
	const char *path = tb_text_or(report->path, tb_report_name(report));
	if (naming == BY_LABEL && report->label && *report->label)
		return tb_strdup(report->label);
	if (naming <= BY_STEM)
		return stem_of(report);
	return naming == BY_PATH ? tb_strdup(path) : tb_format("%s (%zu)", path, position + 1);
}

static bool is_shared(const struct tb_strings *names, size_t position)
{
	for (size_t i = 0; i < names->count; i++)
		if (i != position && tb_equal(names->items[i], names->items[position]))
			return true;
	return false;
}

struct tb_strings tb_short_names(const struct tb_reports *reports)
{
	struct tb_strings names = { 0 };
	for (enum naming naming = BY_LABEL; naming <= BY_POSITION; naming++) {
		struct tb_strings next = { 0 };
		for (size_t i = 0; i < reports->count; i++)
			tb_strings_take(&next, naming == BY_LABEL || is_shared(&names, i)
						       ? name_by(naming, reports->items[i], i)
						       : tb_strdup(names.items[i]));
		tb_strings_free(&names);
		names = next;
	}
	return names;
}

double tb_price_of(const struct tb_rules *rules, const struct tb_report *report, const char *name)
{
	char *stem = stem_of(report);
	const char *const ways[] = { name, stem, report->label, report->path };
	double price = NAN;
	for (size_t i = 0; isnan(price) && i < TB_COUNT(ways); i++)
		if (ways[i])
			price = tb_dict_number(&rules->prices, ways[i]);
	free(stem);
	return price;
}

static int by_name(const void *a, const void *b)
{
	const struct tb_machine_entry *x = a, *y = b;
	int order = tb_compare_naturally(x->side->short_name, y->side->short_name);
	return order ? order : strcmp(x->side->short_name, y->side->short_name);
}

void tb_rank_hardware(const struct tb_reports *reports, const struct tb_rules *rules,
		      struct tb_report *into)
{
	struct tb_strings names = tb_short_names(reports);
	TB_VECTOR(struct tb_machine_entry) machines = { 0 };
	for (size_t i = 0; i < reports->count; i++) {
		struct tb_side *side = &into->reports.items[i];
		side->short_name = tb_strdup(names.items[i]);
		side->price = tb_price_of(rules, reports->items[i], side->short_name);
		*TB_PUSH(&machines) = (struct tb_machine_entry){ reports->items[i], side };
	}
	tb_strings_free(&names);

	/* From here on nothing depends on the order of the files. */
	TB_SORT(&machines, by_name);
	struct tb_reports sorted = { 0 };
	TB_EACH(machine, &machines)
		*TB_PUSH(&sorted) = machine->report;
	tb_describe_sides(machines.items, machines.count);
	struct tb_works works = tb_works_of(&sorted);
	TB_EACH(work, &works) {
		*TB_PUSH(&into->hardware) = tb_rank_machines(work, machines.items, rules, false);
		if (rules->prices.count && work->is_throughput)
			*TB_PUSH(&into->for_the_money) =
				tb_rank_machines(work, machines.items, rules, true);
	}
	tb_works_free(&works);
	free(sorted.items);
	free(machines.items);
}
