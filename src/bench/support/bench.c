#include "bench/support/bench.h"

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

struct tb_traits tb_traits_of(const struct tb_bench *bench, const struct tb_dict *axes)
{
	struct tb_traits traits = bench->traits;
	for (const struct tb_axis *axis = bench->axes; axis->name; axis++) {
		const struct tb_entry *value = tb_dict_find(axes, axis->name);
		if (value && axis->describe)
			axis->describe(axis, value, &traits);
	}
	return traits;
}
