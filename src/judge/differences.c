#include "judge/differences.h"

#include <math.h>

#include "util/index.h"
#include "util/number.h"

/* Bounds for files that are not ours. */
enum { MOST_LIBRARIES = 16, MOST_CACHES = 16, MOST_VARIABLES = 256 };

static int naturally(const void *a, const void *b)
{
	return tb_compare_naturally(*(char *const *)a, *(char *const *)b);
}

/* Sorts the list, so that the order of GPUs or of rows is no difference. */
static void set_list(struct tb_dict *facts, const char *name, struct tb_strings *values)
{
	char *list = NULL;
	if (values->count) {
		qsort(values->items, values->count, sizeof(*values->items), naturally);
		list = tb_strings_join(values, ", ");
	}
	tb_dict_set_text(facts, name, list);
	free(list);
}

static void add_gpus(struct tb_dict *facts, const struct tb_cuda_facts *cuda)
{
	struct tb_strings names = { 0 };
	TB_EACH(gpu, &cuda->devices)
		if (gpu->name)
			tb_strings_add_once(&names, gpu->name);
	if (!cuda->available && tb_record_states(&tb_cuda_type, cuda, &cuda->available))
		tb_strings_add(&names, "none");
	set_list(facts, "GPU model", &names);
	tb_strings_free(&names);
}

static void add_gpu_links(struct tb_dict *facts, const struct tb_gpus *gpus)
{
	struct tb_strings links = { 0 };
	TB_EACH(gpu, gpus) {
		if (!(gpu->link_width > 0))
			continue;
		char *link = tb_has_narrow_link(gpu)
				     ? tb_format("narrow: %g of %g lanes", gpu->link_width,
						 gpu->top_link_width)
				     : tb_format("%g lanes", gpu->link_width);
		tb_strings_add_once(&links, link);
		free(link);
	}
	set_list(facts, "GPU link", &links);
	tb_strings_free(&links);
	/* fmin() passes over a NAN. */
	double generation = NAN;
	TB_EACH(gpu, gpus)
		generation = fmin(generation, gpu->link_generation);
	tb_dict_set_number(facts, "PCIe generation", generation);
}

/* Clouds give many designs one name. How many of each cache a guest sees is no part of that. */
static void add_design(struct tb_dict *facts, const struct tb_cpu_facts *cpu)
{
	struct tb_strings features = tb_strings_copy(&cpu->features), caches = { 0 };
	TB_EACH(cache, &cpu->caches) {
		char *size = tb_format("L%g %s", cache->level, tb_show_bytes(cache->bytes).text);
		if (cache->type != TB_INSTRUCTION_CACHE && caches.count < MOST_CACHES)
			tb_strings_add_once(&caches, size);
		free(size);
	}
	tb_dict_set_text(facts, "CPU family", cpu->family);
	set_list(facts, "instruction set", &features);
	set_list(facts, "caches", &caches);
	tb_strings_free(&caches);
	tb_strings_free(&features);
}

static void add_decisive(struct tb_dict *facts, const struct tb_machine_facts *machine)
{
	const struct tb_budget_facts *budget = &machine->budget;
	tb_dict_set_text(facts, "CPU model", machine->cpu.model);
	add_design(facts, &machine->cpu);
	tb_dict_set_number(facts, "physical cores", machine->cpu.physical_cores);
	tb_dict_set_number(facts, "logical CPUs", machine->cpu.logical_cpus);
	tb_dict_set_number(facts, "performance cores", machine->cpu.performance_cores);
	tb_dict_set_number(facts, "allowed CPUs", budget->allowed_cpus);
	if (isnan(budget->quota) && tb_record_states(&tb_budget_type, budget, &budget->quota))
		tb_dict_set_text(facts, "quota", "none");
	else
		tb_dict_set_number(facts, "quota", budget->quota);
	tb_dict_set_number(facts, "threads for compute", budget->threads);
	tb_dict_set_number(facts, "threads for independent tasks", budget->max_threads);
	add_gpus(facts, &machine->cuda);
}

/* To two digits, since the total differs a little from boot to boot. */
static void add_memory(struct tb_dict *facts, double bytes)
{
	double gibibytes = bytes / (1 << 30);
	char *text = NULL;
	if (gibibytes > 0) {
		double second_digit = pow(10, floor(log10(gibibytes)) - 1);
		text = tb_format("%g GiB", round(gibibytes / second_digit) * second_digit);
	}
	tb_dict_set_text(facts, "memory", text);
	free(text);
}

static void add_blas(struct tb_dict *facts, const struct tb_rows *rows)
{
	struct tb_strings builds = { 0 };
	struct tb_strings kernels = { 0 };
	TB_EACH(row, rows) {
		const char *name = tb_row_detail(row, TB_BLAS_NAME);
		const char *kernel = tb_row_detail(row, TB_BLAS_KERNEL);
		if (!name || builds.count > MOST_LIBRARIES || kernels.count > MOST_LIBRARIES)
			continue;
		char *build = tb_format("%s %s %s", name,
					tb_text_or(tb_row_detail(row, TB_BLAS_VERSION), "?"),
					tb_text_or(tb_row_detail(row, TB_BLAS_THREADING), ""));
		tb_strings_add_once(&builds, tb_trim(build));
		if (kernel)
			tb_strings_add_once(&kernels, kernel);
		free(build);
	}
	set_list(facts, "BLAS build", &builds);
	set_list(facts, "BLAS kernel", &kernels);
	tb_strings_free(&builds);
	tb_strings_free(&kernels);
}

