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
enum tb_each { TB_EACH_GPU, TB_EACH_NODE };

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
	/* One of `words` that stands for a value for each GPU or NUMA node of the machine. */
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
