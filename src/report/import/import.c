#include "report/import/import.h"

#include <math.h>

#include "report/id.h"
#include "util/index.h"
#include "util/number.h"

tb_import_fn *tb_importer_for(const cJSON *json)
{
	if (tb_json_member(json, "format"))
		return NULL;
	if (cJSON_IsArray(tb_json_at(json, "results")))
		return tb_import_hyperfine;
	if (!cJSON_IsArray(tb_json_at(json, "benchmarks")))
		return NULL;
	return tb_json_member(json, "machine_info") ? tb_import_pytest_benchmark : tb_import_gbench;
}

char *tb_without_non_finite(const char *text)
{
	struct tb_text mended = { 0 };
	bool in_string = false;
	while (*text) {
		const char *word = text + (*text == '-');
		const char *after = in_string		    ? NULL
				    : tb_after(word, "NaN") ? word + 3
							    : tb_after(word, "Infinity");
		size_t length = in_string && *text == '\\' && text[1] ? 2 : 1;
		in_string ^= *text == '"';
		tb_text_bytes(&mended, after ? "null" : text, after ? 4 : length);
		text = after ? after : text + length;
	}
	return tb_text_take(&mended);
}

static struct tb_row *add_row(struct tb_report *report, const char *id, const char *benchmark,
			      const char *unit)
{
	struct tb_row *row = TB_PUSH(&report->results);
	*row = (struct tb_row){ .id = tb_strdup(id),
				.benchmark = tb_strdup(benchmark),
				.metric = tb_strdup("wall time"),
				.unit = tb_strdup(unit),
				.workload_version = 1 };
	return row;
}

/* Equal names are told apart by their order, so that no row is lost. */
static struct tb_row *add_distinct_row(struct tb_report *report, struct tb_index *ids,
				       const char *id, const char *benchmark)
{
	char *distinct = tb_index_find(ids, id) == TB_NOT_FOUND
				 ? tb_strdup(id)
				 : tb_format("%s #%zu", id, report->results.count + 1);
	tb_index_add(ids, distinct);
	struct tb_row *row = add_row(report, distinct, benchmark, "s");
	free(distinct);
	return row;
}

static void spoil(struct tb_row *row, enum tb_status status, char *reason)
{
	row->status = status;
	row->samples.count = 0;
	tb_replace(&row->reason, reason);
}

/* Without the single times, the summary is one sample: too few to judge by, but a true figure. */
static void add_samples(struct tb_row *row, const cJSON *times, double summary)
{
	bool whole = true;
	TB_EACH_JSON(time, times) {
		whole &= cJSON_IsNumber(time) && isfinite(time->valuedouble);
		*TB_PUSH(&row->samples) = time->valuedouble;
	}
	if (row->samples.count == 0 && !isnan(summary))
		*TB_PUSH(&row->samples) = summary;
	if (!whole || row->samples.count == 0)
		spoil(row, TB_FAILED, tb_strdup("its times are missing, or are no numbers"));
}

static double median_or_mean(const cJSON *stats)
{
	return isnan(tb_json_number(stats, "median")) ? tb_json_number(stats, "mean")
						      : tb_json_number(stats, "median");
}

static cJSON *axes_of(const cJSON *parameters)
{
	cJSON *axes = cJSON_CreateObject();
	double number;
	TB_EACH_JSON(parameter, parameters)
		if (parameter->string && cJSON_IsString(parameter))
			cJSON_AddItemToObject(axes, parameter->string,
					      tb_parse_real(parameter->valuestring, &number) &&
							      tb_equal(tb_show_exact(number).text,
								       parameter->valuestring)
						      ? cJSON_CreateNumber(number)
						      : cJSON_CreateString(parameter->valuestring));
	return axes;
}

void tb_import_hyperfine(const cJSON *json, struct tb_report *into)
{
	struct tb_index ids = { 0 };
	TB_EACH_JSON(result, tb_json_at(json, "results")) {
		if (!tb_json_text(result, "command"))
			continue;
		cJSON *axes = axes_of(tb_json_at(result, "parameters"));
		char *id = tb_id_make(tb_json_text(result, "command"), axes);
		struct tb_row *row = add_distinct_row(into, &ids, id, "hyperfine");
		row->axes = axes;
		add_samples(row, tb_json_at(result, "times"), median_or_mean(result));
		TB_EACH_JSON(code, tb_json_at(result, "exit_codes"))
			if (!cJSON_IsNumber(code) || code->valuedouble != 0)
				spoil(row, TB_FAILED,
				      cJSON_IsNumber(code)
					      ? tb_format("the command exited with status %g",
							  code->valuedouble)
					      : tb_strdup("the command was killed"));
		free(id);
	}
	tb_index_free(&ids);
}

