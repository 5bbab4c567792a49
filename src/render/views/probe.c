/* The answer first, then the evidence, then the machine. */
#include <ctype.h>
#include <math.h>

#include "render/core_map.h"
#include "render/views/view.h"
#include "util/number.h"

static void add_count(struct tb_text *text, double count, const char *noun)
{
	if (isnan(count))
		return;
	tb_text_separate(text, ", ");
	tb_text_add(text, "%g %s%s", count, noun, tb_plural(count));
}

static char *describe_layout(const cJSON *cpu)
{
	struct tb_text text = { 0 };
	add_count(&text, tb_json_number(cpu, "packages"), "package");
	add_count(&text, tb_json_number(cpu, "numa_nodes"), "NUMA node");
	add_count(&text, tb_json_number(cpu, "physical_cores"), "core");
	add_count(&text, tb_json_number(cpu, "logical_cpus"), "logical CPU");
	double smt = tb_json_number(cpu, "threads_per_core");
	if (smt > 1)
		tb_text_add(&text, " (%g-way SMT)", smt);
	else if (smt == 1)
		tb_text_add(&text, " (no SMT)");
	return tb_text_take(&text);
}

static char *describe_kinds(const cJSON *cpu)
{
	struct tb_text text = { 0 };
	if (tb_json_number(cpu, "efficiency_cores") == 0) {
		tb_text_add(&text, "all cores alike");
	} else {
		TB_EACH_JSON(kind, tb_json_at(cpu, "kinds")) {
			tb_text_separate(&text, ", ");
			tb_text_add(&text, "%g %s", tb_json_number(kind, "cores"),
				    tb_json_text_or(kind, "kind", "?"));
		}
	}
	if (tb_json_text(cpu, "kind_signal"))
		tb_text_add(&text, " (from %s)", tb_json_text(cpu, "kind_signal"));
	return tb_text_take(&text);
}

/* A letter for each core, in words short enough to wrap. */
static char *draw_cores(const cJSON *machine)
{
	enum { LONGEST_WORD = 32 };
	struct tb_core_map map = tb_core_map_of(machine);
	struct tb_text text = { 0 };
	size_t in_word = 0;
	TB_EACH(core, &map) {
		bool new_node = core == map.items || core->node != core[-1].node;
		if (new_node || in_word == LONGEST_WORD) {
			tb_text_separate(&text, " ");
			in_word = 0;
		}
		if (new_node && tb_json_number(machine, "cpu.numa_nodes") > 1)
			tb_text_add(&text, "%g:", core->node);
		tb_text_add(&text, "%c", core->allowed ? core->kind : tolower(core->kind));
		in_word++;
	}
	if (text.length)
		tb_text_add(&text, " (capitals are allowed)");
	free(map.items);
	return tb_text_take(&text);
}

static char *describe_caches(const cJSON *cpu)
{
	struct tb_text text = { 0 };
	TB_EACH_JSON(cache, tb_json_at(cpu, "caches")) {
		const char *type = tb_json_text(cache, "type");
		if (tb_equal(type, "instruction"))
			continue;
		tb_text_separate(&text, ", ");
		tb_text_add(&text, "L%g%s %g×%s", tb_json_number(cache, "level"),
			    tb_equal(type, "data") ? "d" : "", tb_json_number(cache, "instances"),
			    tb_show_bytes(tb_json_number(cache, "bytes")).text);
	}
	return tb_text_take(&text);
}

static char *describe_memory(const cJSON *machine)
{
	struct tb_text text = { 0 };
	double installed = tb_json_number(machine, "memory_bytes"),
	       limit = tb_json_number(machine, "limits.memory_bytes");
	if (!isnan(installed))
		tb_text_add(&text, "%s", tb_show_bytes(installed).text);
	if (!isnan(limit)) {
		tb_text_separate(&text, ", ");
		tb_text_add(&text, "limited to %s (%s)", tb_show_bytes(limit).text,
			    tb_json_text_or(machine, "limits.memory_source", "?"));
	}
	return tb_text_take(&text);
}

static void add_limits(struct tb_table *facts, const cJSON *limits)
{
	double room = tb_json_number(limits, "task_room"),
	       periods = tb_json_number(limits, "quota_periods");
	if (!isnan(room))
		tb_table_fact(facts, "Tasks",
			      tb_format("room for %.0f more (%s)", room,
					tb_json_text_or(limits, "task_source", "?")));
	if (periods > 0)
		tb_table_fact(facts, "Throttled",
			      tb_format("in %s of %.0f periods since the cgroup was made",
					tb_show_share(tb_json_number(limits, "throttled_periods") /
						      periods)
						.text,
					periods));
}

