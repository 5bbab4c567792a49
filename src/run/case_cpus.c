#include "run/case_cpus.h"

#include <math.h>

#include "probe/cpu/placement.h"

/* In the order of enum tb_placement, whose first value no case uses. */
static const char *const placements[] = { "os",	     "performance", "efficiency",
					  "compact", "spread",	    NULL };

static double busy_threads(const cJSON *values)
{
	double threads = fmax(1, tb_json_number(values, "threads"));
	return fmax(threads * fmax(1, tb_json_number(values, "callers")) *
			    fmax(1, tb_json_number(values, "workers")),
		    tb_json_number(values, "streams"));
}

static struct tb_cpu_order order_for(const struct tb_machine *machine, double node, int placement)
{
	hwloc_bitmap_t allowed = hwloc_bitmap_dup(machine->budget.allowed);
	TB_EACH(cpu, &machine->topology.cpus)
		if (!isnan(node) && cpu->node != node)
			hwloc_bitmap_clr(allowed, (unsigned)cpu->id);
	struct tb_cpu_order order =
		tb_order_cpus(&machine->topology, allowed,
			      placement > 0 ? (enum tb_placement)placement : TB_PLACE_SPREAD);
	hwloc_bitmap_free(allowed);
	return order;
}

bool tb_place_case(const struct tb_machine *machine, const struct tb_case *of, cJSON *context,
		   const char **absent, struct tb_error *err)
{
	/* A command's axes are the user's own, whatever they are called. */
	double node = of->bench == &tb_bench_triad ? tb_json_number(of->values, "numa") : NAN;
	int placement = tb_index_of(placements, tb_json_text(of->values, "placement"));
	struct tb_cpu_order order = order_for(machine, node, placement);
	bool is_part = placement == TB_PLACE_PERFORMANCE || placement == TB_PLACE_EFFICIENCY ||
		       !isnan(node);
	bool fits =
		order.count > 0 && !(is_part && order.count < machine->budget.allowed_cpus &&
				     tb_json_number(of->values, "threads") > (double)order.count);
	size_t wanted = tb_json_text(of->values, "threads") ? order.count
							    : (size_t)busy_threads(of->values);
	*absent = order.count ? NULL : isnan(node) ? "placement" : "numa";
	if (!fits)
		tb_error_cause(err, "%zu of the allowed CPUs %s", order.count,
			       isnan(node) ? "are of that kind" : "are on that node");
	cJSON *list = tb_json_set(context, "cpu_order", cJSON_CreateArray());
	for (size_t i = 0; i < order.count && i < wanted; i++)
		cJSON_AddItemToArray(list, cJSON_CreateNumber(order.items[i]->id));
	if (placement > 0) {
		hwloc_bitmap_t cpus = tb_first_cpus(&order, wanted);
		tb_json_take_text(context, "bind", tb_cpuset_text(cpus));
		hwloc_bitmap_free(cpus);
	}
	free(order.items);
	return fits;
}
