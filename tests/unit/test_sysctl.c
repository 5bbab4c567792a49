/* The counts are those that owners of these Macs have published from sysctl. */
#include "os/file.h"
#include "probe/budget.h"
#include "probe/cpu/sysctl.h"
#include "unit.h"

#define LEVEL(n, cores, per_l2)                                                              \
	"hw.perflevel" #n ".physicalcpu: " #cores "\nhw.perflevel" #n ".logicalcpu: " #cores \
	"\nhw.perflevel" #n ".cpusperl2: " #per_l2 "\n"

static const struct {
	const char *values;
	unsigned cpus, performance, efficiency;
} macs[] = {
	/* M1 Pro, on a macOS whose levels have no names */
	{ "hw.nperflevels: 2\nhw.physicalcpu: 10\n" LEVEL(0, 8, 4) LEVEL(1, 2, 2), 10, 8, 2 },
	/* M4 */
	{ "hw.nperflevels: 2\n" LEVEL(0, 4, 4)
		  LEVEL(1, 6, 6) "hw.perflevel0.name: Performance\nhw.perflevel1.name: Efficiency",
	  10, 4, 6 },
	/* M5 Max, whose second level is not of efficiency cores */
	{ "hw.nperflevels: 2\n" LEVEL(0, 6, 6)
		  LEVEL(1, 12, 6) "hw.perflevel0.name: Super\nhw.perflevel1.name: Performance",
	  18, 18, 0 },
	/* Made up: an Intel Mac from before the levels */
	{ "hw.physicalcpu: 4\nhw.logicalcpu: 8", 8, 4, 0 },
};

static char *recorded(const char *name, const void *values)
{
	return tb_field_text(values, name);
}

START_TEST(budget_is_the_performance_cores)
{
	struct tb_topology topology = { 0 };
	struct tb_limits limits = tb_limits_none();
	ck_assert(
		tb_sysctl_topology(recorded, macs[_i].values, &topology, &(struct tb_error){ 0 }));
	struct tb_budget budget = tb_budget_of(&topology, &limits, &(struct tb_strings){ 0 });
	ck_assert_uint_eq(budget.threads, macs[_i].performance);
	ck_assert_uint_eq(budget.max_threads, macs[_i].cpus);
	ck_assert_uint_eq(tb_topology_cores_of_kind(&topology, TB_EFFICIENCY), macs[_i].efficiency);
	tb_budget_free(&budget);
	tb_topology_free(&topology);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_TABLE(tests, budget_is_the_performance_cores, macs);
}
