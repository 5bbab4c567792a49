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

static const struct tb_field kind_fields[] = {
	{ TB_FIELD_AS(tb_kind_facts, kind, TB_ENUM_OF(tb_core_kind_names, TB_CORE_KINDS)) },
	{ TB_FIELD(tb_kind_facts, cores) },
	{ TB_FIELD(tb_kind_facts, cpus) },
	{ 0 },
};

static const struct tb_field cache_fields[] = {
	{ TB_FIELD(tb_cache_facts, level) },
	{ TB_FIELD_AS(tb_cache_facts, type, TB_ENUM_OF(tb_cache_type_names, TB_OTHER_CACHE)) },
	{ TB_FIELD(tb_cache_facts, bytes) },
	{ TB_FIELD(tb_cache_facts, instances) },
	{ 0 },
};

static const struct tb_field node_fields[] = {
	{ TB_FIELD(tb_node_facts, node) },
	{ TB_FIELD(tb_node_facts, cores) },
	{ 0 },
};

static const struct tb_field cpu_fields[] = {
	{ TB_FIELD(tb_cpu_facts, model) },
	{ TB_FIELD(tb_cpu_facts, vendor) },
	{ TB_FIELD(tb_cpu_facts, architecture) },
	{ TB_FIELD(tb_cpu_facts, microcode) },
	{ TB_FIELD(tb_cpu_facts, governor) },
	{ TB_FIELD(tb_cpu_facts, frequency_driver) },
	{ TB_FIELD(tb_cpu_facts, features) },
	{ TB_FIELD(tb_cpu_facts, logical_cpus) },
	{ TB_FIELD(tb_cpu_facts, physical_cores) },
	{ TB_FIELD(tb_cpu_facts, threads_per_core) },
	{ TB_FIELD(tb_cpu_facts, packages) },
	{ TB_FIELD(tb_cpu_facts, numa_nodes) },
	{ TB_FIELD(tb_cpu_facts, performance_cores) },
	{ TB_FIELD(tb_cpu_facts, efficiency_cores) },
	{ TB_FIELD(tb_cpu_facts, kind_signal) },
	{ TB_FIELD(tb_cpu_facts, is_virtual) },
	{ TB_FIELD_AS(tb_cpu_facts, kinds, TB_LIST_OF(tb_kind_facts, kind_fields)) },
	{ TB_FIELD_AS(tb_cpu_facts, caches, TB_LIST_OF(tb_cache_facts, cache_fields)) },
	{ TB_FIELD_AS(tb_cpu_facts, layout, TB_LIST_OF(tb_node_facts, node_fields)) },
	{ 0 },
};
static const struct tb_type cpu_type = TB_RECORD_TYPE(tb_cpu_facts, cpu_fields);

static const struct tb_field evidence_fields[] = {
	{ TB_FIELD_AS(tb_evidence, limit, TB_ENUM_OF(limit_names, TB_BY_OTHER)) },
	{ TB_FIELD(tb_evidence, source) },
	{ TB_FIELD(tb_evidence, value) },
	{ TB_FIELD(tb_evidence, text) },
	{ 0 },
};
const struct tb_type tb_evidence_type = TB_RECORD_TYPE(tb_evidence, evidence_fields);

static const struct tb_field budget_fields[] = {
	{ TB_FIELD(tb_budget_facts, allowed_cpus) },
	{ TB_FIELD(tb_budget_facts, allowed_cores) },
	{ TB_FIELD(tb_budget_facts, preferred_cores) },
	{ TB_FIELD(tb_budget_facts, allowed_packages) },
	{ TB_FIELD(tb_budget_facts, package_cores) },
	{ TB_FIELD(tb_budget_facts, cpus) },
	{ TB_FIELD(tb_budget_facts, quota) },
	{ TB_FIELD(tb_budget_facts, cap) },
	{ TB_FIELD(tb_budget_facts, threads) },
	{ TB_FIELD(tb_budget_facts, max_threads) },
	{ TB_FIELD_AS(tb_budget_facts, evidence, TB_LIST_OF(tb_evidence, evidence_fields)) },
	{ 0 },
};
const struct tb_type tb_budget_type = TB_RECORD_TYPE(tb_budget_facts, budget_fields);

static const struct tb_field limits_fields[] = {
	{ TB_FIELD(tb_limit_facts, memory_bytes) },
	{ TB_FIELD(tb_limit_facts, memory_source) },
	{ TB_FIELD(tb_limit_facts, task_room) },
	{ TB_FIELD(tb_limit_facts, task_source) },
	{ TB_FIELD(tb_limit_facts, quota_periods) },
	{ TB_FIELD(tb_limit_facts, throttled_periods) },
	{ TB_FIELD(tb_limit_facts, throttled_seconds) },
	{ TB_FIELD(tb_limit_facts, kubernetes) },
	{ TB_FIELD(tb_limit_facts, hidden_ancestors) },
	{ TB_FIELD(tb_limit_facts, cpu_shares) },
	{ TB_FIELD(tb_limit_facts, isolated_cpus) },
	{ 0 },
};
static const struct tb_type limits_type = TB_RECORD_TYPE(tb_limit_facts, limits_fields);

