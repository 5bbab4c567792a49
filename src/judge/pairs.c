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

/* A case that gave no figures has one row, with no metric, which stands for each that it lacks. */
static bool stands_for_figures(const struct tb_row *row)
{
	return row->status != TB_OK && !tb_dict_find(&row->axes, TB_METRIC);
}

/* The rows of one side by their work. Of those with the same work, the first counts. */
struct lookup {
	struct tb_index works;
	struct side rows;
};

static bool add_to(struct lookup *lookup, const struct tb_row *row, const char *axis)
{
	if (tb_index_take(&lookup->works, work_of(row, axis)) < lookup->rows.count)
		return false;
	*TB_PUSH(&lookup->rows) = row;
	return true;
}

/* The number of the row that does the same work, or that stands for it; else TB_NOT_FOUND. */
static size_t find_partner(const struct lookup *lookup, const struct tb_row *row, const char *axis)
{
	char *work = work_of(row, axis);
	size_t number = tb_index_find(&lookup->works, work);
	if (number == TB_NOT_FOUND) {
		tb_replace(&work, tb_id_without(work, TB_METRIC));
		number = tb_index_find(&lookup->works, work);
		if (number < lookup->rows.count && !stands_for_figures(lookup->rows.items[number]))
			number = TB_NOT_FOUND;
	}
	free(work);
	return number;
}

static void free_lookup(struct lookup *lookup)
{
	tb_index_free(&lookup->works);
	free(lookup->rows.items);
}

/* Pairs the figures of the base with the cases that gave none, and returns the other rows. */
static struct side pair_stand_ins(struct tb_pairs *pairs, const struct side *others,
				  const char *axis)
{
	struct lookup stand_ins = { 0 };
	struct tb_index paired = { 0 };
	struct side rest = { 0 };
	TB_EACH(other, others)
		if (stands_for_figures(*other))
			add_to(&stand_ins, *other, axis);
	TB_EACH(pair, pairs) {
		size_t number = find_partner(&stand_ins, pair->base, axis);
		if (number >= stand_ins.rows.count)
			continue;
		pair->other = stand_ins.rows.items[number];
		tb_index_add(&paired, pair->other->id);
	}
	TB_EACH(other, others)
		if (tb_index_find(&paired, (*other)->id) == TB_NOT_FOUND)
			*TB_PUSH(&rest) = *other;
	tb_index_free(&paired);
	free_lookup(&stand_ins);
	return rest;
}

/* Two rows do the same work if their ids differ in `axis` at most, which may be NULL. */
static void pair_sides(struct tb_pairs *pairs, const struct side *bases, const struct side *others,
		       const char *axis, const struct tb_pair *like)
{
	struct lookup lookup = { 0 };
	struct tb_pairs made = { 0 };
	TB_EACH(base, bases) {
		if (add_to(&lookup, *base, axis)) {
			*TB_PUSH(&made) = *like;
			made.items[made.count - 1].base = *base;
		}
	}
	struct side rest = pair_stand_ins(&made, others, axis);
	TB_EACH(other, &rest) {
		size_t number = find_partner(&lookup, *other, axis);
		struct tb_pair *match = number < made.count ? &made.items[number] : NULL;
		if (match && !match->other) {
			match->other = *other;
			continue;
		}
		/* It has no base, or shares one with an earlier row. */
		struct tb_pair further = match ? *match : *like;
		further.other = *other;
		*TB_PUSH(&made) = further;
	}
	TB_EACH(pair, &made)
		*TB_PUSH(pairs) = *pair;
	free(made.items);
	free(rest.items);
	free_lookup(&lookup);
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

/*
 * A new string, or NULL. The rows of each case are in the order of the axis' values, so the first
 * value is the one that follows no other. The first row need not have it: a filter can take that.
 */
static char *first_value(const struct tb_rows *rows, const char *axis)
{
	struct tb_index values = { 0 }, followers = { 0 }, works = { 0 };
	char *first = NULL;
	TB_EACH(row, rows) {
		char *value = tb_row_value(row, axis);
		size_t known = works.keys.count;
		if (value && tb_index_take(&works, work_of(row, axis)) < known)
			tb_index_add(&followers, value);
		if (value)
			tb_index_take(&values, value);
	}
	TB_EACH(value, &values.keys)
		if (!first && tb_index_find(&followers, *value) == TB_NOT_FOUND)
			first = *value;
	first = tb_strdup(first || values.keys.count == 0 ? first : values.keys.items[0]);
	tb_index_free(&works);
	tb_index_free(&followers);
	tb_index_free(&values);
	return first;
}

static char *value_and_base(const char *value, const struct tb_row *base)
{
	return tb_format("%s\n%s", value, base->id);
}

/* With three values or more, a base can have a partner and still lack one. */
static void add_lacking(struct tb_pairs *pairs, const char *axis, const struct tb_pair *like)
{
	struct tb_index values = { 0 }, found = { 0 }, ids = { 0 };
	struct side bases = { 0 };
	TB_EACH(pair, pairs) {
		char *value = pair->base && pair->other ? tb_row_value(pair->other, axis) : NULL;
		if (!value)
			continue;
		tb_index_take(&found, value_and_base(value, pair->base));
		if (pair->other->status == TB_OK)
			tb_index_add(&values, value);
		if (pair->other->status == TB_OK &&
		    tb_index_add(&ids, pair->base->id) == bases.count)
			*TB_PUSH(&bases) = pair->base;
		free(value);
	}
	TB_EACH(base, &bases) {
		TB_EACH(value, &values.keys) {
			char *key = value_and_base(*value, *base);
			bool is_lacking = tb_index_find(&found, key) == TB_NOT_FOUND;
			free(key);
			if (!is_lacking)
				continue;
			struct tb_pair *pair = TB_PUSH(pairs);
			*pair = *like;
			pair->base = *base;
			pair->reason = tb_format("it has no row with %s=%s", axis, *value);
			break;
		}
	}
	free(bases.items);
	tb_index_free(&ids);
	tb_index_free(&found);
	tb_index_free(&values);
}

struct tb_pairs tb_pair_along(const struct tb_report *report, const char *axis)
{
	struct side bases = { 0 };
	struct side others = { 0 };
	char *first = first_value(&report->results, axis);
	TB_EACH(row, &report->results) {
		char *value = tb_row_value(row, axis);
		struct side *side = tb_equal(value, first) ? &bases : &others;
		if (value)
			*TB_PUSH(side) = row;
		free(value);
	}
	/* Other tools measure one side after the other, so their samples share no rounds. */
	struct tb_pair like = { .design = report->is_imported ? TB_SEPARATE_RUNS : TB_SAME_ROUNDS,
				.report = NAN };
	struct tb_pairs pairs = { 0 };
	pair_sides(&pairs, &bases, &others, axis, &like);
	add_lacking(&pairs, axis, &like);
	TB_SORT(&pairs, in_report_order);
	free(first);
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
