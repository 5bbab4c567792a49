#include "report/import/rows.h"

#include <math.h>
#include <time.h>

#include "util/fields.h"

/* The quartiles of a normal distribution lie this many standard deviations apart. */
static const double DEVIATIONS_IN_IQR = 1.349;

bool tb_import_lists(const cJSON *list, bool (*is_result)(const cJSON *item))
{
	if (!cJSON_IsArray(list))
		return false;
	TB_EACH_JSON(item, list)
		if (is_result(item))
			return true;
	return tb_json_first(list) == NULL;
}

struct tb_row *tb_import_row(struct tb_report *report, const char *id, const char *benchmark,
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

struct tb_row *tb_import_distinct_row(struct tb_report *report, struct tb_index *ids,
				      const char *id, const char *benchmark)
{
	struct tb_row *row = tb_import_row(report, id, benchmark, "s");
	while (tb_index_find(ids, row->id) != TB_NOT_FOUND)
		tb_replace(&row->id, tb_format("%s #%zu", row->id, report->results.count));
	tb_index_add(ids, row->id);
	return row;
}

void tb_import_nameless(struct tb_report *report, const cJSON *list,
			const char *(*name_of)(const cJSON *item), const char *benchmark)
{
	struct tb_index ids = { 0 };
	TB_EACH(row, &report->results)
		tb_index_add(&ids, row->id);
	TB_EACH_JSON(item, list)
		if (!name_of(item))
			tb_row_spoil(tb_import_distinct_row(report, &ids, "?", benchmark),
				     TB_FAILED, "the file gives this result no name");
	tb_index_free(&ids);
}

void tb_import_samples(struct tb_row *row, const cJSON *times, double summary)
{
	static const char problem[] = "its times are missing, or are no numbers";
	TB_EACH_JSON(time, times) {
		if (!isfinite(cJSON_GetNumberValue(time))) {
			tb_row_spoil(row, TB_FAILED, problem);
			return;
		}
		*TB_PUSH(&row->samples) = time->valuedouble;
	}
	if (row->samples.count > 0)
		return;
	if (!isfinite(summary))
		tb_row_spoil(row, TB_FAILED, problem);
	else
		*TB_PUSH(&row->samples) = summary;
}

void tb_import_summary(struct tb_row *row, const struct tb_import_summary *summary)
{
	tb_import_samples(row, NULL, summary->middle);
	if (row->status != TB_OK || !(summary->rounds >= 1))
		return;
	tb_set_counter(&row->counters, TB_SUMMARY_ROUNDS, round(summary->rounds));
	/* A coarse clock can make the quartiles equal, although the rounds differ. */
	double deviation = summary->iqr > 0 ? summary->iqr / DEVIATIONS_IN_IQR : summary->stddev;
	if (summary->rounds > 1 && deviation >= 0)
		tb_set_counter(&row->counters, TB_SUMMARY_DEVIATION, deviation);
}

double tb_median_or_mean(const cJSON *stats)
{
	double median = tb_json_number(stats, "median");
	return isnan(median) ? tb_json_number(stats, "mean") : median;
}

static void add_gpus(cJSON *machine, const struct tb_strings *names)
{
	static const char *const unknown[] = { "uuid",	     "memory_bytes", "sms",
					       "capability", "copy_engines", "pci_address",
					       "numa_node",  "nearby_cpus" };
	cJSON *cuda = tb_json_set(machine, "cuda", cJSON_CreateObject());
	tb_json_set(cuda, "available", cJSON_CreateTrue());
	tb_json_set(cuda, "reason", NULL);
	cJSON *devices = tb_json_set(cuda, "devices", cJSON_CreateArray());
	for (size_t i = 0; i < names->count; i++) {
		cJSON *device = tb_json_push_object(devices);
		tb_json_set_number(device, "index", (double)i);
		tb_json_set_text(device, "name", names->items[i]);
		/* The schema requires these keys. */
		for (size_t key = 0; key < TB_COUNT(unknown); key++)
			tb_json_set(device, unknown[key], NULL);
	}
}

/* Read like a file's machine, so that it states these facts and no empty lists of others. */
void tb_import_machine(struct tb_report *report, const char *hostname, const char *model,
		       double cpus, const struct tb_strings *gpus)
{
	cJSON *machine = cJSON_CreateObject();
	cJSON *cpu = tb_json_set(machine, "cpu", cJSON_CreateObject());
	tb_json_set_text(machine, "hostname", hostname);
	tb_json_set_text(cpu, "model", model);
	tb_json_set_number(cpu, "logical_cpus", round(cpus));
	if (gpus && gpus->count > 0)
		add_gpus(machine, gpus);
	tb_record_read(&tb_machine_type, machine, &report->machine);
	cJSON_Delete(machine);
}

/* Seconds east of UTC for a zone such as "+01:00" or "-0800", and 0 for "Z" or none. */
static int zone_offset(const char *zone)
{
	enum { MINUTE = 60, HOUR = 60 * MINUTE };
	struct tm offset = { 0 };
	if (*zone != '+' && *zone != '-')
		return 0;
	if (!strptime(zone + 1, "%H:%M", &offset) && !strptime(zone + 1, "%H%M", &offset))
		return 0;
	int seconds = offset.tm_hour * HOUR + offset.tm_min * MINUTE;
	return *zone == '-' ? -seconds : seconds;
}

void tb_import_date(struct tb_report *report, const char *date)
{
	/* ISO 8601, then the forms that old releases of Google Benchmark wrote. */
	static const char *const forms[] = { "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S",
					     "%Y/%m/%d-%H:%M:%S" };
	for (size_t i = 0; date && i < TB_COUNT(forms); i++) {
		struct tm fields = { 0 };
		const char *rest = strptime(date, forms[i], &fields);
		if (!rest)
			continue;
		const char *zone = rest + strspn(rest, ".0123456789 ");
		time_t moment = timegm(&fields) - zone_offset(zone);
		char text[32];
		strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&moment, &fields));
		tb_replace(&report->created, tb_strdup(text));
		return;
	}
}
