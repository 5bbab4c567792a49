/* The answer first, then the evidence, then the machine. Each describe_*() gives a new string. */
#include <math.h>

#include "render/core_map.h"
#include "render/views/views.h"
#include "util/number.h"

static void add_count(struct tb_text *text, double count, const char *noun)
{
	if (isnan(count))
		return;
	tb_text_separate(text, ", ");
	tb_text_add(text, "%g %s%s", count, noun, tb_plural(count));
}

static char *describe_layout(const struct tb_cpu_facts *cpu)
{
	struct tb_text text = { 0 };
	add_count(&text, cpu->packages, "package");
	add_count(&text, cpu->numa_nodes, "NUMA node");
	add_count(&text, cpu->physical_cores, "core");
	add_count(&text, cpu->logical_cpus, "logical CPU");
	if (cpu->threads_per_core > 1)
		tb_text_add(&text, " (%g-way SMT)", cpu->threads_per_core);
	else if (cpu->threads_per_core == 1)
		tb_text_add(&text, " (no SMT)");
	return tb_text_take(&text);
}

static char *describe_kinds(const struct tb_cpu_facts *cpu)
{
	struct tb_text text = { 0 };
	if (cpu->efficiency_cores == 0) {
		tb_text_add(&text, "all cores alike");
	} else {
		TB_EACH(kind, &cpu->kinds) {
			tb_text_separate(&text, ", ");
			tb_text_add(&text, "%g %s", kind->cores,
				    tb_text_or(tb_core_kind_names[kind->kind], "?"));
		}
	}
	if (cpu->kind_signal)
		tb_text_add(&text, " (from %s)", cpu->kind_signal);
	return tb_text_take(&text);
}

/* A letter for each core, in words short enough to wrap. */
static char *describe_cores(const struct tb_machine_facts *machine)
{
	enum { LONGEST_WORD = 32 };
	struct tb_core_map map = tb_core_map_of(machine);
	struct tb_text text = { 0 };
	size_t in_word = 0;
	TB_EACH(core, &map) {
		if (core->starts_node || in_word == LONGEST_WORD) {
			tb_text_separate(&text, " ");
			in_word = 0;
		}
		if (core->starts_node && machine->cpu.numa_nodes > 1)
			tb_text_add(&text, "%g:", core->node);
		tb_text_add(&text, "%c", tb_core_letter(core));
		in_word++;
	}
	if (text.length)
		tb_text_add(&text, " (you may use the cores in capitals)");
	free(map.items);
	return tb_text_take(&text);
}

static char *describe_caches(const struct tb_cpu_facts *cpu)
{
	struct tb_text text = { 0 };
	TB_EACH(cache, &cpu->caches) {
		if (cache->type == TB_INSTRUCTION_CACHE)
			continue;
		tb_text_separate(&text, ", ");
		tb_text_add(&text, "L%g%s %g×%s", cache->level,
			    cache->type == TB_DATA_CACHE ? "d" : "", cache->instances,
			    tb_show_bytes(cache->bytes).text);
	}
	return tb_text_take(&text);
}

static char *describe_memory(const struct tb_machine_facts *machine)
{
	const struct tb_limit_facts *limits = &machine->limits;
	struct tb_text text = { 0 };
	if (!isnan(machine->memory_bytes))
		tb_text_add(&text, "%s", tb_show_bytes(machine->memory_bytes).text);
	if (!isnan(limits->memory_bytes)) {
		tb_text_separate(&text, ", ");
		tb_text_add(&text, "limited to %s (%s)", tb_show_bytes(limits->memory_bytes).text,
			    tb_text_or(limits->memory_source, "?"));
	}
	return tb_text_take(&text);
}

static void add_limits(struct tb_table *facts, const struct tb_limit_facts *limits)
{
	double periods = limits->quota_periods;
	if (!isnan(limits->task_room))
		tb_table_take_fact(facts, "Tasks",
				   tb_format("room for %.0f more (%s)", limits->task_room,
					     tb_text_or(limits->task_source, "?")));
	if (periods > 0)
		tb_table_take_fact(
			facts, "Throttled",
			tb_format("in %s of %.0f periods since the cgroup was made",
				  tb_show_share(limits->throttled_periods / periods).text,
				  periods));
}

