#include "bench/support/common_axes.h"

#define BUDGET_WORDS TB_AUTO_THREADS "," TB_MAX_BUDGET_THREADS

enum { MOST_WORKERS = 256 };

const struct tb_axis tb_threads_axis = {
	.name = TB_THREADS,
	.help = "a count, auto or max",
	.min = 1,
	.max = TB_MAX_THREADS,
	.words = BUDGET_WORDS,
};

const struct tb_axis tb_placement_axis = {
	.name = TB_PLACEMENT,
	.help = "which CPUs",
	.neutral = "os",
	.words = "os,performance,efficiency,compact,spread",
};

const struct tb_axis tb_workers_axis = { .name = TB_WORKERS, .min = 1, .max = MOST_WORKERS };

struct tb_axis tb_program_threads_axis(bool as_argument, bool with_workers)
{
	struct tb_axis axis = tb_threads_axis;
	if (!as_argument)
		axis.words = BUDGET_WORDS "," TB_INHERITED_THREADS;
	if (with_workers) {
		axis.defaults = as_argument ? "1," TB_AUTO_THREADS
					    : "1," TB_AUTO_THREADS "," TB_INHERITED_THREADS;
		axis.keeps_words = true;
	}
	return axis;
}

bool tb_placement_of(const struct tb_dict *axes, enum tb_placement *placement)
{
	static const struct {
		const char *word;
		enum tb_placement placement;
	} placements[] = {
		{ "performance", TB_PLACE_PERFORMANCE },
		{ "efficiency", TB_PLACE_EFFICIENCY },
		{ "compact", TB_PLACE_COMPACT },
		{ "spread", TB_PLACE_SPREAD },
	};
	for (size_t i = 0; i < TB_COUNT(placements); i++) {
		if (tb_equal(placements[i].word, tb_dict_text(axes, TB_PLACEMENT))) {
			*placement = placements[i].placement;
			return true;
		}
	}
	return false;
}
