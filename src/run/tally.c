#include "run/tally.h"

#include <math.h>

struct tb_tally tb_tally_new(const struct tb_case *of)
{
	const struct tb_bench *bench = of->bench;
	struct tb_row row = {
		.id = tb_strdup(of->id),
		.benchmark = tb_strdup(bench->name),
		.title = tb_title_of(bench, &of->labels),
		.metric = tb_strdup(bench->metric),
		.unit = tb_strdup(bench->unit),
		.better = bench->higher_is_better ? TB_HIGHER : TB_LOWER,
		.workload_version = bench->workload_version,
		.axes = tb_dict_copy(&of->labels),
		.traits = of->traits,
		.latest_version = bench->workload_version,
	};
	return (struct tb_tally){ .of = of, .row = row };
}

static void stop(struct tb_tally *tally, enum tb_status status, const char *reason, const char *fix)
{
	tb_row_spoil(&tally->row, status, tb_text_or(reason, "no reason was given"));
	tb_replace(&tally->row.fix, fix && *fix ? tb_strdup(fix) : NULL);
}

void tb_tally_fail(struct tb_tally *tally, const struct tb_error *why)
{
	stop(tally, TB_FAILED, why->cause, why->fix);
}

void tb_tally_skip(struct tb_tally *tally, const char *absent, const struct tb_error *why)
{
	tally->absent = tb_strdup(absent);
	stop(tally, TB_SKIPPED, why->cause, why->fix);
}

static void start_figure(struct tb_tally *tally, const struct tb_row *figure)
{
	struct tb_row *row = TB_PUSH(&tally->figures);
	*row = tb_row_copy(&tally->row);
	tb_replace(&row->id, tb_case_id(tally->of, figure->id));
	tb_replace(&row->metric, tb_strdup(figure->metric));
	tb_replace(&row->unit, tb_strdup(figure->unit));
	row->better = figure->better;
	row->samples.count = 0;
	tb_dict_set_text(&row->axes, TB_METRIC, figure->id);
}

/* A row keeps the first reason that it was given. */
static void spoil_once(struct tb_row *row, enum tb_status status, const char *reason)
{
	if (row->status == TB_OK)
		tb_row_spoil(row, status, reason);
}

static void add_figures(struct tb_tally *tally, const struct tb_rows *figures)
{
	TB_EACH(figure, figures) {
		size_t number = tb_index_add(&tally->figure_names, figure->id);
		if (number >= tally->figures.count)
			start_figure(tally, figure);
		struct tb_row *row = &tally->figures.items[number];
		if (figure->status != TB_OK)
			spoil_once(row, figure->status, figure->reason);
		else if (row->status == TB_OK)
			*TB_PUSH(&row->samples) = figure->samples.items[0];
	}
	TB_EACH(row, &tally->figures)
		if (row->samples.count != tally->rounds + 1)
			spoil_once(row, TB_FAILED, "the command did not print it in every round");
}

static void add_counters(struct tb_tally *tally, const struct tb_counters *counters)
{
	for (enum tb_counter counter = 0; counter < TB_COUNTERS; counter++) {
		struct tb_counter_rounds *rounds = &tally->counters[counter];
		double value = tb_counter(counters, counter);
		if (tb_has_counter(counters, counter))
			rounds->was_set = true;
		if (!isnan(value))
			*TB_PUSH(&rounds->values) = value;
	}
}

void tb_tally_add(struct tb_tally *tally, const struct tb_reply *reply)
{
	TB_EACH(detail, &reply->details.by_key)
		tb_dict_set(&tally->row.details.by_key, detail);
	/* A back end that worked in earlier rounds is not absent: it broke. */
	if (reply->status == TB_SKIPPED && (tally->rounds == 0 || reply->absence_may_pass)) {
		tally->absent = tb_strdup(reply->absent);
		stop(tally, TB_SKIPPED, reply->reason, reply->fix);
		return;
	}
	if (reply->status != TB_OK) {
		stop(tally, TB_FAILED, reply->reason, reply->fix);
		return;
	}
	add_figures(tally, &reply->figures);
	if (TB_PRESENT(reply->work))
		tb_work_add(&tally->work, &reply->work);
	TB_EACH(file, &reply->code_files)
		tb_strings_add_once(&tally->code_files, *file);
	tally->rounds++;
	*TB_PUSH(&tally->row.samples) = reply->value;
	tb_readings_extend(&tally->row.readings, &reply->readings, 0, 1);
	TB_EACH(row, &tally->figures)
		tb_readings_extend(&row->readings, &reply->readings, 0, 1);
	add_counters(tally, &reply->counters);
	TB_EACH(value, &reply->pair_values)
		*TB_PUSH(&tally->pair_values) = *value;
}

