#include "util/list.h"

#include <inttypes.h>

#include "util/number.h"

static bool too_long(struct tb_error *err)
{
	tb_error_cause(err, "the list has more than %d values", TB_MAX_LIST_VALUES);
	return tb_fail_fix(err, "name fewer, or step by a factor, as in 1-64:x2");
}

bool tb_list_split(const char *list, struct tb_strings *values, struct tb_error *err)
{
	struct tb_text value = { 0 };
	for (const char *at = list;; at++) {
		if (*at && *at != ',') {
			at += at[0] == '\\' && at[1] == ',';
			tb_text_bytes(&value, at, 1);
			continue;
		}
		tb_strings_take(values, tb_trim(tb_text_take(&value)));
		if (values->items[values->count - 1][0] == '\0') {
			tb_error_cause(err, "the list \"%.200s\" has an empty value", list);
			return tb_fail_fix(err, "put one comma between values, as in 1,2,4");
		}
		if (values->count > TB_MAX_LIST_VALUES)
			return too_long(err);
		if (!*at)
			return true;
	}
}

struct range {
	uint64_t first, last;
	uint64_t factor; /* 0 steps by one */
};

static bool parse_range(char *text, struct range *range)
{
	char *step = strchr(text, ':');
	if (step)
		*step++ = '\0';
	char *last = strchr(text, '-');
	if (last)
		*last++ = '\0';
	if (step && !(last && tb_parse_whole(tb_after(tb_trim(step), "x"), &range->factor) &&
		      range->factor > 1))
		return false;
	return tb_parse_size(tb_trim(text), &range->first) &&
	       tb_parse_size(last ? tb_trim(last) : text, &range->last);
}

static bool read_range(const char *value, struct range *range, struct tb_error *err)
{
	char *copy = tb_strdup(value);
	bool parsed = parse_range(copy, range);
	free(copy);
	if (!parsed) {
		tb_error_cause(err, "\"%.200s\" is not a whole number or a range", value);
		return tb_fail_fix(
			err, "write it like 4, 64Ki, 1-8 or 1-64:x2, with commas between values");
	}
	if (range->first > range->last) {
		tb_error_cause(err, "the range %.200s runs backwards", value);
		return tb_fail_fix(err, "write it as %" PRIu64 "-%" PRIu64, range->last,
				   range->first);
	}
	if (range->factor && range->first == 0) {
		tb_error_cause(err, "the range %.200s multiplies zero", value);
		return tb_fail_fix(err, "start it at 1");
	}
	return true;
}

bool tb_list_expand(const char *value, struct tb_strings *numbers, struct tb_error *err)
{
	struct range range = { 0 };
	if (!read_range(value, &range, err))
		return false;
	for (uint64_t n = range.first; n <= range.last;) {
		if (numbers->count >= TB_MAX_LIST_VALUES)
			return too_long(err);
		tb_strings_take(numbers, tb_format("%" PRIu64, n));
		if (range.factor ? __builtin_mul_overflow(n, range.factor, &n) : ++n == 0)
			break;
	}
	return true;
}
