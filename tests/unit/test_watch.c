#include "probe/limits/limits.h"
#include "probe/runtimes/loaded.h"
#include "process/proc_stat.h"
#include "unit.h"

START_TEST(name_may_hold_brackets_spaces_and_newlines)
{
	struct tb_proc_stat stat;
	ck_assert(
		tb_parse_proc_stat("7 (a) R 9 (\n\xff) S 1 7 7 0 -1 4 10 0 0 0 14 15 0 0 20 0 3 0 "
				   "22 100 24 18446744073709551615 0 0 0 0 0 0 0 0 0 0 0 0 17 39 0",
				   &stat));
	ck_assert_str_eq(stat.name, "a) R 9 (\n\xff");
	ck_assert(stat.state == 'S' && stat.parent == 1 && stat.threads == 3 && stat.cpu == 39);
	ck_assert(stat.user_ticks == 14 && stat.system_ticks == 15 && stat.rss_pages == 24);
	ck_assert(!tb_parse_proc_stat("7 (cut", &stat));
}
END_TEST

START_TEST(throttling_before_the_watch_does_not_count)
{
	const struct tb_throttling before = { 1000, 900, 0 }, after = { 1100, 905, 0 };
	ck_assert_double_eq(tb_throttled_share(&before, &after), 0.05);
	ck_assert_double_nan(tb_throttled_share(&before, &before));
}
END_TEST

START_TEST(runtimes_are_found_by_their_code)
{
	struct tb_dict found = { 0 };
	tb_add_mapped_runtimes(
		0,
		"10-20 r--p 0 0:0 1 /a b/libgomp-a34b3233.so.1\n20-30 r-xp 0 0:0 1 /a "
		"b/libgomp-a34b3233.so.1\n"
		"30-40 r-xp 0 0:0 2 /o/libiomp5.so\n40-50 r-xp 0 0:0 3 "
		"/o/libmkl_rt.so.2\n50-60 r-xp 0 0:0 4 /o/libomptarget.so",
		&found);
	ck_assert_uint_eq(found.count, 3);
	ck_assert_str_eq(found.items[0].name, "/a b/libgomp-a34b3233.so.1");
	ck_assert_str_eq(found.items[0].text, "libgomp");
	ck_assert_str_eq(found.items[2].text, "mkl");
	tb_dict_free(&found);
}
END_TEST

static const struct {
	const char *path, *runtime;
} builds[] = {
	{ "/gone/openblas-pthread/libopenblasp-r0.3.21.so", "openblas" },
	{ "/gone/openblas-openmp/libopenblasp-r0.3.21.so", "openblas-openmp" },
	{ "/gone/libopenblaso-r0.3.21.so", "openblas-openmp" },
};

START_TEST(build_is_told_by_its_path_once_its_file_is_gone)
{
	struct tb_dict found = { 0 };
	char *maps = tb_format("10-20 r-xp 0 0:0 1 %s (deleted)", builds[_i].path);
	tb_add_mapped_runtimes(0, maps, &found);
	ck_assert_uint_eq(found.count, 1);
	ck_assert_str_eq(found.items[0].text, builds[_i].runtime);
	tb_dict_free(&found);
	free(maps);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, name_may_hold_brackets_spaces_and_newlines);
	tcase_add_test(tests, throttling_before_the_watch_does_not_count);
	tcase_add_test(tests, runtimes_are_found_by_their_code);
	tcase_add_loop_test(tests, build_is_told_by_its_path_once_its_file_is_gone, 0,
			    TB_COUNT(builds));
}
