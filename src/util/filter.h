/*
 * A filter chooses cases by their ids, for --filter and --exclude. Its patterns are extended
 * regular expressions, as in grep -E.
 */
#pragma once

#include <regex.h>

#include "util/text.h"

struct tb_pattern {
	char *text;
	regex_t *regex;
	bool has_matched;
};

TB_NAMED_VECTOR(tb_patterns, struct tb_pattern);

/* All zeros lets everything through. */
struct tb_filter {
	struct tb_patterns wanted, unwanted;
};

/*
 * Also understands \d, \s, \w and their capitals, which people bring from other languages.
 * Free the result with tb_regex_free().
 */
regex_t *tb_regex_compile(const char *pattern, struct tb_error *err);
void tb_regex_free(regex_t *regex);

bool tb_filter_add(struct tb_filter *filter, const char *pattern, bool wanted,
		   struct tb_error *err);
/*
 * True if any wanted pattern matches, or there is none, and no unwanted one does. A pattern may
 * match the id as it is stored or as it was typed. Each pattern that matches remembers that it did.
 */
bool tb_filter_passes(const struct tb_filter *filter, const char *id);
/* A new list of the patterns that have matched no id so far, each after the name of its option. */
struct tb_strings tb_filter_unmatched(const struct tb_filter *filter);
void tb_add_unmatched(struct tb_strings *list, const char *option,
		      const struct tb_patterns *patterns);
void tb_filter_free(struct tb_filter *filter);
