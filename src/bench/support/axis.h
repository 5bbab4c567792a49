/*
 * An axis is one thing that a benchmark's cases differ in, such as the size of a product. Its row
 * says which values it takes, and what they mean for the rest of tbench.
 */
#pragma once

#include <stdint.h>

#include "backend/axis_names.h"
#include "backend/traits.h"
#include "util/dict.h"

enum { TB_MAX_THREADS = 4096 };

/* What an axis' `each_word` stands for. */
enum tb_each {
	TB_EACH_GPU,
	TB_EACH_NODE,
	TB_EACH_POSSIBLE, /* of its other words: those for which the machine has a pair of CPUs */
};

/* In a list of numbers, this word stands for what the axis' `for_threads` gives. */
#define TB_FOR_THREADS "auto"

/* On an axis of GPUs, this word stands for the first of each model. */
#define TB_GPU_MODELS "models"

struct tb_axis;
typedef void tb_describe_fn(const struct tb_axis *axis, const struct tb_entry *value,
			    struct tb_traits *traits);

/* An axis takes whole numbers if `max` is set, and any of its `words`; or else a path. */
struct tb_axis {
	const char *name;
	const char *help;
	const char *defaults; /* a LIST; if NULL, `list_words` or `neutral` gives it */
	const char *neutral;  /* the value that ids leave out, or NULL */
	uint64_t min, max;
	const char *words; /* with commas between */
	/* Instead of `words`, for those that come from a table. */
	void (*list_words)(struct tb_strings *words, bool defaults_only);
	bool keeps_words; /* "auto" and "max" depend on another axis, so the plan resolves them */
	bool is_path;	  /* [LABEL=]PATH */
	bool is_fixed;	  /* it keeps its default, whatever the user lists */
	/* Optional: the value that gives enough work to the most threads that a run has. */
	unsigned (*for_threads)(unsigned most_threads);
	/* One of `words` that stands for as many values as the machine has. */
	const char *each_word;
	enum tb_each each;
	/*
	 * Conditions like "NAME=VALUE,VALUE", with spaces between: the axis exists only in cases
	 * whose earlier axes meet them all. Of two axes with one name, the first that applies is
	 * used.
	 */
	const char *only_when;
	/* Optional: sets the traits that a value gives a case. The neutral value must give none. */
	tb_describe_fn *describe;
};

/* For work that always takes the same number of threads. */
#define TB_FIXED_THREADS_AXIS(count)                                                               \
	{                                                                                          \
		.name = TB_THREADS, .help = "always the same", .defaults = #count, .min = (count), \
		.max = (count), .is_fixed = true                                                   \
	}
