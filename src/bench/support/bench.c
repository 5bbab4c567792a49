#include "bench/support/bench.h"

#include "util/number.h"

#define BENCHMARK(name) extern const struct tb_bench tb_bench_##name;
#include "bench/benchmarks.def"
#undef BENCHMARK

const struct tb_bench *const tb_benches[] = {
#define BENCHMARK(name) &tb_bench_##name,
#include "bench/benchmarks.def"
	NULL,
};

const struct tb_bench *tb_bench_named(const char *name)
{
	for (const struct tb_bench *const *bench = tb_benches; *bench; bench++)
		if (tb_equal((*bench)->name, name))
			return *bench;
	return NULL;
}

const struct tb_bench *tb_bench_with_role(enum tb_bench_role role)
{
	const struct tb_bench *const *bench = tb_benches;
	while (*bench && (*bench)->role != role)
		bench++;
	return *bench;
}

void tb_suite_names(struct tb_strings *names)
{
	for (const struct tb_bench *const *bench = tb_benches; *bench; bench++)
		if ((*bench)->role == TB_IN_SUITE)
			tb_strings_add(names, (*bench)->name);
}

bool tb_axes_meet(const struct tb_dict *axes, const char *conditions)
{
	bool met = true;
	TB_EACH_PART(wanted, conditions, " ") {
		char *value = tb_entry_show(tb_dict_find(axes, strsep(&wanted, "=")));
		met = met && value && tb_has_word(wanted, ",", value);
		free(value);
	}
	return met;
}

struct tb_dict tb_with_neutral_values(const struct tb_bench *bench, const struct tb_dict *axes)
{
	struct tb_dict all = tb_dict_copy(axes);
	for (const struct tb_axis *axis = bench->axes; axis->name; axis++)
		if (axis->neutral && !tb_dict_find(&all, axis->name) &&
		    tb_axes_meet(&all, axis->only_when))
			tb_dict_set_parsed(&all, axis->name, axis->neutral);
	return all;
}

struct tb_traits tb_traits_of(const struct tb_bench *bench, const struct tb_dict *axes)
{
	struct tb_traits traits = bench->traits;
	traits.is_in_suite = bench->role == TB_IN_SUITE;
	struct tb_dict all = tb_with_neutral_values(bench, axes);
	for (const struct tb_axis *axis = bench->axes; axis->name; axis++) {
		const struct tb_entry *value = tb_dict_find(&all, axis->name);
		if (value && axis->describe)
			axis->describe(axis, value, &traits);
	}
	if (bench->describe)
		bench->describe(&all, &traits);
	tb_dict_free(&all);
	return traits;
}

/* The axes as people read them. The caller frees the dict. */
static struct tb_dict readable(const struct tb_dict *axes)
{
	struct tb_dict shown = tb_dict_copy(axes);
	TB_EACH(axis, axes)
		if (tb_axis_counts_bytes(axis->name) && axis->kind == TB_NUMBER_ENTRY)
			tb_dict_set_text(&shown, axis->name, tb_show_size(axis->number).text);
	return shown;
}

static bool goes_without_saying(const struct tb_bench *bench, const char *axis)
{
	char *placeholder = tb_format("{%s}", axis);
	bool is_in_title = strstr(bench->title, placeholder) != NULL;
	free(placeholder);
	return is_in_title || tb_equal(axis, TB_THREADS) || tb_equal(axis, TB_STREAMS);
}

char *tb_title_of(const struct tb_bench *bench, const struct tb_dict *axes)
{
	if (!bench->title)
		return NULL;
	struct tb_dict all = tb_with_neutral_values(bench, axes);
	struct tb_dict shown = readable(&all);
	struct tb_text others = { 0 };
	TB_EACH(axis, axes) {
		if (goes_without_saying(bench, axis->name))
			continue;
		char *value = tb_entry_show(tb_dict_find(&shown, axis->name));
		tb_text_separate(&others, ", ");
		tb_text_add(&others, "%s %s", axis->name, value);
		free(value);
	}
	char *title = tb_dict_substitute(&shown, bench->title);
	if (others.length)
		tb_replace(&title, tb_format("%s (%s)", title, others.data));
	free(others.data);
	tb_dict_free(&shown);
	tb_dict_free(&all);
	return title;
}
