#include "report/machine.h"

#include <math.h>

#include "util/fields.h"

const char *const tb_core_kind_names[] = { "performance", "efficiency", "low-power", NULL };
const char *const tb_cache_type_names[] = { "data", "instruction", "unified", NULL };
static const char *const limit_names[] = { "affinity",	"cpuset",   "cores", "quota", "slurm",
					   "cpu-limit", "override", "batch", NULL };

static bool without_driver(const void *cuda)
{
	return !((const struct tb_cuda_facts *)cuda)->driver_was_asked;
}

static bool without_gpu(const void *cuda)
{
	return !((const struct tb_cuda_facts *)cuda)->available;
}

static const struct tb_type kind_name_type = TB_ENUM_TYPE(tb_core_kind_names, TB_CORE_KINDS);
static const struct tb_type cache_name_type = TB_ENUM_TYPE(tb_cache_type_names, TB_OTHER_CACHE);
static const struct tb_type limit_name_type = TB_ENUM_TYPE(limit_names, TB_BY_OTHER);

#define TB_TABLES_OF "report/machine.def"
#include "util/record_rows.h"

const struct tb_runtime_facts *tb_runtime_facts_of(const struct tb_machine_facts *machine,
						   const char *name)
{
	TB_EACH(runtime, &machine->runtimes)
		if (tb_equal(runtime->name, name))
			return runtime;
	return NULL;
}

char *tb_describe_machine(const struct tb_machine_facts *machine)
{
	struct tb_text text = { 0 };
	double cores = machine->cpu.physical_cores;
	double threads = machine->budget.threads;
	if (machine->cpu.model && *machine->cpu.model)
		tb_text_add(&text, "%s", machine->cpu.model);
	if (!isnan(cores)) {
		tb_text_separate(&text, ", ");
		tb_text_add(&text, "%g core%s", cores, tb_plural(cores));
	}
	if (!isnan(threads)) {
		tb_text_separate(&text, ", ");
		tb_text_add(&text, "a budget of %g thread%s", threads, tb_plural(threads));
	}
	/* A GPU benchmark's file may tell of nothing else. */
	if (!text.data && machine->cuda.devices.count)
		return tb_strdup(machine->cuda.devices.items[0].name);
	return text.data;
}
