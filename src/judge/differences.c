#include "judge/differences.h"

#include <math.h>

#include "util/index.h"
#include "util/number.h"

#define HAS_VARIABLES "" /* a mark among the traits, and no field */

static const struct {
	const char *name, *path;
	bool decisive;
} fields[] = {
	{ "CPU model", "cpu.model", true },
	{ "physical cores", "cpu.physical_cores", true },
	{ "logical CPUs", "cpu.logical_cpus", true },
	{ "performance cores", "cpu.performance_cores", true },
	{ "allowed CPUs", "budget.allowed_cpus", true },
	{ "quota", "budget.quota", true },
	{ "budget of threads", "budget.threads", true },
	{ "budget of tasks", "budget.max_threads", true },
	{ "GPU model", NULL, true },
	{ "threads per core", "cpu.threads_per_core" },
	{ "NUMA nodes", "cpu.numa_nodes" },
	{ "microcode", "cpu.microcode" },
	{ "governor", "cpu.governor" },
	{ "kernel", "kernel" },
	{ "GPU driver", "cuda.driver_version" },
	{ "CUDA", "cuda.cuda_version" },
	{ "cuBLAS", "cuda.cublas_version" },
};

static int naturally(const void *a, const void *b)
{
	return tb_compare_naturally(*(char *const *)a, *(char *const *)b);
}

/* Sorted, so that the order of GPUs or of rows is no difference. Frees the list. */
static void set_list(cJSON *traits, const char *field, struct tb_strings *values)
{
	if (values->count) {
		qsort(values->items, values->count, sizeof(*values->items), naturally);
		tb_json_take_text(traits, field, tb_strings_join(values, ", "));
	}
	tb_strings_free(values);
}

static void add_gpus(cJSON *traits, const cJSON *cuda)
{
	struct tb_strings names = { 0 };
	TB_EACH_JSON(gpu, tb_json_at(cuda, "devices"))
		if (tb_json_text(gpu, "name"))
			tb_strings_add_once(&names, tb_json_text(gpu, "name"));
	if (cJSON_IsFalse(tb_json_at(cuda, "available")))
		tb_strings_add(&names, "none");
	set_list(traits, "GPU model", &names);
}

static void add_blas(cJSON *traits, const struct tb_rows *rows)
{
	enum { MOST = 16 };
	struct tb_strings builds = { 0 }, kernels = { 0 };
	TB_EACH(row, rows) {
		if (!tb_json_text(row->details, "blas_name") || builds.count > MOST ||
		    kernels.count > MOST)
			continue;
		char *build = tb_format("%s %s %s", tb_json_text(row->details, "blas_name"),
					tb_json_text_or(row->details, "blas_version", "?"),
					tb_json_text_or(row->details, "blas_threading", ""));
		tb_strings_add_once(&builds, tb_trim(build));
		if (tb_json_text(row->details, "blas_kernel"))
			tb_strings_add_once(&kernels, tb_json_text(row->details, "blas_kernel"));
		free(build);
	}
	set_list(traits, "BLAS build", &builds);
	set_list(traits, "BLAS kernel", &kernels);
}

cJSON *tb_traits_of(const struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report),
		    *variables = tb_json_at(machine, "variables");
	cJSON *traits = cJSON_CreateObject();
	for (size_t i = 0; i < TB_COUNT(fields); i++) {
		char *value =
			fields[i].path ? tb_json_show(tb_json_at(machine, fields[i].path)) : NULL;
		if (value)
			tb_json_take_text(traits, fields[i].name, value);
	}
	if (cJSON_IsNull(tb_json_at(machine, "budget.quota")))
		tb_json_set_text(traits, "quota", "none");
	/* To two digits: the total differs a little from boot to boot. */
	double gibibytes = tb_json_number(machine, "memory_bytes") / (1 << 30),
	       unit = pow(10, floor(log10(gibibytes)) - 1);
	if (gibibytes > 0)
		tb_json_take_text(traits, "memory",
				  tb_format("%g GiB", round(gibibytes / unit) * unit));
	add_gpus(traits, tb_json_at(machine, "cuda"));
	add_blas(traits, &report->results);
	tb_json_set_bool(traits, HAS_VARIABLES, cJSON_IsObject(variables));
	TB_EACH_JSON(variable, variables)
		if (cJSON_IsString(variable) && variable->string && strchr(variable->string, '_') &&
		    !tb_equal(variable->string, "CUDA_VISIBLE_DEVICES"))
			cJSON_AddStringToObject(traits, variable->string, variable->valuestring);
	return traits;
}

const char *tb_trait(const cJSON *traits, const char *field)
{
	const char *value = cJSON_GetStringValue(tb_json_member(traits, field));
	return !value && strchr(field, '_') && cJSON_IsTrue(tb_json_member(traits, HAS_VARIABLES))
		       ? "(unset)"
		       : value;
}

bool tb_trait_is_decisive(const char *field)
{
	for (size_t i = 0; i < TB_COUNT(fields); i++)
		if (tb_equal(fields[i].name, field))
			return fields[i].decisive;
	return false;
}

struct tb_strings tb_trait_fields(cJSON *const *traits, size_t count)
{
	enum { MOST = 256 };
	struct tb_index names = { 0 };
	for (size_t i = 0; i < TB_COUNT(fields); i++)
		tb_index_add(&names, fields[i].name);
	for (size_t i = 0; i < count; i++)
		TB_EACH_JSON(trait, traits[i])
			if (cJSON_IsString(trait) && names.keys.count < MOST)
				tb_index_add(&names, trait->string);
	struct tb_strings list = tb_strings_copy(&names.keys);
	tb_index_free(&names);
	return list;
}

static bool varies(cJSON *const *traits, size_t count, const char *field)
{
	const char *first = NULL;
	for (size_t i = 0; i < count; i++) {
		const char *value = tb_trait(traits[i], field);
		if (first && value && !tb_equal(first, value))
			return true;
		first = first ? first : value;
	}
	return false;
}

bool tb_same_machine(const struct tb_report *a, const struct tb_report *b)
{
	cJSON *traits[] = { tb_traits_of(a), tb_traits_of(b) };
	bool same = true;
	for (size_t i = 0; i < TB_COUNT(fields); i++)
		same &= !fields[i].decisive || !varies(traits, 2, fields[i].name);
	cJSON_Delete(traits[0]);
	cJSON_Delete(traits[1]);
	return same;
}

cJSON *tb_differences(struct tb_report *const *reports, size_t count)
{
	cJSON **traits = tb_alloc(count, sizeof(*traits)), *list = cJSON_CreateArray();
	for (size_t i = 0; i < count; i++)
		traits[i] = tb_traits_of(reports[i]);
	struct tb_strings names = tb_trait_fields(traits, count);
	TB_EACH(field, &names) {
		if (!varies(traits, count, *field))
			continue;
		cJSON *json = tb_json_push_object(list);
		tb_json_set_text(json, "field", *field);
		tb_json_set_bool(json, "decisive", tb_trait_is_decisive(*field));
		cJSON *values = tb_json_set(json, "values", cJSON_CreateArray());
		for (size_t i = 0; i < count; i++)
			cJSON_AddItemToArray(
				values, tb_trait(traits[i], *field)
						? cJSON_CreateString(tb_trait(traits[i], *field))
						: cJSON_CreateNull());
	}
	for (size_t i = 0; i < count; i++)
		cJSON_Delete(traits[i]);
	tb_strings_free(&names);
	free(traits);
	return list;
}
