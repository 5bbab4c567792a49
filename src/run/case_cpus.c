#include "run/case_cpus.h"

#include <math.h>

#include "bench/support/common_axes.h"

/* How many CPUs the case can keep busy. One that inherits its count may use any number. */
static size_t cpus_wanted(const struct tb_case *of)
{
	double threads = tb_dict_number(&of->values, TB_THREADS);
	if (isnan(threads))
		return SIZE_MAX;
	threads *= fmax(1, of->traits.callers) * fmax(1, tb_dict_number(&of->values, TB_WORKERS));
	return (size_t)fmax(threads, of->traits.streams);
}

/* `node` is NAN for any. */
static struct tb_cpu_order order_for(const struct tb_machine *machine, double node,
				     enum tb_placement placement)
{
	hwloc_bitmap_t allowed = hwloc_bitmap_dup(machine->budget.allowed);
	TB_EACH(cpu, &machine->topology.cpus)
		if (!isnan(node) && cpu->node != node)
			hwloc_bitmap_clr(allowed, (unsigned)cpu->id);
	struct tb_cpu_order order = tb_order_cpus(&machine->topology, allowed, placement);
	hwloc_bitmap_free(allowed);
	return order;
}

/* More threads than the whole budget are measured as asked, but not more than a part of it has. */
static bool has_room(const struct tb_machine *machine, const struct tb_case *of, size_t cpus)
{
	if (cpus == machine->budget.allowed_cpus)
		return true;
	return cpus > 0 && !(tb_dict_number(&of->values, TB_THREADS) > (double)cpus);
}

bool tb_place_case(const struct tb_machine *machine, const struct tb_case *of,
		   struct tb_request *request, const char **absent, struct tb_error *err)
{
	const char *node_axis = of->traits.node_axis;
	/* Benchmarks that bind their threads by themselves spread them. */
	enum tb_placement placement = TB_PLACE_SPREAD;
	bool is_bound = tb_placement_of(&of->values, &placement);
	struct tb_cpu_order order =
		order_for(machine, tb_dict_number(&of->values, node_axis), placement);
	size_t wanted = TB_MIN(cpus_wanted(of), order.count);
	for (size_t i = 0; i < wanted; i++)
		*TB_PUSH(&request->cpu_order) = order.items[i]->id;
	if (is_bound) {
		hwloc_bitmap_t cpus = tb_first_cpus(&order, wanted);
		request->bound_cpus = tb_cpuset_text(cpus);
		hwloc_bitmap_free(cpus);
	}
	free(order.items);

	*absent = order.count ? NULL : tb_text_or(node_axis, TB_PLACEMENT);
	if (has_room(machine, of, order.count))
		return true;
	return tb_fail(err, "%zu of the allowed CPUs %s", order.count,
		       node_axis ? "are on that node" : "are of that kind");
}
