#include "judge/measures.h"

#include <math.h>

#include "judge/rules.h"
#include "report/id.h"
#include "util/index.h"

static const struct measure {
	unsigned bit;
	const char *name;
	enum tb_counter counter;
	const char *metric, *unit;
	double scale; /* from the counter's unit */
} MEASURES[] = {
	{ TB_JUDGE_TIME, "time" },
	{ TB_JUDGE_CPU, "cpu", TB_CPU_NS, "CPU time", "ms", 1e-6 },
	{ TB_JUDGE_MEMORY, "memory", TB_PEAK_RSS_BYTES, "resident memory", "MiB", 1.0 / (1 << 20) },
};

static bool is_time_alone(unsigned measures)
{
	return (measures & ~(unsigned)TB_JUDGE_TIME) == 0;
}

/* A report from before rounds were kept of it gives its one figure. */
static void take_samples(struct tb_row *row, const struct measure *measure)
{
	const struct tb_numbers *rounds =
		measure->bit == TB_JUDGE_CPU ? &row->cpu_samples : &row->memory_samples;
	row->samples.count = 0;
	TB_EACH(value, rounds)
		if (*value >= 0)
			*TB_PUSH(&row->samples) = measure->scale * *value;
	if (row->samples.count == 0)
		*TB_PUSH(&row->samples) = measure->scale * tb_row_counter(row, measure->counter);
	if (measure->bit == TB_JUDGE_MEMORY || row->samples.count != rounds->count)
		tb_readings_free(&row->readings);
}

static void add_row(struct tb_rows *rows, const struct tb_row *from, const char *case_id,
		    const struct measure *measure)
{
	if (from->status == TB_OK && !(tb_row_counter(from, measure->counter) >= 0))
		return;
	struct tb_row *row = TB_PUSH(rows);
	*row = tb_row_copy(from);
	tb_replace(&row->id, tb_format("%s/" TB_MEASURE_AXIS "=%s", case_id, measure->name));
	tb_replace(&row->metric, tb_strdup(measure->metric));
	tb_replace(&row->unit, tb_strdup(measure->unit));
	row->better = TB_LOWER;
	row->traits.is_size = measure->bit == TB_JUDGE_MEMORY;
	if (row->status == TB_OK)
		take_samples(row, measure);
}

void tb_choose_measures(struct tb_report *report, unsigned measures)
{
	if (is_time_alone(measures))
		return;
	struct tb_rows rows = { 0 };
	struct tb_index cases = { 0 };
	TB_EACH(row, &report->results) {
		size_t known = cases.keys.count;
		if ((measures & TB_JUDGE_TIME) || !row->traits.is_users_program)
			*TB_PUSH(&rows) = tb_row_copy(row);
		/* The figures that a command prints have a row each, with the same counters. */
		if (!row->traits.is_users_program ||
		    tb_index_take(&cases, tb_id_without(row->id, TB_METRIC)) < known)
			continue;
		for (size_t i = 1; i < TB_COUNT(MEASURES); i++)
			if (measures & MEASURES[i].bit)
				add_row(&rows, row, cases.keys.items[known], &MEASURES[i]);
	}
	tb_index_free(&cases);
	tb_rows_free(&report->results);
	report->results = rows;
}

struct tb_reports tb_with_measures(const struct tb_reports *reports, unsigned measures)
{
	struct tb_reports copies = { 0 };
	TB_EACH(report, reports) {
		struct tb_report *copy = tb_report_copy(*report);
		tb_choose_measures(copy, measures);
		*TB_PUSH(&copies) = copy;
	}
	return copies;
}

struct tb_strings tb_measure_names(unsigned measures)
{
	struct tb_strings names = { 0 };
	for (size_t i = 0; i < TB_COUNT(MEASURES) && !is_time_alone(measures); i++)
		if (measures & MEASURES[i].bit)
			tb_strings_add(&names, MEASURES[i].name);
	return names;
}

unsigned tb_measures_judged(const struct tb_reports *reports)
{
	unsigned measures = TB_JUDGE_TIME;
	TB_EACH(report, reports)
		for (size_t i = 0; i < TB_COUNT(MEASURES); i++)
			if (tb_strings_has(&(*report)->judging.measures, MEASURES[i].name))
				measures |= MEASURES[i].bit;
	return measures;
}
