/* plan SYSROOT BENCHMARK [NAME=LIST...]: prints each case of a saved machine, with its CPUs. */
#include <stdio.h>

#include "run/case_cpus.h"
#include "run/protocol.h"

static void print_case(const struct tb_machine *machine, const struct tb_case *item)
{
	struct tb_error err = { 0 };
	const char *absent;
	struct tb_request request = { 0 };
	printf("%s\t", item->id);
	if (tb_place_case(machine, item, &request, &absent, &err))
		for (size_t i = 0; i < request.cpu_order.count; i++)
			printf("%s%g", i ? ", " : "", request.cpu_order.items[i]);
	else
		printf("skipped");
	printf("\n");
	tb_record_free(&tb_request_type, &request);
}

int main(int argc, char **argv)
{
	struct tb_error err = { 0 };
	struct tb_machine machine;
	struct tb_plan plan = { 0 };
	if (argc < 3)
		return TB_EXIT_USAGE;
	struct tb_plan_request request = { .benchmarks = { (char *[]){ argv[2], NULL }, 1 } };
	for (int i = 3; i < argc; i++) {
		char *list = argv[i], *name = strsep(&list, "=");
		*TB_PUSH(&request.sweeps) = (struct tb_sweep){ name, list, name };
	}
	bool planned = tb_machine_read(&machine, &(struct tb_machine_source){ .sysroot = argv[1] },
				       &err) &&
		       tb_plan_make(&request, &(struct tb_filter){ 0 }, &machine, &plan, &err);
	TB_EACH(item, &plan)
		print_case(&machine, item);
	fputs(err.cause, stderr);
	tb_plan_free(&plan);
	tb_machine_free(&machine);
	free(request.sweeps.items);
	return !planned;
}