static void set_machine(struct tb_report *report, const char *hostname, const char *model,
			double cpus)
{
	cJSON *machine = tb_json_set(report->json, "machine", cJSON_CreateObject());
	cJSON *cpu = tb_json_set(machine, "cpu", cJSON_CreateObject());
	tb_json_set_text(machine, "hostname", hostname);
	tb_json_set_text(cpu, "model", model);
	tb_json_set_number(cpu, "logical_cpus", round(cpus));
}

void tb_import_pytest_benchmark(const cJSON *json, struct tb_report *into)
{
	struct tb_index ids = { 0 };
	set_machine(into, tb_json_text(json, "machine_info.node"),
		    tb_json_text(json, "machine_info.cpu.brand_raw"),
		    tb_json_number(json, "machine_info.cpu.count"));
	TB_EACH_JSON(result, tb_json_at(json, "benchmarks")) {
		const char *name =
			tb_json_text_or(result, "fullname", tb_json_text(result, "name"));
		if (name)
			add_samples(add_distinct_row(into, &ids, name, "pytest-benchmark"),
				    tb_json_at(result, "stats.data"),
				    median_or_mean(tb_json_at(result, "stats")));
	}
	tb_index_free(&ids);
}

/* Iterations are samples. An aggregate stands in only where there are none, the median first. */
static void add_gbench_entry(struct tb_row *row, double *summary, const cJSON *entry,
			     const char *aggregate)
{
	double ns = tb_json_number(entry, "real_time") *
		    tb_unit_nanoseconds(tb_json_text_or(entry, "time_unit", "ns"));
	if (tb_json_true(entry, "error_occurred"))
		spoil(row, TB_FAILED,
		      tb_strdup(tb_json_text_or(entry, "error_message", "an error occurred")));
	else if (row->status != TB_OK)
		return;
	else if (tb_json_true(entry, "skipped"))
		spoil(row, TB_SKIPPED,
		      tb_strdup(tb_json_text_or(entry, "skip_message", "it was skipped")));
	else if (!isfinite(ns))
		spoil(row, TB_FAILED, tb_strdup("its time is missing, or is no number"));
	else if (!aggregate)
		*TB_PUSH(&row->samples) = ns;
	else if (tb_equal(aggregate, "median") || *summary == 0)
		*summary = ns;
}

/* Before 1.9.0 the time of a threaded benchmark was divided by its threads. */
static double gbench_workload_version(const cJSON *json, const cJSON *entry)
{
	const char *version = tb_json_text_or(json, "context.library_version", "0");
	return tb_json_number(entry, "threads") > 1 &&
			       tb_compare_naturally(version + (*version == 'v'), "1.9") >= 0
		       ? 2
		       : 1;
}

void tb_import_gbench(const cJSON *json, struct tb_report *into)
{
	struct tb_index ids = { 0 };
	double *summaries = tb_alloc((size_t)cJSON_GetArraySize(tb_json_at(json, "benchmarks")),
				     sizeof(*summaries));
	set_machine(into, tb_json_text(json, "context.host_name"), NULL,
		    tb_json_number(json, "context.num_cpus"));
	TB_EACH_JSON(entry, tb_json_at(json, "benchmarks")) {
		const char *name = tb_json_text_or(entry, "run_name", tb_json_text(entry, "name"));
		const char *aggregate = tb_equal(tb_json_text(entry, "run_type"), "aggregate")
						? tb_json_text_or(entry, "aggregate_name", "")
						: NULL;
		if (!name || (aggregate && !tb_has_word("mean median", " ", aggregate)))
			continue;
		size_t number = tb_index_add(&ids, name);
		if (number >= into->results.count)
			add_row(into, name, "gbench", "ns")->workload_version =
				gbench_workload_version(json, entry);
		add_gbench_entry(&into->results.items[number], &summaries[number], entry,
				 aggregate);
	}
	TB_EACH(row, &into->results)
		if (row->status == TB_OK)
			add_samples(row, NULL, summaries[row - into->results.items]);
	free(summaries);
	tb_index_free(&ids);
}
