#include "run/stored_rows.h"

#include "report/import/importers.h"
#include "run/case.h"

#define ON_GPU                     \
	{                          \
		TB_BACKEND "=cuda" \
	}

enum { CHANGES = 2 };

struct change {
	const char *when, *unless;
};

/*
 * Up to release 0.2, each case had a version of its own: 1, and one more for each change that its
 * axes meet. The work of a row with that version is what `version` stands for.
 */
static const struct migration {
	const char *benchmark;
	unsigned version;
	struct change changes[CHANGES];
} migrations[] = {
	{ "launch", 3, { { "iter=auto", "pool=inline" }, { "pool=steal,tbb" } } },
	{ "wake", 2, { { "pool=openmp,libomp", "threads=1" } } },
	{ "forkjoin", 2, { { "pool=steal", "threads=1" } } },
	{ "workspace", 3, { ON_GPU, { .unless = "threads=1" } } },
	{ "gemm", 2, { ON_GPU } },
	{ "triad", 2, { ON_GPU } },
	{ "streams", 2, { ON_GPU } },
	{ "command", 2 },
};

/* Since then, a benchmark's version has risen from `version`, and only these cases have changed. */
static const struct revision {
	const char *benchmark;
	unsigned version;
	struct change changes[CHANGES];
} revisions[] = {
	{ "launch", 3, { { "pool=inline" }, { "pool=libomp shape=chain", "submitters=1" } } },
	{ "workspace", 3, { { TB_BACKEND "=cpu" } } },
	{ "streams", 2, { { TB_BACKEND "=cpu", "streams=1" } } },
	{ "chase", 1, { { .unless = "bytes=auto,16384" } } },
	{ "callers", 1, { { .unless = "callers=1" } } },
};

static unsigned changes_met(const struct change *changes, const struct tb_dict *axes)
{
	unsigned met = 0;
	for (const struct change *each = changes; each < changes + CHANGES; each++)
		met += (each->when || each->unless) && tb_axes_meet(axes, each->when) &&
		       !(each->unless && tb_axes_meet(axes, each->unless));
	return met;
}

/* Those releases mostly took the workers' average, where the worst counts now. */
static bool is_cost_of_several_workers(const struct tb_row *row)
{
	return row->better == TB_LOWER && tb_dict_find(&row->axes, TB_METRIC) &&
	       tb_dict_number(&row->axes, TB_WORKERS) > 1;
}

static double version_of_work(const struct tb_bench *bench, const struct tb_row *row)
{
	struct tb_dict axes = tb_with_neutral_values(bench, &row->axes);
	double version = row->workload_version;
	for (const struct migration *each = migrations; each < migrations + TB_COUNT(migrations);
	     each++)
		if (tb_equal(each->benchmark, bench->name) && !is_cost_of_several_workers(row) &&
		    row->workload_version == 1 + changes_met(each->changes, &axes))
			version = each->version;
	for (const struct revision *each = revisions; each < revisions + TB_COUNT(revisions);
	     each++)
		if (tb_equal(each->benchmark, bench->name) && version == each->version &&
		    !changes_met(each->changes, &axes))
			version++;
	tb_dict_free(&axes);
	return version;
}

void tb_restore_traits(struct tb_report *report)
{
	TB_EACH(row, &report->results) {
		const struct tb_bench *bench = tb_bench_named(row->benchmark);
		if (!bench || tb_row_is_imported(row))
			continue;
		row->traits = tb_traits_of(bench, &row->axes);
		row->traits.copies = tb_copies_of(&row->axes, report->run.server);
		row->latest_version = version_of_work(bench, row);
		/* A figure of the card means the same work on every machine. */
		if (row->latest_version != bench->workload_version)
			row->traits.card = TB_NOT_ON_CARD;
	}
}