static void add_others(struct tb_dict *facts, const struct tb_report *report)
{
	const struct tb_machine_facts *machine = &report->machine;
	tb_dict_set_number(facts, "threads per core", machine->cpu.threads_per_core);
	tb_dict_set_number(facts, "NUMA nodes", machine->cpu.numa_nodes);
	tb_dict_set_text(facts, "microcode", machine->cpu.microcode);
	tb_dict_set_text(facts, "governor", machine->cpu.governor);
	tb_dict_set_text(facts, "kernel", machine->kernel);
	tb_dict_set_text(facts, "GPU driver", machine->cuda.driver_version);
	tb_dict_set_text(facts, "CUDA", machine->cuda.cuda_version);
	tb_dict_set_text(facts, "cuBLAS", machine->cuda.cublas_version);
	add_gpu_links(facts, &machine->cuda.devices);
	add_memory(facts, machine->memory_bytes);
	add_blas(facts, &report->results);
	char *command =
		report->run.command.count ? tb_strings_join(&report->run.command, " ") : NULL;
	tb_dict_set_text(facts, "command", command);
	free(command);
}

static struct tb_index variable_names(const struct tb_reports *reports)
{
	struct tb_index names = { 0 };
	TB_EACH(report, reports) {
		TB_EACH(variable, &(*report)->machine.variables) {
			/* A scheduler gives each job other GPUs, which says nothing of them. */
			bool varies_anyway = tb_equal(variable->name, "CUDA_VISIBLE_DEVICES");
			if (!varies_anyway && names.keys.count < MOST_VARIABLES)
				tb_index_add(&names, variable->name);
		}
	}
	return names;
}

/* Where a report lists its variables, one that it lacks was unset. */
static void add_variables(struct tb_dict *facts, const struct tb_machine_facts *machine,
			  const struct tb_strings *names)
{
	bool listed = tb_record_states(&tb_machine_type, machine, &machine->variables);
	TB_EACH(name, names) {
		const char *value = tb_dict_text(&machine->variables, *name);
		tb_dict_set_text(facts, *name, listed ? tb_text_or(value, "(unset)") : NULL);
	}
}

static struct tb_index tool_setting_names(const struct tb_reports *reports)
{
	struct tb_index names = { 0 };
	TB_EACH(report, reports)
		TB_EACH(setting, &(*report)->tool_settings)
			if (names.keys.count < MOST_VARIABLES)
				tb_index_add(&names, setting->name);
	return names;
}

static void add_tool_settings(struct tb_dict *facts, const struct tb_dict *settings,
			      const struct tb_strings *names)
{
	TB_EACH(name, names) {
		char *value = tb_entry_show(tb_dict_find(settings, *name));
		tb_dict_set_text(facts, *name, value);
		free(value);
	}
}

static bool varies(const struct tb_difference *difference)
{
	const char *first = NULL;
	TB_EACH(value, &difference->values) {
		if (!first)
			first = *value;
		else if (*value && !tb_equal(first, *value))
			return true;
	}
	return false;
}

/* `facts` has one dict for each of `count` reports, with the same names in the same order. */
static void add_varying(struct tb_differences *differences, const struct tb_dict *facts,
			size_t count, bool decisive)
{
	for (size_t field = 0; field < facts[0].count; field++) {
		struct tb_difference difference = { .field = tb_strdup(facts[0].items[field].name),
						    .decisive = decisive };
		for (size_t i = 0; i < count; i++)
			*TB_PUSH(&difference.values) = tb_entry_show(&facts[i].items[field]);
		if (varies(&difference))
			*TB_PUSH(differences) = difference;
		else
			tb_record_free(&tb_difference_type, &difference);
	}
}

struct tb_differences tb_differences_among(const struct tb_reports *reports)
{
	size_t count = reports->count;
	struct tb_index variables = variable_names(reports);
	struct tb_index settings = tool_setting_names(reports);
	struct tb_dict *decisive = tb_alloc(count, sizeof(*decisive));
	struct tb_dict *others = tb_alloc(count, sizeof(*others));
	for (size_t i = 0; i < count; i++) {
		add_decisive(&decisive[i], &reports->items[i]->machine);
		add_others(&others[i], reports->items[i]);
		add_variables(&others[i], &reports->items[i]->machine, &variables.keys);
		add_tool_settings(&others[i], &reports->items[i]->tool_settings, &settings.keys);
	}
	struct tb_differences differences = { 0 };
	add_varying(&differences, decisive, count, true);
	add_varying(&differences, others, count, false);
	for (size_t i = 0; i < count; i++) {
		tb_dict_free(&decisive[i]);
		tb_dict_free(&others[i]);
	}
	free(decisive);
	free(others);
	tb_index_free(&settings);
	tb_index_free(&variables);
	return differences;
}

void tb_differences_free(struct tb_differences *differences)
{
	TB_EACH(difference, differences)
		tb_record_free(&tb_difference_type, difference);
	free(differences->items);
}

bool tb_same_machine(const struct tb_report *a, const struct tb_report *b)
{
	struct tb_dict facts[2] = { 0 };
	struct tb_differences differences = { 0 };
	add_decisive(&facts[0], &a->machine);
	add_decisive(&facts[1], &b->machine);
	add_varying(&differences, facts, TB_COUNT(facts), true);
	bool same = differences.count == 0;
	tb_differences_free(&differences);
	tb_dict_free(&facts[0]);
	tb_dict_free(&facts[1]);
	return same;
}
