/* Findings about a GPU that is not at its best: throttled, shared, divided, or on a poor link. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"
#include "judge/gate.h"
#include "judge/gpu_excuse.h"

static double gpu_of(const struct tb_row *row)
{
	return fmax(0, tb_dict_number(&row->axes, TB_DEVICE));
}

/* Returns whether there were any. */
static bool warn_of_unjudged(const struct tb_report *report, tb_comparison_test *test,
			     const char *state, struct tb_finder *out)
{
	char *rows = tb_describe_comparisons(report, test, state);
	bool found = rows != NULL;
	if (found)
		tb_found(out, TB_WARNING, "%s", rows);
	free(rows);
	return found;
}

/* A small GPU, such as a T4, runs far below its highest clock at the limit that it came with. */
static bool has_lowered_limit(const struct tb_report *report, const struct tb_row *row)
{
	TB_EACH(gpu, &report->machine.cuda.devices)
		if (gpu->index == gpu_of(row))
			return gpu->power_limit_watts < gpu->default_power_limit_watts;
	return false;
}

/* The one with the lowest clock, or NULL. */
static const struct tb_row *most_throttled(const struct tb_report *report)
{
	const struct tb_row *most = NULL;
	TB_EACH(row, &report->results)
		if ((tb_gpu_was_slowed(row) ||
		     (tb_gpu_was_capped_hard(row) && has_lowered_limit(report, row))) &&
		    (!most || tb_row_counter(row, TB_GPU_CLOCK_SHARE) <
				      tb_row_counter(most, TB_GPU_CLOCK_SHARE)))
			most = row;
	return most;
}

void tb_rule_gpu_throttled(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = most_throttled(report);
	if (warn_of_unjudged(report, tb_was_on_throttled_gpu, TB_ON_THROTTLED_GPU, out)) {
		tb_fix(out, "measure again when it is cool, or fix its clock with nvidia-smi -lgc");
	} else if (row) {
		tb_found(out, TB_INFO,
			 "GPU %g was throttled by %s, to %s of its highest clock, in %s",
			 gpu_of(row),
			 tb_text_or(tb_row_detail(row, TB_GPU_SLOWED_BY), "heat or power"),
			 tb_show_share(tb_row_counter(row, TB_GPU_CLOCK_SHARE)).text,
			 tb_case_in_words(out, row));
		tb_fix(out,
		       tb_gpu_was_slowed(row)
			       ? "check its cooling and its power supply, with nvidia-smi -q -d "
				 "PERFORMANCE,TEMPERATURE"
			       : "its power limit is below the default: raise it with nvidia-smi "
				 "-pl");
	}
}

static double other_processes(const struct tb_row *row)
{
	return tb_gpu_was_shared(row) ? ceil(tb_row_counter(row, TB_OTHER_GPU_PROCESSES)) : NAN;
}

static void say_shared(double gpu, double processes, const char *verb, struct tb_finder *out)
{
	tb_found(out, TB_INFO, "GPU %g %s shared with %g other process%s, which can take its time",
		 gpu, verb, processes, processes == 1 ? "" : "es");
}

/* The one with the most other processes, or NULL if none has any. */
static const struct tb_gpu_facts *most_shared(const struct tb_gpus *gpus)
{
	const struct tb_gpu_facts *most = NULL;
	TB_EACH(gpu, gpus)
		if (gpu->other_processes > (most ? most->other_processes : 0))
			most = gpu;
	return most;
}

void tb_rule_gpu_shared(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, other_processes, 1);
	const struct tb_gpu_facts *gpu = most_shared(&report->machine.cuda.devices);
	if (!warn_of_unjudged(report, tb_was_on_shared_gpu, TB_ON_SHARED_GPU, out)) {
		if (row)
			say_shared(gpu_of(row), other_processes(row), "was", out);
		else if (gpu && report->kind == TB_PROBE_REPORT)
			say_shared(gpu->index, gpu->other_processes, "is", out);
		else
			return;
	}
	tb_fix(out, "see who in nvidia-smi, and choose a free GPU with CUDA_VISIBLE_DEVICES");
}

static bool was_loaded(const struct tb_report *report, const struct tb_gpu_facts *gpu)
{
	TB_EACH(row, &report->results)
		if (gpu_of(row) == gpu->index && tb_row_counter(row, TB_LINK_WIDTH) > 0)
			return true;
	return false;
}

void tb_rule_narrow_gpu_link(const struct tb_report *report, struct tb_finder *out)
{
	bool is_idle = report->kind == TB_PROBE_REPORT;
	struct tb_text narrow = { 0 };
	TB_EACH(gpu, &report->machine.cuda.devices) {
		if (!tb_has_narrow_link(gpu) || !(is_idle || was_loaded(report, gpu)))
			continue;
		tb_text_separate(&narrow, ", ");
		tb_text_add(&narrow, "GPU %g has %g of its %g", gpu->index, gpu->link_width,
			    gpu->top_link_width);
	}
	if (narrow.data && is_idle) {
		tb_found(out, TB_INFO,
			 "PCIe lanes are missing, unless an idle link is only saving power: %s",
			 narrow.data);
		tb_fix(out, "read them under load, with tbench run transfer");
	} else if (narrow.data) {
		tb_found(out, TB_INFO,
			 "PCIe lanes are missing under load, which slows every copy: %s",
			 narrow.data);
		tb_fix(out, "check the slot and its riser, and the slot's lanes in the firmware");
	}
	free(narrow.data);
}

void tb_rule_slow_gpu_link(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(gpu, &report->machine.cuda.devices) {
		if (!(gpu->link_generation < gpu->top_link_generation))
			continue;
		tb_found(
			out, TB_INFO,
			"under load, the link of GPU %g runs at PCIe generation %g of %g, and each "
			"generation halves the rate of copies",
			gpu->index, gpu->link_generation, gpu->top_link_generation);
		tb_fix(out, "check the slot and its riser, and the slot's speed in the firmware");
		return;
	}
}

void tb_rule_hidden_mig_instances(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_gpus *gpus = &report->machine.cuda.devices;
	TB_EACH(gpu, gpus) {
		double shown = 0;
		TB_EACH(other, gpus)
			shown += other == gpu || tb_equal(other->pci_address, gpu->pci_address);
		if (!(gpu->mig_instances > shown))
			continue;
		tb_found(out, TB_INFO,
			 "CUDA shows %g of the %g MIG instances of the card of GPU %g, so the "
			 "figures are not the whole card's",
			 shown, gpu->mig_instances, gpu->index);
		tb_fix(out, "run once for each that nvidia-smi -L lists, with its UUID in "
			    "CUDA_VISIBLE_DEVICES");
		return;
	}
}
