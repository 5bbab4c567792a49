#include "probe/runtimes/ceiling.h"

#include <math.h>
#include <strings.h>

#include "os/environment.h"
#include "os/library.h"
#include "probe/cpu/placement.h"
#include "util/number.h"

#define MODULE "tbench-ceiling"

static bool is_preloaded(const struct tb_strings *env)
{
	return strstr(tb_text_or(tb_env_get(env, "LD_PRELOAD"), ""), MODULE);
}

static bool stands_down(const struct tb_strings *env, enum tb_ceiling_way way)
{
	static const char *const names[] = { TB_BINDING_VARIABLES };
	for (size_t i = 0; way == TB_CEILING_BY_MASK && i < TB_COUNT(names); i++) {
		const char *value = tb_env_get(env, names[i]);
		if (value && *value && strcasecmp(value, "false") != 0)
			return true;
	}
	return way == TB_NO_CEILING;
}

double tb_ceiling_in(const struct tb_strings *env, enum tb_ceiling_way way)
{
	if (!is_preloaded(env) || stands_down(env, way))
		return NAN;
	if (way == TB_CEILING_BY_DEFAULT)
		return tb_read_num_threads(tb_env_get(env, TB_CEILING_THREADS));
	hwloc_bitmap_t cpus = tb_cpuset_parse(tb_env_get(env, TB_CEILING_CPUS));
	double count = cpus ? (double)tb_cpuset_count(cpus) : NAN;
	hwloc_bitmap_free(cpus);
	return count;
}

static char *best_cpus(const struct tb_machine *machine, unsigned count)
{
	struct tb_cpu_order order =
		tb_order_cpus(&machine->topology, machine->budget.allowed, TB_PLACE_BEST);
	hwloc_bitmap_t cpus = tb_first_cpus(&order, count);
	char *list = tb_cpuset_text(cpus);
	hwloc_bitmap_free(cpus);
	free(order.items);
	return list;
}

void tb_add_ceiling(struct tb_dict *settings, const struct tb_machine *machine,
		    enum tb_ceiling_way way, unsigned count)
{
	char *path = tb_module_path("src/probe/runtimes/modules", MODULE);
	/* The loader ends a path at either character. */
	if (path && !strpbrk(path, " :") && !stands_down(&machine->env, way)) {
		bool by_mask = way == TB_CEILING_BY_MASK;
		char *value = by_mask ? best_cpus(machine, count) : tb_format("%u", count);
		if (!is_preloaded(&machine->env))
			tb_dict_set_text(settings, "LD_PRELOAD", path);
		tb_dict_set_text(settings, by_mask ? TB_CEILING_CPUS : TB_CEILING_THREADS, value);
		free(value);
	}
	free(path);
}

void tb_lift_ceiling(struct tb_dict *settings, const struct tb_strings *env)
{
	static const char *const names[] = { TB_CEILING_CPUS, TB_CEILING_THREADS };
	for (size_t i = 0; i < TB_COUNT(names); i++)
		if (tb_env_get(env, names[i]))
			tb_dict_set_text(settings, names[i], NULL);
}
