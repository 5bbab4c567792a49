/* Lists, numbers, ids and text. */
#include <math.h>

#include "os/cpuset.h"
#include "os/file.h"
#include "report/id.h"
#include "unit.h"
#include "util/json.h"
#include "util/list.h"
#include "util/number.h"
#include "util/shell.h"
#include "util/unicode.h"

static const struct {
	const char *list, *numbers, *fix;
} lists[] = {
	{ "4", "4", "" },
	{ " 1 , 2,4 ", "1 2 4", "" },
	{ "1-4", "1 2 3 4", "" },
	{ "1 - 3", "1 2 3", "" },
	{ "1-64:x4", "1 4 16 64", "" },
	{ "3-20:x2", "3 6 12", "" },
	{ "1Ki-4Ki:x2,1Gi", "1024 2048 4096 1073741824", "" },
	{ "18446744073709551615", "18446744073709551615", "" },
	{ "8-1", NULL, "write it as 1-8" },
	{ "0-8:x2", NULL, "start it at 1" },
	{ "1,,2", NULL, "put one comma" },
	{ "1-8:x1", NULL, "write it like" },
	{ "1.5", NULL, "write it like" },
	{ "-1", NULL, "write it like" },
	{ "18446744073709551616", NULL, "write it like" },
	{ "99999999999Gi", NULL, "write it like" },
	{ "1-999999999999", NULL, "name fewer" },
};

START_TEST(list_expands_or_names_the_fix)
{
	struct tb_error err = { 0 };
	struct tb_strings values = { 0 }, numbers = { 0 };
	bool valid = tb_list_split(lists[_i].list, &values, &err);
	for (size_t i = 0; valid && i < values.count; i++)
		valid = tb_list_expand(values.items[i], &numbers, &err);
	ASSERT_TAKEN(valid ? tb_strings_join(&numbers, " ") : NULL, lists[_i].numbers);
	ck_assert_msg(tb_after(err.fix, lists[_i].fix), "the fix was: %s", err.fix);
	tb_strings_free(&values);
	tb_strings_free(&numbers);
}
END_TEST

START_TEST(escaped_comma_stays_in_its_value)
{
	struct tb_strings values = { 0 };
	ck_assert(tb_list_split("4\\,2,a\\b", &values, &(struct tb_error){ 0 }));
	ASSERT_TAKEN(tb_strings_join(&values, "|"), "4,2|a\\b");
	tb_strings_free(&values);
}
END_TEST

START_TEST(quantities_scale_and_keep_three_digits)
{
	ck_assert_str_eq(tb_show_quantity(21, "ns").text, "21.0 ns");
	ck_assert_str_eq(tb_show_quantity(999.7, "ns").text, "1.00 µs");
	ck_assert_str_eq(tb_show_quantity(0.0123, "s").text, "12.3 ms");
	ck_assert_str_eq(tb_show_quantity(1234.5, "GFLOP/s").text, "1234 GFLOP/s");
	ck_assert_str_eq(tb_show_quantity(NAN, "ns").text, "-");
	ck_assert_str_eq(tb_show_bytes(1310720).text, "1.25 MiB");
}
END_TEST

START_TEST(json_keeps_every_bit_and_valid_text)
{
	cJSON *json = cJSON_CreateObject();
	tb_json_set_number(json, "sum", 0.1 + 0.2);
	tb_json_set_number(json, "big", 9007199254740991.0);
	tb_json_set_number(json, "nan", NAN);
	tb_json_set_text(json, "text", "a\xff\"\n");
	ASSERT_TAKEN(tb_json_print(json),
		     "{\n  \"sum\": 0.30000000000000004,\n  \"big\": 9007199254740991,\n  \"nan\": "
		     "null,\n  \"text\": \"a\xEF\xBF\xBD\\\"\\n\"\n}\n");
	cJSON_Delete(json);
}
END_TEST

START_TEST(id_sorts_its_axes_and_encodes_their_values)
{
	struct tb_dict axes = { 0 };
	tb_dict_set_number(&axes, "threads", 2);
	tb_dict_set_text(&axes, "blas", "/a/5%");
	ASSERT_TAKEN(tb_id_make("gemm", &axes), "gemm/blas=%2Fa%2F5%25/threads=2");
	ASSERT_TAKEN(tb_id_without("a/subthreads=1/threads=2/z=3", "threads"),
		     "a/subthreads=1/z=3");
	tb_dict_free(&axes);
}
END_TEST

START_TEST(outside_text_cannot_steer_a_terminal_or_a_shell)
{
	ASSERT_TAKEN(tb_printable("a\033[2Jb\nc\xC2\x9B\xED\xA0\x80"),
		     "a?[2Jb c?\xEF\xBF\xBD\xEF\xBF\xBD\xEF\xBF\xBD");
	ASSERT_TAKEN(tb_shell_quote("it's $(x)"), "'it'\\''s $(x)'");
	ASSERT_TAKEN(tb_shell_quote(""), "''");
}
END_TEST

