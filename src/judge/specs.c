#include "judge/specs.h"

#include <math.h>

#include "judge/load.h"
#include "util/number.h"

/* An advantage is named from this ratio on. */
static const double NOTABLE_RATIO = 1.25;
/* And lost CPU time from this share. */
static const double NOTABLE_LOSS = 0.05;
/* Readings of one design of CPU that differ this much show another state of its host. */
static const double OTHER_PLACEMENT = 2, OTHER_CLOCK = 1.1;

#define STATES_FINDING "machine-states"
#define KERNEL_FINDING "old-blas-kernel"

/* SVE's width is the chip's own choice, which a report does not hold. */
static double vector_bits(const struct tb_cpu_facts *cpu)
{
	static const struct {
		const char *feature;
		double bits;
	} widths[] = { { "avx512f", 512 }, { "avx", 256 },   { "sve", NAN },
		       { "sse2", 128 },	   { "asimd", 128 }, { "neon", 128 } };
	for (size_t i = 0; i < TB_COUNT(widths); i++)
		if (tb_strings_has(&cpu->features, widths[i].feature))
			return widths[i].bits;
	return NAN;
}

static const struct tb_cache_facts *largest_cache(const struct tb_cpu_facts *cpu, double level)
{
	const struct tb_cache_facts *largest = NULL;
	TB_EACH(cache, &cpu->caches)
		if (cache->level == level && (!largest || cache->bytes > largest->bytes))
			largest = cache;
	return largest;
}

static char *show_cache(const struct tb_cache_facts *cache, bool with_count)
{
	if (!cache)
		return NULL;
	if (with_count && cache->instances > 1)
		return tb_format("%g × %s", cache->instances, tb_show_bytes(cache->bytes).text);
	return tb_strdup(tb_show_bytes(cache->bytes).text);
}

static char *show_cores(const struct tb_machine_facts *machine)
{
	const struct tb_budget_facts *budget = &machine->budget;
	double all = machine->cpu.physical_cores;
	double usable =
		fmin(isnan(budget->allowed_cores) ? all : budget->allowed_cores, budget->cap);
	if (isnan(usable))
		return NULL;
	if (usable < all)
		return tb_format("%g of %g", usable, all);
	if (machine->cpu.efficiency_cores > 0)
		return tb_format("%g fast, %g efficient", machine->cpu.performance_cores,
				 machine->cpu.efficiency_cores);
	return tb_format("%g", usable);
}

static char *show_gpus(const struct tb_cuda_facts *cuda)
{
	struct tb_strings names = { 0 };
	TB_EACH(gpu, &cuda->devices)
		tb_strings_add_once(&names, tb_text_or(gpu->name, "?"));
	char *text = names.count ? tb_strings_join(&names, " or ") : tb_strdup("none");
	if (cuda->devices.count > 1)
		tb_replace(&text, tb_format("%zu × %s", cuda->devices.count, text));
	tb_strings_free(&names);
	return text;
}

static char *show_blas(const struct tb_rows *rows)
{
	TB_EACH(row, rows)
		if (!row->traits.on_gpu && row->traits.card == TB_CARD_COMPUTE &&
		    tb_row_detail(row, TB_BLAS_NAME))
			return tb_trim(
				tb_format("%s %s", tb_row_detail(row, TB_BLAS_NAME),
					  tb_text_or(tb_row_detail(row, TB_BLAS_KERNEL), "")));
	return NULL;
}

static void set_and_free(struct tb_dict *specs, const char *name, char *value)
{
	tb_dict_set_text(specs, name, value);
	free(value);
}

static void add_specs(struct tb_dict *specs, const struct tb_report *report)
{
	const struct tb_machine_facts *machine = &report->machine;
	const struct tb_cpu_facts *cpu = &machine->cpu;
	double bits = vector_bits(cpu);
	tb_dict_set_text(specs, "CPU", cpu->model);
	set_and_free(specs, "cores", show_cores(machine));
	set_and_free(specs, "vectors", isnan(bits) ? NULL : tb_format("%g bits", bits));
	set_and_free(specs, "L2 cache", show_cache(largest_cache(cpu, 2), false));
	set_and_free(specs, "L3 cache", show_cache(largest_cache(cpu, 3), true));
	set_and_free(specs, "NUMA nodes",
		     isnan(cpu->numa_nodes) ? NULL : tb_format("%g", cpu->numa_nodes));
	set_and_free(specs, "BLAS kernel", show_blas(&report->results));
	set_and_free(specs, "GPU", show_gpus(&machine->cuda));
}

static void add_losses(struct tb_strings *caveats, const struct tb_report *report)
{
	const struct tb_run_facts *run = &report->run;
	double most_threads = NAN, budget = report->machine.budget.threads;
	TB_EACH(row, &report->results)
		if (row->status == TB_OK && !row->traits.has_fixed_threads)
			most_threads = fmax(most_threads,
					    tb_row_threads(row) * fmax(row->traits.copies, 1));
	if (!report->complete)
		tb_strings_add(caveats, "was interrupted");
	if (tb_was_under_load(report))
		tb_strings_take(
			caveats,
			tb_format("ran under load: other work kept %.1f of its %g CPUs busy",
				  run->other_cpus, report->machine.budget.allowed_cpus));
	if (run->steal_share >= NOTABLE_LOSS)
		tb_strings_take(caveats, tb_format("lost %s of its CPU time to other guests",
						   tb_show_share(run->steal_share).text));
	if (most_threads < budget)
		tb_strings_take(caveats, tb_format("ran on no more than %g of its %g threads",
						   most_threads, budget));
}

