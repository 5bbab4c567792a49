#include "report/import/rows.h"

#include <math.h>

#include "util/fields.h"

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
	/* One sample is too few to judge by, but it is a true figure. */
	if (isnan(summary))
		tb_row_spoil(row, TB_FAILED, problem);
	else
		*TB_PUSH(&row->samples) = summary;
}

double tb_median_or_mean(const cJSON *stats)
{
	double median = tb_json_number(stats, "median");
	return isnan(median) ? tb_json_number(stats, "mean") : median;
}

/* Read like a file's machine, so that it states these three facts and no empty lists of others. */
void tb_import_machine(struct tb_report *report, const char *hostname, const char *model,
		       double cpus)
{
	cJSON *machine = cJSON_CreateObject();
	cJSON *cpu = tb_json_set(machine, "cpu", cJSON_CreateObject());
	tb_json_set_text(machine, "hostname", hostname);
	tb_json_set_text(cpu, "model", model);
	tb_json_set_number(cpu, "logical_cpus", round(cpus));
	tb_record_read(&tb_machine_type, machine, &report->machine);
	cJSON_Delete(machine);
}
