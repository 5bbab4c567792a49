#include "backend/workspace.h"
#include "unit.h"

static struct tb_workspace workspace;
static struct tb_error err;

static char *take(size_t bytes)
{
	char *memory = tb_workspace_allocate(&workspace, bytes, &err);
	ck_assert_ptr_nonnull(memory);
	ck_assert_uint_eq((uintptr_t)memory % TB_WORKSPACE_ALIGNMENT, 0);
	return memset(memory, 1, bytes);
}

START_TEST(what_does_not_fit_spills_until_the_cycle_ends)
{
	ck_assert(tb_workspace_open(
		&workspace, &(struct tb_workspace_options){ .capacity = 1024, .in_file = _i },
		&err));
	char *first = take(1);
	take(1000);
	ck_assert_ptr_eq(take(768), first + 256);
	ck_assert_uint_eq(workspace.held[TB_SPILLED], 1000);
	ck_assert_uint_eq(workspace.spills, 1);
	ck_assert_uint_eq(workspace.capacity_needed, 2048);
	tb_workspace_end_cycle(&workspace);
	ck_assert_uint_eq(workspace.held[TB_SPILLED] + workspace.held[TB_IN_ARENA], 0);
	ck_assert_ptr_eq(take(1024), first);
	tb_workspace_close(&workspace);
}
END_TEST

START_TEST(pinned_memory_goes_when_more_than_two_cycles_old)
{
	static const size_t pinned_after[] = { 1000, 3000, 5000, 7000 };
	ck_assert(tb_workspace_open(
		&workspace, &(struct tb_workspace_options){ .capacity = 256, .cyclic = true },
		&err));
	for (size_t cycle = 0; cycle < TB_COUNT(pinned_after); cycle++) {
		take(1000 * (cycle + 1));
		tb_workspace_end_cycle(&workspace);
		ck_assert_uint_eq(workspace.held[TB_PINNED], pinned_after[cycle]);
	}
	ck_assert_uint_eq(workspace.most_held[TB_SPILLED], 0);
	tb_workspace_close(&workspace);
	ck_assert_uint_eq(workspace.held[TB_PINNED], 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, what_does_not_fit_spills_until_the_cycle_ends, 0, 2);
	tcase_add_test(tests, pinned_memory_goes_when_more_than_two_cycles_old);
}