/* Leaves out what is as usual. */
static void add_gpu_settings(struct tb_text *text, const struct tb_gpu_facts *gpu)
{
	if (tb_has_narrow_link(gpu))
		tb_text_add(text, ", only %g of %g PCIe lanes", gpu->link_width,
			    gpu->top_link_width);
	else if (gpu->link_width > 0)
		add_count(text, gpu->link_width, "PCIe lane");
	if (!isnan(gpu->power_limit_watts))
		tb_text_add(text, ", up to %.0f W", gpu->power_limit_watts);
	if (gpu->compute_mode && !tb_equal(gpu->compute_mode, "default"))
		tb_text_add(text, ", compute mode %s", gpu->compute_mode);
	if (tb_equal(gpu->mig, "on"))
		tb_text_add(text, ", a MIG instance");
	if (tb_equal(gpu->mps, "on"))
		tb_text_add(text, ", under MPS");
	if (tb_equal(gpu->persistence, "off"))
		tb_text_add(text, ", persistence mode off");
}

static char *describe_gpu(const struct tb_gpu_facts *gpu)
{
	struct tb_text text = { 0 };
	tb_text_add(&text, "%s, %s, capability %s", tb_text_or(gpu->name, "unnamed"),
		    tb_show_bytes(gpu->memory_bytes).text, tb_text_or(gpu->capability, "unknown"));
	add_count(&text, gpu->sms, "SM");
	add_count(&text, gpu->copy_engines, "copy engine");
	add_gpu_settings(&text, gpu);
	if (!isnan(gpu->numa_node))
		tb_text_add(&text, ", node %g", gpu->numa_node);
	if (gpu->nearby_cpus)
		tb_text_add(&text, ", near CPUs %s", gpu->nearby_cpus);
	if (gpu->uuid)
		tb_text_add(&text, ", %s", gpu->uuid);
	return tb_text_take(&text);
}

static void add_gpus(struct tb_table *facts, const struct tb_cuda_facts *cuda)
{
	if (!cuda->available) {
		tb_table_fact(facts, "CUDA", cuda->reason);
		return;
	}
	tb_table_take_fact(facts, "CUDA",
			   tb_format("%s, driver %s, cuBLAS %s, cuDNN %s",
				     tb_text_or(cuda->cuda_version, "unknown"),
				     tb_text_or(cuda->driver_version, "unknown"),
				     tb_text_or(cuda->cublas_version, "not usable"),
				     tb_text_or(cuda->cudnn_version, "not found")));
	tb_table_fact(facts, "", cuda->cublas_reason);
	TB_EACH(gpu, &cuda->devices) {
		char *name = tb_format("GPU %g", gpu->index);
		tb_table_take_fact(facts, name, describe_gpu(gpu));
		free(name);
	}
}

static void add_answer(struct tb_document *document, const struct tb_budget_facts *budget)
{
	if (isnan(budget->threads))
		return;
	tb_document_add(
		document, TB_HEADING,
		"Use %g thread%s for tightly coupled compute, up to %g for independent tasks.",
		budget->threads, tb_plural(budget->threads), budget->max_threads);
	struct tb_table *facts = tb_document_facts(document);
	TB_EACH(evidence, &budget->evidence) {
		const char *name = tb_table_rows(facts) ? "" : "Because";
		const char *text = tb_text_or(evidence->text, "");
		/* The count of cores comes from no one file or variable. */
		if (evidence->source && evidence->limit != TB_BY_CORES)
			tb_table_take_fact(facts, name,
					   tb_format("%s (%s)", text, evidence->source));
		else
			tb_table_fact(facts, name, text);
	}
}

static void add_workers(struct tb_document *document, const struct tb_report *report)
{
	struct tb_table *table = tb_document_table(document);
	tb_table_columns(table, ">Worker|>threads|>GPU|CPUs");
	TB_EACH(worker, &report->workers) {
		tb_table_number(table, worker->worker);
		tb_table_number(table, worker->threads);
		tb_table_number(table, worker->gpu);
		tb_table_cell(table, worker->cpus);
	}
}

void tb_view_probe(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_machine_facts *machine = &report->machine;
	const struct tb_cpu_facts *cpu = &machine->cpu;
	add_answer(document, &machine->budget);
	add_workers(document, report);
	tb_document_mark_from(document, 0, TB_LEADS);
	tb_view_findings(document, report);

	struct tb_table *facts = tb_document_facts(document);
	tb_table_fact(facts, "CPU", cpu->model);
	tb_table_take_fact(facts, "Layout", describe_layout(cpu));
	tb_table_take_fact(facts, "Kinds", describe_kinds(cpu));
	tb_table_take_fact(facts, "Cores", describe_cores(machine));
	tb_table_take_fact(facts, "Caches", describe_caches(cpu));
	tb_table_take_fact(facts, "ISA", tb_strings_join(&cpu->features, ", "));
	tb_table_take_fact(facts, "Memory", describe_memory(machine));
	add_limits(facts, &machine->limits);
	add_gpus(facts, &machine->cuda);
	tb_view_runtimes(document, report);
}