static void add_findings(struct tb_strings *caveats, const struct tb_report *report)
{
	struct tb_strings warnings = { 0 };
	TB_EACH(finding, &report->findings) {
		const char *message = tb_text_or(finding->message, "");
		if (tb_equal(finding->id, STATES_FINDING))
			tb_strings_take(caveats, tb_format("changed its state: %.*s",
							   (int)strcspn(message, ";."), message));
		else if (tb_equal(finding->id, KERNEL_FINDING))
			tb_strings_add(
				caveats,
				"ran a BLAS kernel for older CPUs, which understates its compute");
		else if (finding->severity >= TB_WARNING && finding->id)
			tb_strings_add_once(&warnings, finding->id);
	}
	char *list = tb_strings_join(&warnings, ", ");
	if (warnings.count)
		tb_strings_take(caveats, tb_format("has warnings in its own report (%s)", list));
	free(list);
	tb_strings_free(&warnings);
}

static bool have_one_design(const struct tb_cpu_facts *a, const struct tb_cpu_facts *b)
{
	return a->is_virtual && tb_equal(a->model, b->model) && tb_equal(a->family, b->family);
}

/* Only among guests on one design of CPU, since otherwise the readings differ by nature. */
static void add_worse_state(const struct tb_machine_entry *machine, const struct tb_state *state,
			    const struct tb_machine_entry *other,
			    const struct tb_state *other_state)
{
	const struct tb_cpu_facts *cpu = &machine->report->machine.cpu;
	double line = state->of[TB_LINE_NS] / other_state->of[TB_LINE_NS];
	double clock = state->of[TB_CHAIN_NS] / other_state->of[TB_CHAIN_NS];
	if (!have_one_design(cpu, &other->report->machine.cpu))
		return;
	/* More CPUs lie further apart on any host. */
	if (line >= OTHER_PLACEMENT && cpu->logical_cpus <= other->report->machine.cpu.logical_cpus)
		tb_strings_take(&machine->side->caveats,
				tb_format("was in another state than %s: its CPUs took %.1f times "
					  "as long to pass a cache line",
					  other->side->short_name, line));
	if (clock >= OTHER_CLOCK)
		tb_strings_take(&machine->side->caveats,
				tb_format("was in another state than %s: its clock was %s lower",
					  other->side->short_name,
					  tb_show_share(1 - 1 / clock).text));
}

void tb_describe_sides(const struct tb_machine_entry *machines, size_t count)
{
	struct tb_state *states = tb_alloc(count, sizeof(*states));
	for (size_t i = 0; i < count; i++)
		states[i] = tb_usual_state_of(&machines[i].report, 1);
	for (size_t i = 0; i < count; i++) {
		struct tb_side *side = machines[i].side;
		add_specs(&side->specs, machines[i].report);
		add_losses(&side->caveats, machines[i].report);
		size_t before = side->caveats.count;
		for (size_t j = 0; j < count && side->caveats.count == before; j++)
			add_worse_state(&machines[i], &states[i], &machines[j], &states[j]);
		add_findings(&side->caveats, machines[i].report);
	}
	free(states);
}

/* What a work can depend on, for one side. NAN where it does not apply. */
struct assets {
	double threads, vector_bits, share_of_peak, numa_nodes, sms, lanes;
};

static struct assets assets_of(const struct tb_work_side *side, const struct tb_report *report)
{
	const struct tb_row *row = side->rows.items[0];
	const struct tb_machine_facts *machine = &report->machine;
	enum tb_card_part card = row->traits.card;
	struct assets assets = { NAN, NAN, NAN, NAN, NAN, NAN };
	if (card == TB_CARD_COMPUTE)
		assets.share_of_peak = 100 * tb_row_counter(row, TB_SHARE_OF_PEAK);
	if (row->traits.on_gpu) {
		TB_EACH(gpu, &machine->cuda.devices) {
			if (gpu->index != fmax(tb_dict_number(&row->axes, TB_DEVICE), 0))
				continue;
			assets.sms = card == TB_CARD_COMPUTE ? gpu->sms : NAN;
			assets.lanes = card == TB_CARD_UPLOAD ? gpu->link_width : NAN;
		}
		return assets;
	}
	if (side->rows.count == 1)
		assets.threads = tb_row_threads(row) * fmax(row->traits.copies, 1);
	if (card == TB_CARD_COMPUTE)
		assets.vector_bits = vector_bits(&machine->cpu);
	if (card == TB_CARD_BANDWIDTH)
		assets.numa_nodes = machine->cpu.numa_nodes;
	return assets;
}

static void add_advantage(struct tb_text *text, double more, double less, const char *unit,
			  const char *what)
{
	if (!(more >= NOTABLE_RATIO * less))
		return;
	tb_text_separate(text, ", ");
	tb_text_add(text, "%.0f%s%s against %.0f%s", more, unit, what, less, unit);
}

char *tb_advantages(const struct tb_work_side *first, const struct tb_work_side *second,
		    const struct tb_machine_entry *machines)
{
	struct assets a = assets_of(first, machines[first->report].report);
	struct assets b = assets_of(second, machines[second->report].report);
	struct tb_text text = { 0 };
	add_advantage(&text, a.threads, b.threads, "", " threads");
	/* A BLAS that is far from its peak may not use them. */
	if (!(b.share_of_peak >= NOTABLE_RATIO * a.share_of_peak))
		add_advantage(&text, a.vector_bits, b.vector_bits, "", "-bit vectors");
	add_advantage(&text, a.numa_nodes, b.numa_nodes, "", " NUMA nodes");
	add_advantage(&text, a.sms, b.sms, "", " SMs");
	add_advantage(&text, a.lanes, b.lanes, "", " PCIe lanes");
	add_advantage(&text, a.share_of_peak, b.share_of_peak, "%", " of its peak");
	return text.data;
}