START_TEST(direction_marks_and_line_separators_are_not_printed)
{
	/* U+202E, U+202C, U+2066, U+2069, U+2028, U+2029 and U+FFFF; then Hebrew, which stays. */
	ASSERT_TAKEN(tb_printable("\xE2\x80\xAE\xE2\x80\xAC\xE2\x81\xA6\xE2\x81\xA9"
				  "\xE2\x80\xA8\xE2\x80\xA9\xEF\xBF\xBF \xD7\x90"),
		     "??????? \xD7\x90");
}
END_TEST

static const struct {
	const char *text;
	size_t width;
	size_t columns;
	const char *fitting;
} widths[] = {
	{ "", 0, 5, "" },
	{ "abc", 3, 0, "" },
	{ "abc", 3, 3, "abc" },
	{ "µs 日本", 7, 1, "µ" },
	{ "µs 日本", 7, 6, "µs 日" },
	{ "e\xCC\x81x", 2, 1, "e\xCC\x81" }, /* an accent stays with its letter */
	{ "🚀a", 3, 2, "🚀" },
};

START_TEST(width_counts_columns_and_cuts_between_characters)
{
	const char *text = widths[_i].text;
	ck_assert_uint_eq(tb_display_width(text), widths[_i].width);
	ASSERT_TAKEN(tb_strndup(text, tb_fitting_bytes(text, widths[_i].columns)),
		     widths[_i].fitting);
}
END_TEST

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
	const char *bytes;
	size_t length;
	const char *text;
} encodings[] = {
	{ BYTES(""), "" },
	{ BYTES("{µ"), "{µ" },
	{ BYTES("\xEF\xBB\xBF{"), "{" },
	{ BYTES("\xFF\xFE"), "" },
	{ BYTES("\xFF\xFE{\0\xB5\0"), "{µ" },
	{ BYTES("\xFE\xFF\0{\0\xB5"), "{µ" },
	{ BYTES("{\0\xE5\x65"), NULL }, /* no mark */
	{ BYTES("\xFE\xFF\0{\xD8\x3D\xDE\x80"), "{🚀" },
	{ BYTES("\xFF\xFE\xE5\x65\x2C\x67"), "日本" },
	{ BYTES("\xFF\xFE{\0}\0\n"), "{}" },
	{ BYTES("\xFF\xFE{\0\0\0"), NULL },
	{ BYTES("\xFF\xFE{\0\x80\xDE}\0"), NULL }, /* half of a surrogate pair */
	{ BYTES("ab\0c"), NULL },
};

START_TEST(file_decodes_to_utf8_or_is_not_text)
{
	ASSERT_TAKEN(tb_decode_text(encodings[_i].bytes, encodings[_i].length), encodings[_i].text);
}
END_TEST

START_TEST(field_matches_a_whole_key)
{
	const char *text = "model name\t: Fast\nmodel\t\t: 85\nnr_periods 12\nMax processes   7  9";
	ASSERT_TAKEN(tb_field_text(text, "model"), "85");
	ASSERT_TAKEN(tb_field_text(text, "model name"), "Fast");
	ck_assert_double_eq(tb_field_number(text, "nr_periods"), 12);
	ck_assert_double_eq(tb_field_number(text, "Max processes"), 7);
	ck_assert_double_nan(tb_field_number(text, "nr"));
}
END_TEST

static const struct {
	const char *list;
	unsigned count;
} cpu_lists[] = { { "0-3,8\n", 5 },	  { "0-2047", 2048 }, { "3-", 0 }, { "4-2", 0 },
		  { "0-99999999999", 0 }, { "", 0 },	      { "1,x", 0 } };

START_TEST(cpu_list_is_finite_or_refused)
{
	hwloc_bitmap_t cpus = tb_cpuset_parse(cpu_lists[_i].list);
	ck_assert_uint_eq(tb_cpuset_count(cpus), cpu_lists[_i].count);
	hwloc_bitmap_free(cpus);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_TABLE(tests, list_expands_or_names_the_fix, lists);
	tcase_add_test(tests, escaped_comma_stays_in_its_value);
	tcase_add_test(tests, quantities_scale_and_keep_three_digits);
	tcase_add_test(tests, json_keeps_every_bit_and_valid_text);
	tcase_add_test(tests, id_sorts_its_axes_and_encodes_their_values);
	tcase_add_test(tests, outside_text_cannot_steer_a_terminal_or_a_shell);
	tcase_add_test(tests, direction_marks_and_line_separators_are_not_printed);
	ADD_TABLE(tests, width_counts_columns_and_cuts_between_characters, widths);
	ADD_TABLE(tests, file_decodes_to_utf8_or_is_not_text, encodings);
	tcase_add_test(tests, field_matches_a_whole_key);
	ADD_TABLE(tests, cpu_list_is_finite_or_refused, cpu_lists);
}
