#include "run/tally.h"

#include <math.h>

#include "stats/summary.h"

struct tb_tally tb_tally_new(const struct tb_case *of)
{
	const struct tb_bench *bench = of->bench;
	struct tb_row row = {
		.id = tb_strdup(of->id),
		.benchmark = tb_strdup(bench->name),
		.metric = tb_strdup(bench->metric),
		.unit = tb_strdup(bench->unit),
		.higher_is_better = bench->higher_is_better,
		.workload_version = bench->workload_version,
		.axes = cJSON_Duplicate(of->labels, true),
		.details = cJSON_CreateObject(),
	};
	return (struct tb_tally){ .of = of, .row = row, .counter_rounds = cJSON_CreateObject() };
}

static void stop(struct tb_tally *tally, enum tb_status status, const char *reason, const char *fix)
{
	tally->row.status = status;
	tb_replace(&tally->row.reason, tb_strdup(reason));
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
	row->higher_is_better = figure->higher_is_better;
	row->samples.count = 0;
	tb_json_set_text(row->axes, "metric", figure->id);
}

static void spoil_figure(struct tb_row *row, enum tb_status status, const char *reason)
{
	if (row->status != TB_OK)
		return;
	row->status = status;
	row->reason = tb_strdup(reason);
}

static bool add_figures(struct tb_tally *tally, const cJSON *outputs, struct tb_error *err)
{
	struct tb_rows figures = { 0 };
	bool taken = tb_metrics_take(&tally->of->program->metrics, outputs, &figures, err);
	TB_EACH(figure, &figures) {
		size_t number = tb_index_add(&tally->figure_names, figure->id);
		if (number >= tally->figures.count)
			start_figure(tally, figure);
		if (figure->status == TB_OK)
			*TB_PUSH(&tally->figures.items[number].samples) = figure->samples.items[0];
		else
			spoil_figure(&tally->figures.items[number], figure->status, figure->reason);
	}
	TB_EACH(row, &tally->figures)
		if (row->samples.count != tally->rounds + 1)
			spoil_figure(row, TB_FAILED, "it was not there in every round");
	tb_rows_free(&figures);
	return taken;
}

void tb_tally_add(struct tb_tally *tally, const cJSON *reply)
{
	const char *status = tb_json_text(reply, "status");
	TB_EACH_JSON(detail, tb_json_at(reply, "details"))
		tb_json_set_copy(tally->row.details, detail->string, detail);
	if (!tb_equal(status, "ok")) {
		/* A back end that worked in earlier rounds is not absent: it broke. */
		bool skipped = tb_equal(status, "skipped") && tally->rounds == 0;
		tally->absent = skipped ? tb_strdup(tb_json_text(reply, "absent")) : NULL;
		stop(tally, skipped ? TB_SKIPPED : TB_FAILED, tb_json_text(reply, "reason"),
		     tb_json_text(reply, "fix"));
		return;
	}
	struct tb_error err = { 0 };
	if (tally->of->program && !add_figures(tally, tb_json_at(reply, "outputs"), &err)) {
		tb_tally_fail(tally, &err);
		return;
	}
	tally->rounds++;
	*TB_PUSH(&tally->row.samples) = tb_json_number(reply, "value");
	TB_EACH_JSON(counter, tb_json_at(reply, "counters")) {
		cJSON *values = tb_json_member(tally->counter_rounds, counter->string);
		if (!values)
			values = tb_json_set(tally->counter_rounds, counter->string,
					     cJSON_CreateArray());
		if (cJSON_IsNumber(counter))
			cJSON_AddItemToArray(values, cJSON_CreateNumber(counter->valuedouble));
	}
}

static double summarise(const cJSON *values)
{
	TB_VECTOR(double) numbers = { 0 };
	TB_EACH_JSON(value, values)
		*TB_PUSH(&numbers) = value->valuedouble;
	bool is_peak =
		tb_after(values->string, "peak_") || tb_equal(values->string, "threads_seen");
	double summary = tb_quantile(numbers.items, numbers.count, is_peak ? 1 : 0.5);
	free(numbers.items);
	return summary;
}

static void add_row(const struct tb_tally *tally, const struct tb_row *from, struct tb_rows *rows)
{
	struct tb_row *row = TB_PUSH(rows);
	*row = tb_row_copy(from);
	if (tally->row.status != TB_OK)
		spoil_figure(row, tally->row.status, tally->row.reason);
	if (tally->rounds == 0)
		spoil_figure(row, TB_SKIPPED, "the run was interrupted before its first round");
	row->counters = cJSON_CreateObject();
	tb_json_set_number(row->counters, "threads_seen", NAN);
	tb_json_set_number(row->counters, "peak_rss_bytes", NAN);
	if (row->status != TB_OK) {
		row->samples.count = 0;
		return;
	}
	TB_EACH_JSON(values, tally->counter_rounds)
		tb_json_set_number(row->counters, values->string, summarise(values));
}

void tb_tally_rows(const struct tb_tally *tally, struct tb_rows *rows)
{
	if (tally->figures.count == 0)
		add_row(tally, &tally->row, rows);
	TB_EACH(figure, &tally->figures)
		add_row(tally, figure, rows);
}

void tb_tally_free(struct tb_tally *tally)
{
	tb_rows_free(&tally->figures);
	tb_index_free(&tally->figure_names);
	tb_row_free(&tally->row);
	cJSON_Delete(tally->counter_rounds);
	free(tally->absent);
}
