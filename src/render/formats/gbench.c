/* Google Benchmark's JSON, for its compare.py: an entry for each sample. */
#include <math.h>

#include "render/formats.h"
#include "util/json.h"
#include "util/number.h"

/* There lower is always better, so a rate becomes the time for one of its units. */
static double as_nanoseconds(const struct tb_row *row, double sample)
{
	double scale = tb_unit_nanoseconds(row->unit);
	if (row->better == TB_HIGHER)
		return 1e9 / sample;
	return isnan(scale) ? sample : sample * scale;
}

static void add_sample(cJSON *list, const struct tb_row *row, size_t index)
{
	double sample = row->samples.items[index];
	double time = as_nanoseconds(row, sample);
	double cpus = tb_row_counter(row, TB_CPUS_USED);
	if (!(time > 0 && isfinite(time)))
		return;
	cJSON *json = tb_json_push_object(list);
	tb_json_set_text(json, "name", row->id);
	tb_json_set_text(json, "run_name", row->id);
	tb_json_set_text(json, "run_type", "iteration");
	tb_json_set_number(json, "repetitions", (double)row->samples.count);
	tb_json_set_number(json, "repetition_index", (double)index);
	tb_json_set_number(json, "threads", fmax(1, tb_row_threads(row)));
	tb_json_set_number(json, "iterations", 1);
	tb_json_set_number(json, "real_time", time);
	/* The key is required. Where the CPU's share is not known, it repeats the real time. */
	tb_json_set_number(json, "cpu_time", cpus > 0 ? time * cpus : time);
	tb_json_set_text(json, "time_unit", "ns");
	if (row->better == TB_HIGHER)
		tb_json_set_number(json, "rate", sample);
}

char *tb_render_gbench(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	const struct tb_machine_facts *machine = &report->machine;
	cJSON *json = cJSON_CreateObject();
	cJSON *context = tb_json_set(json, "context", cJSON_CreateObject());
	if (report->created)
		tb_json_set_text(context, "date", report->created);
	if (TB_PRESENT(report->machine)) {
		tb_json_set_text(context, "host_name", machine->hostname);
		tb_json_set_number(context, "num_cpus", machine->cpu.logical_cpus);
	}
	tb_json_set_number(context, "json_schema_version", 1);
	cJSON *list = tb_json_set(json, "benchmarks", cJSON_CreateArray());
	TB_EACH(row, &report->results)
		for (size_t i = 0; row->status == TB_OK && i < row->samples.count; i++)
			add_sample(list, row, i);
	return tb_json_print_and_free(json);
}