static char *describe_gpu(const cJSON *gpu)
{
	struct tb_text text = { 0 };
	tb_text_add(&text, "%s, %s, capability %s", tb_json_text_or(gpu, "name", "unnamed"),
		    tb_show_bytes(tb_json_number(gpu, "memory_bytes")).text,
		    tb_json_text_or(gpu, "capability", "unknown"));
	add_count(&text, tb_json_number(gpu, "sms"), "SM");
	add_count(&text, tb_json_number(gpu, "copy_engines"), "copy engine");
	add_count(&text, tb_json_number(gpu, "priority_levels"), "priority level");
	if (!isnan(tb_json_number(gpu, "numa_node")))
		tb_text_add(&text, ", node %g", tb_json_number(gpu, "numa_node"));
	if (tb_json_text(gpu, "nearby_cpus"))
		tb_text_add(&text, ", near CPUs %s", tb_json_text(gpu, "nearby_cpus"));
	if (tb_json_text(gpu, "uuid"))
		tb_text_add(&text, ", %s", tb_json_text(gpu, "uuid"));
	return tb_text_take(&text);
}

static void add_gpus(struct tb_table *facts, const cJSON *cuda)
{
	if (!tb_json_true(cuda, "available")) {
		tb_table_fact(facts, "CUDA", tb_strdup(tb_json_text(cuda, "reason")));
		return;
	}
	tb_table_fact(facts, "CUDA",
		      tb_format("%s, driver %s, cuBLAS %s, cuDNN %s",
				tb_json_text_or(cuda, "cuda_version", "unknown"),
				tb_json_text_or(cuda, "driver_version", "unknown"),
				tb_json_text_or(cuda, "cublas_version", "not usable"),
				tb_json_text_or(cuda, "cudnn_version", "not found")));
	tb_table_fact(facts, "", tb_strdup(tb_json_text(cuda, "cublas_reason")));
	TB_EACH_JSON(gpu, tb_json_at(cuda, "devices")) {
		char *name = tb_format("GPU %g", tb_json_number(gpu, "index"));
		tb_table_fact(facts, name, describe_gpu(gpu));
		free(name);
	}
}

static void add_answer(struct tb_document *document, const cJSON *budget)
{
	double threads = tb_json_number(budget, "threads");
	if (isnan(threads))
		return;
	tb_document_add(
		document, TB_HEADING,
		"Use %g thread%s for tightly coupled compute, up to %g for independent tasks.",
		threads, tb_plural(threads), tb_json_number(budget, "max_threads"));
	struct tb_table *facts = tb_document_facts(document);
	TB_EACH_JSON(evidence, tb_json_at(budget, "evidence")) {
		const char *text = tb_json_text_or(evidence, "text", ""),
			   *source = tb_json_text(evidence, "source");
		bool cite = source && !tb_equal(source, "topology");
		tb_table_fact(facts, tb_table_rows(facts) ? "" : "Because",
			      cite ? tb_format("%s (%s)", text, source) : tb_strdup(text));
	}
}

static void add_workers(struct tb_document *document, const cJSON *workers)
{
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "Worker", TB_RIGHT);
	tb_table_column(table, "threads", TB_RIGHT);
	tb_table_column(table, "GPU", TB_RIGHT);
	tb_table_column(table, "CPUs", TB_LEFT);
	TB_EACH_JSON(worker, workers) {
		tb_table_take(table, tb_json_show(tb_json_at(worker, "worker")));
		tb_table_take(table, tb_json_show(tb_json_at(worker, "threads")));
		tb_table_take(table, tb_json_show(tb_json_at(worker, "gpu")));
		tb_table_cell(table, tb_json_text(worker, "cpus"));
	}
}

void tb_view_probe(struct tb_document *document, const struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report), *cpu = tb_json_at(machine, "cpu");
	add_answer(document, tb_json_at(machine, "budget"));
	add_workers(document, tb_json_at(report->json, "workers"));
	tb_document_lead_from(document, 0);
	tb_view_findings(document, report);
	struct tb_table *facts = tb_document_facts(document);
	tb_table_fact(facts, "CPU", tb_strdup(tb_json_text(cpu, "model")));
	tb_table_fact(facts, "Layout", describe_layout(cpu));
	tb_table_fact(facts, "Kinds", describe_kinds(cpu));
	tb_table_fact(facts, "Cores", draw_cores(machine));
	tb_table_fact(facts, "Caches", describe_caches(cpu));
	tb_table_fact(facts, "ISA", tb_json_show(tb_json_at(cpu, "features")));
	tb_table_fact(facts, "Memory", describe_memory(machine));
	add_limits(facts, tb_json_at(machine, "limits"));
	add_gpus(facts, tb_json_at(machine, "cuda"));
	tb_view_runtimes(document, tb_json_at(machine, "runtimes"));
}
