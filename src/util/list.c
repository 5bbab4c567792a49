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
			if (at[0] == '\\' && at[1] == ',')
				at++;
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

/* Cuts "FIRST-LAST:xFACTOR" apart, in place. */
static bool parse_range(char *text, struct range *range)
{
	char *step = text;
	char *last = strsep(&step, ":");
	char *first = strsep(&last, "-");
	if (!tb_parse_size(tb_trim(first), &range->first))
		return false;
	if (!last) {
		range->last = range->first;
		return step == NULL;
	}
	if (!tb_parse_size(tb_trim(last), &range->last))
		return false;
	if (!step)
		return true;
	return tb_parse_whole(tb_after(tb_trim(step), "x"), &range->factor) && range->factor > 1;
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
		tb_error_cause(err, "the range %.200s starts at 0, which no factor can raise",
			       value);
		return tb_fail_fix(err, "start it at 1");
	}
	return true;
}

/* Moves on to the range's next number. False if there is none. */
static bool advance(const struct range *range, uint64_t *n)
{
	bool overflow;
	if (range->factor)
		overflow = __builtin_mul_overflow(*n, range->factor, n);
	else
		overflow = __builtin_add_overflow(*n, 1, n);
	return !overflow && *n <= range->last;
}

bool tb_list_expand(const char *value, struct tb_strings *numbers, struct tb_error *err)
{
	struct range range = { 0 };
	if (!read_range(value, &range, err))
		return false;
	uint64_t n = range.first;
	do {
		if (numbers->count >= TB_MAX_LIST_VALUES)
			return too_long(err);
		tb_strings_take(numbers, tb_format("%" PRIu64, n));
	} while (advance(&range, &n));
	return true;
}
