#include "report/report.h"

#include <math.h>
#include <time.h>

#include "util/fields.h"

const char *const tb_kind_names[] = { "probe", "run",  "watch",	  "compare",
				      "trace", "tune", "history", NULL };

static bool unless_probe(const void *report)
{
	return ((const struct tb_report *)report)->kind != TB_PROBE_REPORT;
}

static bool unless_run(const void *report)
{
	return ((const struct tb_report *)report)->kind != TB_RUN_REPORT;
}

static bool without_run(const void *report)
{
	return !TB_PRESENT(((const struct tb_report *)report)->run);
}

static bool without_sides(const void *report)
{
	return ((const struct tb_report *)report)->reports.count == 0;
}

static bool without_gate(const void *report)
{
	return !TB_PRESENT(((const struct tb_report *)report)->gate);
}

static const struct tb_type kind_type = TB_ENUM_TYPE(tb_kind_names, TB_OTHER_REPORT);

#define TB_TABLES_OF "report/report.def"
#include "util/record_rows.h"

static char *time_now(void)
{
	char text[32];
	time_t now = time(NULL);
	struct tm utc;
	strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
	return tb_strdup(text);
}

struct tb_report *tb_report_new(enum tb_kind kind, const struct tb_strings *command,
				const char *label)
{
	struct tb_report *report = tb_alloc(1, sizeof(*report));
	tb_record_start(&tb_report_type, report);
	report->format = tb_strdup(TB_FORMAT_NAME);
	report->format_version = TB_FORMAT_VERSION;
	report->kind = kind;
	report->complete = true;
	report->tbench_version = tb_strdup(TB_VERSION);
	report->created = time_now();
	report->label = tb_strdup(tb_text_or(label, ""));
	if (command)
		report->command = tb_strings_copy(command);
	return report;
}

struct tb_report *tb_report_copy(const struct tb_report *report)
{
	struct tb_report *copy = tb_alloc(1, sizeof(*copy));
	tb_record_copy(&tb_report_type, copy, report);
	copy->path = tb_strdup(report->path);
	return copy;
}

void tb_report_free(struct tb_report *report)
{
	if (!report)
		return;
	tb_record_free(&tb_report_type, report);
	free(report->path);
	free(report);
}

void tb_reports_free(struct tb_reports *reports)
{
	TB_EACH(report, reports)
		tb_report_free(*report);
	free(reports->items);
}

static int by_date(const void *a, const void *b)
{
	const struct tb_report *x = *(struct tb_report *const *)a,
			       *y = *(struct tb_report *const *)b;
	int order = strcmp(tb_text_or(x->created, ""), tb_text_or(y->created, ""));
	return order ? order : TB_ORDER(x->place, y->place);
}

void tb_sort_by_date(struct tb_reports *reports)
{
	for (size_t i = 0; i < reports->count; i++)
		reports->items[i]->place = i;
	tb_sort(reports->items, reports->count, sizeof(struct tb_report *), by_date);
}

const char *tb_report_name(const struct tb_report *report)
{
	if (report->label && *report->label)
		return report->label;
	return tb_text_or(report->path, "this run");
}

/* Returns how many it dropped. */
static size_t filter_comparisons(struct tb_comparisons *comparisons, const struct tb_filter *filter)
{
	size_t before = comparisons->count;
	size_t kept = 0;
	TB_EACH(comparison, comparisons) {
		if (tb_filter_passes(filter, tb_text_or(comparison->id, "")))
			comparisons->items[kept++] = *comparison;
		else
			tb_record_free(&tb_comparison_type, comparison);
	}
	comparisons->count = kept;
	return before - kept;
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
	report->filtered_rows += report->results.count - kept;
	report->results.count = kept;

	filter_comparisons(&report->own_best, filter);
	size_t hidden = filter_comparisons(&report->comparisons, filter);
	if (hidden && TB_PRESENT(report->gate))
		report->gate.hidden_rows = fmax(report->gate.hidden_rows, 0) + (double)hidden;
}

bool tb_report_has_warning(const struct tb_report *report)
{
	TB_EACH(finding, &report->findings)
		if (finding->severity >= TB_WARNING)
			return true;
	return false;
}

bool tb_report_is_rowless(const struct tb_report *report)
{
	return report->kind == TB_PROBE_REPORT || report->kind == TB_WATCH_REPORT ||
	       report->kind == TB_TRACE_REPORT || report->kind == TB_HISTORY_REPORT;
}

struct tb_state tb_usual_state_of(struct tb_report *const *reports, size_t count)
{
	struct tb_readings all = { 0 };
	for (size_t i = 0; i < count; i++) {
		TB_EACH(row, &reports[i]->results) {
			struct tb_state state = tb_usual_state(&row->readings);
			tb_readings_add(&all, &state);
		}
	}
	struct tb_state usual = tb_usual_state(&all);
	tb_readings_free(&all);
	return usual;
}
