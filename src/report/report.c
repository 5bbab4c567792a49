#include "report/report.h"

#include <math.h>
#include <time.h>

#include "stats/summary.h"

const char *const tb_status_names[] = { "ok", "skipped", "failed", NULL };
const char *const tb_severity_names[] = { "info", "warning", "error", NULL };

struct tb_report *tb_report_new(const char *kind, const struct tb_strings *command,
				const char *label, cJSON *machine)
{
	struct tb_report *report = tb_alloc(1, sizeof(*report));
	cJSON *json = report->json = cJSON_CreateObject();
	char created[32];
	time_t now = time(NULL);
	strftime(created, sizeof(created), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){ 0 }));
	tb_json_set_text(json, "format", "tbench");
	tb_json_set_number(json, "format_version", TB_FORMAT_VERSION);
	tb_json_set_text(json, "kind", kind);
	tb_json_set_bool(json, "complete", true);
	tb_json_set_text(json, "tbench_version", TB_VERSION);
	tb_json_set_text(json, "created", created);
	tb_json_set_text(json, "label", label ? label : "");
	tb_json_set_strings(json, "command", command);
	tb_json_set(json, "machine", machine);
	tb_json_set(json, "findings", cJSON_CreateArray());
	return report;
}

void tb_report_free(struct tb_report *report)
{
	if (!report)
		return;
	cJSON_Delete(report->json);
	tb_rows_free(&report->results);
	tb_rows_free(&report->references);
	free(report->path);
	free(report);
}

bool tb_report_is(const struct tb_report *report, const char *kind)
{
	return tb_equal(tb_json_text(report->json, "kind"), kind);
}

bool tb_report_is_incomplete(const struct tb_report *report)
{
	return cJSON_IsFalse(tb_json_at(report->json, "complete"));
}

const cJSON *tb_report_machine(const struct tb_report *report)
{
	return tb_json_at(report->json, "machine");
}

const char *tb_report_name(const struct tb_report *report)
{
	const char *label = tb_json_text_or(report->json, "label", "");
	return *label || !report->path ? label : report->path;
}

void tb_report_filter(struct tb_report *report, const struct tb_filter *filter)
{
	size_t kept = 0;
	TB_EACH(row, &report->results) {
		if (tb_filter_passes(filter, row->id))
			report->results.items[kept++] = *row;
		else
			tb_row_free(row);
	}
	report->results.count = kept;
	cJSON *comparisons = tb_json_at(report->json, "comparisons");
	for (cJSON *item = tb_json_first(comparisons), *next; item; item = next) {
		next = item->next;
		if (!tb_filter_passes(filter, tb_json_text_or(item, "id", "")))
			cJSON_Delete(cJSON_DetachItemViaPointer(comparisons, item));
	}
}

void tb_report_add_finding(struct tb_report *report, const char *id, enum tb_severity severity,
			   char *message, char *fix)
{
	cJSON *finding = tb_json_push_object(tb_json_at(report->json, "findings"));
	tb_json_set_text(finding, "id", id);
	tb_json_set_text(finding, "severity", tb_severity_names[severity]);
	tb_json_take_text(finding, "message", message);
	tb_json_take_text(finding, "fix", fix);
}

bool tb_report_has_warning(const struct tb_report *report)
{
	TB_EACH_JSON(finding, tb_json_at(report->json, "findings"))
		if (tb_index_of(tb_severity_names, tb_json_text(finding, "severity")) >= TB_WARNING)
			return true;
	return false;
}

double tb_row_median(const struct tb_row *row)
{
	return row && row->status == TB_OK ? tb_median(row->samples.items, row->samples.count)
					   : NAN;
}

double tb_row_gain(const struct tb_row *row, const struct tb_row *other)
{
	double ratio = tb_row_median(row) / tb_row_median(other);
	return row && row->higher_is_better ? ratio : 1 / ratio;
}

struct tb_row tb_row_copy(const struct tb_row *row)
{
	struct tb_row copy = {
		.id = tb_strdup(row->id),
		.benchmark = tb_strdup(row->benchmark),
		.metric = tb_strdup(row->metric),
		.unit = tb_strdup(row->unit),
		.higher_is_better = row->higher_is_better,
		.workload_version = row->workload_version,
		.status = row->status,
		.reason = tb_strdup(row->reason),
		.fix = tb_strdup(row->fix),
		.axes = cJSON_Duplicate(row->axes, true),
		.counters = cJSON_Duplicate(row->counters, true),
		.details = cJSON_Duplicate(row->details, true),
	};
	TB_EACH(sample, &row->samples)
		*TB_PUSH(&copy.samples) = *sample;
	return copy;
}

void tb_row_free(struct tb_row *row)
{
	free(row->id);
	free(row->benchmark);
	free(row->metric);
	free(row->unit);
	free(row->reason);
	free(row->fix);
	free(row->samples.items);
	cJSON_Delete(row->axes);
	cJSON_Delete(row->counters);
	cJSON_Delete(row->details);
}

void tb_rows_free(struct tb_rows *rows)
{
	TB_EACH(row, rows)
		tb_row_free(row);
	free(rows->items);
	*rows = (struct tb_rows){ 0 };
}

char *tb_describe_machine(const cJSON *machine)
{
	struct tb_text text = { 0 };
	double cores = tb_json_number(machine, "cpu.physical_cores"),
	       threads = tb_json_number(machine, "budget.threads");
	tb_text_add(&text, "%s", tb_json_text_or(machine, "cpu.model", ""));
	if (!isnan(cores)) {
		tb_text_separate(&text, ", ");
		tb_text_add(&text, "%g core%s", cores, tb_plural(cores));
	}
	if (!isnan(threads)) {
		tb_text_separate(&text, ", ");
		tb_text_add(&text, "a budget of %g thread%s", threads, tb_plural(threads));
	}
	if (!text.length)
		tb_replace(&text.data, NULL);
	return text.data;
}

double tb_row_spread(const struct tb_row *row)
{
	double median = tb_row_median(row);
	if (isnan(median))
		return NAN;
	struct tb_interval interval = tb_median_interval(row->samples.items, row->samples.count);
	return fmax(interval.high - median, median - interval.low) / fabs(median);
}