static const struct tb_field gpu_fields[] = {
	{ TB_FIELD(tb_gpu_facts, index) },
	{ TB_FIELD(tb_gpu_facts, name) },
	{ TB_FIELD(tb_gpu_facts, uuid) },
	{ TB_FIELD(tb_gpu_facts, memory_bytes) },
	{ TB_FIELD(tb_gpu_facts, sms) },
	{ TB_FIELD(tb_gpu_facts, capability) },
	{ TB_FIELD(tb_gpu_facts, copy_engines) },
	{ TB_FIELD(tb_gpu_facts, pci_address) },
	{ TB_FIELD(tb_gpu_facts, numa_node) },
	{ TB_FIELD(tb_gpu_facts, nearby_cpus) },
	{ TB_FIELD(tb_gpu_facts, compute_mode) },
	{ TB_FIELD(tb_gpu_facts, mig) },
	{ TB_FIELD(tb_gpu_facts, mps) },
	{ TB_FIELD(tb_gpu_facts, persistence) },
	{ TB_FIELD(tb_gpu_facts, top_clock_mhz) },
	{ TB_FIELD(tb_gpu_facts, power_limit_watts) },
	{ TB_FIELD(tb_gpu_facts, link_width) },
	{ TB_FIELD(tb_gpu_facts, top_link_width) },
	{ TB_FIELD(tb_gpu_facts, other_processes) },
	{ 0 },
};

static const struct tb_field cuda_fields[] = {
	{ TB_FIELD(tb_cuda_facts, available) },
	{ TB_FIELD(tb_cuda_facts, reason) },
	{ TB_FIELD(tb_cuda_facts, fix) },
	{ TB_FIELD_AS(tb_cuda_facts, devices, TB_LIST_OF(tb_gpu_facts, gpu_fields)) },
	{ TB_FIELD(tb_cuda_facts, cuda_version), without_driver },
	{ TB_FIELD(tb_cuda_facts, driver_version), without_driver },
	{ TB_FIELD(tb_cuda_facts, cublas_version), without_gpu },
	{ TB_FIELD(tb_cuda_facts, cublas_reason), without_gpu },
	{ TB_FIELD(tb_cuda_facts, cudnn_version), without_gpu },
	{ 0 },
};
const struct tb_type tb_cuda_type = TB_RECORD_TYPE(tb_cuda_facts, cuda_fields);

static const struct tb_field launcher_fields[] = {
	{ TB_FIELD(tb_launcher_facts, name) },	      { TB_FIELD(tb_launcher_facts, rank) },
	{ TB_FIELD(tb_launcher_facts, ranks) },	      { TB_FIELD(tb_launcher_facts, local_rank) },
	{ TB_FIELD(tb_launcher_facts, local_ranks) }, { 0 },
};
static const struct tb_type launcher_type = TB_RECORD_TYPE(tb_launcher_facts, launcher_fields);

static const struct tb_field bad_variable_fields[] = {
	{ TB_FIELD(tb_bad_variable, name) },
	{ TB_FIELD(tb_bad_variable, value) },
	{ TB_FIELD(tb_bad_variable, effect) },
	{ 0 },
};

static const struct tb_field runtime_fields[] = {
	{ TB_FIELD(tb_runtime_facts, name) },
	{ TB_FIELD(tb_runtime_facts, threads) },
	{ TB_FIELD(tb_runtime_facts, because) },
	{ TB_FIELD_AS(tb_runtime_facts, confirmed, &tb_usually_true_type) },
	{ TB_FIELD(tb_runtime_facts, variable) },
	{ TB_FIELD(tb_runtime_facts, overridden) },
	{ TB_FIELD(tb_runtime_facts, set_by) },
	{ TB_FIELD(tb_runtime_facts, advice) },
	{ TB_FIELD(tb_runtime_facts, starts_threads) },
	{ TB_FIELD(tb_runtime_facts, note) },
	{ 0 },
};

static const struct tb_field machine_fields[] = {
	{ TB_FIELD(tb_machine_facts, hostname) },
	{ TB_FIELD(tb_machine_facts, kernel) },
	{ TB_FIELD(tb_machine_facts, memory_bytes) },
	{ TB_FIELD(tb_machine_facts, load_average) },
	{ TB_FIELD(tb_machine_facts, other_runnable) },
	{ TB_FIELD_AS(tb_machine_facts, cpu, &cpu_type) },
	{ TB_FIELD_AS(tb_machine_facts, budget, &tb_budget_type) },
	{ TB_FIELD_AS(tb_machine_facts, limits, &limits_type) },
	{ TB_FIELD_AS(tb_machine_facts, cuda, &tb_cuda_type), tb_when_unknown },
	{ TB_FIELD_AS(tb_machine_facts, launcher, &launcher_type) },
	{ TB_FIELD(tb_machine_facts, variables) },
	{ TB_FIELD_AS(tb_machine_facts, bad_variables,
		      TB_LIST_OF(tb_bad_variable, bad_variable_fields)) },
	{ TB_FIELD_AS(tb_machine_facts, runtimes, TB_LIST_OF(tb_runtime_facts, runtime_fields)) },
	{ 0 },
};
const struct tb_type tb_machine_type = TB_RECORD_TYPE(tb_machine_facts, machine_fields);

static const struct tb_field worker_fields[] = {
	{ TB_FIELD(tb_worker_facts, worker) },	    { TB_FIELD(tb_worker_facts, threads) },
	{ TB_FIELD(tb_worker_facts, max_threads) }, { TB_FIELD(tb_worker_facts, cpus) },
	{ TB_FIELD(tb_worker_facts, gpu) },	    { 0 },
};
const struct tb_type tb_worker_type = TB_RECORD_TYPE(tb_worker_facts, worker_fields);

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
