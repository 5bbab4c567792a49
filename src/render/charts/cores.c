/* A box for each core, by NUMA node. */
#include "render/charts/charts.h"
#include "render/core_map.h"
#include "render/escape.h"

void tb_chart_cores(struct tb_text *out, const struct tb_report *report)
{
	struct tb_core_map map = tb_core_map_of(&report->machine);
	if (map.count)
		tb_text_add(out, "<h2>Cores</h2><p><small>P is a performance core, E an efficiency "
				 "core and L a low-power core. A core that this process may not "
				 "use is dotted, and in lower case.</small>");
	TB_EACH(core, &map) {
		if (core->starts_node)
			tb_text_add(out, "<p>Node %g ", core->node);
		tb_text_add(out, "<span class=\"core %c%s\" title=\"CPUs ", core->kind,
			    core->allowed ? "" : " off");
		tb_add_markup(out, "{}", core->cpus);
		tb_text_add(out, "\">%c</span>", tb_core_letter(core));
	}
	free(map.items);
}
