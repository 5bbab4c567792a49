#include "judge/pairs.h"

#include <math.h>

#include "report/id.h"
#include "util/index.h"

struct side {
	const struct tb_row **items;
	size_t count;
};

static char *work_of(const struct tb_row *row, const char *axis)
{
	return axis ? tb_row_work(row, axis) : tb_strdup(row->id);
}

/* Two rows do the same work if their ids differ in `axis` at most, which may be NULL. */
static void pair_sides(struct tb_pairs *pairs, const struct side *bases, const struct side *others,
		       const char *axis, const struct tb_pair *like)
{
	struct tb_index works = { 0 };
	size_t first = pairs->count;
	TB_EACH(base, bases) {
		char *work = work_of(*base, axis);
		if (tb_index_find(&works, work) == TB_NOT_FOUND) {
			tb_index_add(&works, work);
			struct tb_pair *pair = TB_PUSH(pairs);
			*pair = *like;
			pair->base = *base;
		}
		free(work);
	}
	TB_EACH(other, others) {
		char *work = work_of(*other, axis);
		size_t number = tb_index_find(&works, work);
		free(work);
		struct tb_pair *match = NULL;
		if (number < pairs->count - first)
			match = &pairs->items[first + number];
		if (match && !match->other) {
			match->other = *other;
			continue;
		}
		/* It has no base, or shares one with an earlier row. */
		struct tb_pair further = match ? *match : *like;
		further.other = *other;
		*TB_PUSH(pairs) = further;
	}
	tb_index_free(&works);
}

static struct side side_of(const struct tb_rows *rows)
{
	struct side side = { 0 };
	TB_EACH(row, rows)
		*TB_PUSH(&side) = row;
	return side;
}

void tb_pair_rows(struct tb_pairs *pairs, const struct tb_rows *base, const struct tb_rows *other,
		  const struct tb_pair *like)
{
	struct side bases = side_of(base);
	struct side others = side_of(other);
	pair_sides(pairs, &bases, &others, NULL, like);
	free(bases.items);
	free(others.items);
}

static int by_position(const struct tb_row *a, const struct tb_row *b)
{
	return (a > b) - (a < b);
}

/* In the order of one report's rows, with the bases that found no partner last. */
static int in_report_order(const void *a, const void *b)
{
	const struct tb_pair *x = a;
	const struct tb_pair *y = b;
	if (x->other && y->other)
		return by_position(x->other, y->other);
	if (x->other)
		return -1;
	return y->other ? 1 : by_position(x->base, y->base);
}

struct tb_pairs tb_pair_along(const struct tb_report *report, const char *axis)
{
	struct side bases = { 0 };
	struct side others = { 0 };
	char *first_value = NULL;
	TB_EACH(row, &report->results) {
		char *value = tb_row_value(row, axis);
		if (!value)
			continue;
		if (!first_value)
			first_value = tb_strdup(value);
		struct side *side = tb_equal(value, first_value) ? &bases : &others;
		*TB_PUSH(side) = row;
		free(value);
	}
	/* Other tools measure one side after the other, so their samples share no rounds. */
	struct tb_pair like = { .design = report->is_imported ? TB_SEPARATE_RUNS : TB_SAME_ROUNDS,
				.report = NAN };
	struct tb_pairs pairs = { 0 };
	pair_sides(&pairs, &bases, &others, axis, &like);
	if (pairs.items)
		qsort(pairs.items, pairs.count, sizeof(*pairs.items), in_report_order);
	free(first_value);
	free(bases.items);
	free(others.items);
	return pairs;
}

void tb_pairs_free(struct tb_pairs *pairs)
{
	TB_EACH(pair, pairs)
		free(pair->reason);
	free(pairs->items);
	*pairs = (struct tb_pairs){ 0 };
}
