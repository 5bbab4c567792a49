/*
 * A filter chooses cases by their ids, for --filter and --exclude. Its patterns are extended
 * regular expressions, as in grep -E.
 */
#pragma once

#include <regex.h>

#include "util/alloc.h"

/* All zeros lets everything through. */
struct tb_filter {
	TB_VECTOR(regex_t *) wanted, unwanted;
};

/*
 * Also understands \d, \s, \w and their capitals, which people bring from other languages.
 * Free the result with tb_regex_free().
 */
regex_t *tb_regex_compile(const char *pattern, struct tb_error *err);
void tb_regex_free(regex_t *regex);

bool tb_filter_add(struct tb_filter *filter, const char *pattern, bool wanted,
		   struct tb_error *err);
/* True if any wanted pattern matches, or there is none, and no unwanted one does. */
bool tb_filter_passes(const struct tb_filter *filter, const char *id);
void tb_filter_free(struct tb_filter *filter);