static double summarise(const struct tb_numbers *values, enum tb_aggregate aggregate)
{
	if (aggregate == TB_MAXIMUM)
		return tb_quantile(values->items, values->count, 1);
	if (aggregate == TB_MEDIAN)
		return tb_median(values->items, values->count);
	double sum = 0;
	TB_EACH(value, values)
		sum += *value;
	return sum;
}

static void add_matrix(const struct tb_tally *tally, struct tb_row *row)
{
	size_t pairs = tally->pair_values.count / tally->rounds;
	double *rounds = tb_alloc(tally->rounds, sizeof(*rounds));
	for (size_t pair = 0; pair < pairs; pair++) {
		for (size_t round = 0; round < tally->rounds; round++)
			rounds[round] = tally->pair_values.items[round * pairs + pair];
		*TB_PUSH(&row->pair_medians) = tb_median(rounds, tally->rounds);
	}
	free(rounds);
}

static void copy_rounds(const struct tb_tally *tally, enum tb_counter counter,
			struct tb_numbers *into)
{
	if (tally->counters[counter].values.count == tally->rounds)
		TB_EACH(value, &tally->counters[counter].values)
			*TB_PUSH(into) = *value;
}

static void add_row(const struct tb_tally *tally, const struct tb_row *from, struct tb_rows *rows)
{
	struct tb_row *row = TB_PUSH(rows);
	*row = tb_row_copy(from);
	if (tally->row.status != TB_OK)
		spoil_once(row, tally->row.status, tally->row.reason);
	if (tally->rounds == 0)
		spoil_once(row, TB_SKIPPED, "the run was interrupted before its first round");
	/* Every row has these two, even one that was not measured. */
	tb_set_counter(&row->counters, TB_THREADS_SEEN, NAN);
	tb_set_counter(&row->counters, TB_PEAK_RSS_BYTES, NAN);
	if (row->status != TB_OK)
		return;
	if (tally->pair_values.count && tally->rounds)
		add_matrix(tally, row);
	if (row->traits.is_users_program) {
		copy_rounds(tally, TB_CPU_NS, &row->cpu_samples);
		copy_rounds(tally, TB_PEAK_RSS_BYTES, &row->memory_samples);
	}
	for (enum tb_counter counter = 0; counter < TB_COUNTERS; counter++) {
		const struct tb_counter_rounds *rounds = &tally->counters[counter];
		if (rounds->was_set)
			tb_set_counter(
				&row->counters, counter,
				summarise(&rounds->values, tb_counter_table[counter].aggregate));
	}
}

void tb_tally_rows(const struct tb_tally *tally, struct tb_rows *rows)
{
	if (tally->figures.count == 0)
		add_row(tally, &tally->row, rows);
	TB_EACH(figure, &tally->figures)
		add_row(tally, figure, rows);
}

bool tb_tally_has_row_in(const struct tb_tally *tally, const struct tb_index *ids)
{
	TB_EACH(figure, &tally->figures)
		if (tb_index_find(ids, figure->id) != TB_NOT_FOUND)
			return true;
	return tb_index_find(ids, tally->row.id) != TB_NOT_FOUND;
}

void tb_tally_free(struct tb_tally *tally)
{
	tb_rows_free(&tally->figures);
	tb_index_free(&tally->figure_names);
	tb_row_free(&tally->row);
	for (size_t i = 0; i < TB_COUNTERS; i++)
		free(tally->counters[i].values.items);
	tb_work_free(&tally->work);
	tb_strings_free(&tally->code_files);
	free(tally->absent);
	free(tally->pair_values.items);
}
