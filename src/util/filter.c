#include "util/filter.h"

#include <ctype.h>

#include "util/percent.h"

/* What \d, \s or \w stands for, as it is written between POSIX brackets. */
static const char *class_members(char letter)
{
	if (strchr("dD", letter))
		return "0-9";
	if (strchr("sS", letter))
		return "[:space:]";
	return "[:alnum:]_";
}

static char *to_posix(const char *pattern)
{
	struct tb_text posix = { 0 };
	bool in_brackets = false;
	const char *at = pattern;
	while (*at) {
		bool escape = at[0] == '\\' && at[1];
		/* POSIX cannot negate one part of a bracket expression. */
		const char *classes = in_brackets ? "dsw" : "dswDSW";
		if (escape && strchr(classes, at[1])) {
			const char *opening = isupper(at[1]) ? "[^" : "[";
			tb_text_add(&posix, "%s%s%s", in_brackets ? "" : opening,
				    class_members(at[1]), in_brackets ? "" : "]");
			at += 2;
		} else if (escape && !in_brackets) {
			tb_text_bytes(&posix, at, 2);
			at += 2;
		} else {
			if (*at == '[')
				in_brackets = true;
			else if (*at == ']')
				in_brackets = false;
			tb_text_bytes(&posix, at, 1);
			at++;
		}
	}
	return tb_text_take(&posix);
}

regex_t *tb_regex_compile(const char *pattern, struct tb_error *err)
{
	regex_t *regex = tb_alloc(1, sizeof(*regex));
	char *posix = to_posix(pattern);
	int code = regcomp(regex, posix, REG_EXTENDED | REG_NEWLINE);
	free(posix);
	if (code == 0)
		return regex;
	char problem[128];
	regerror(code, regex, problem, sizeof(problem));
	tb_error_cause(err, "\"%.200s\" is not a regular expression: %s", pattern, problem);
	tb_error_fix(err, "use the syntax of grep -E; to match ( [ * + or ? itself, put a "
			  "backslash before it");
	free(regex);
	return NULL;
}

void tb_regex_free(regex_t *regex)
{
	if (regex)
		regfree(regex);
	free(regex);
}

bool tb_filter_add(struct tb_filter *filter, const char *pattern, bool wanted, struct tb_error *err)
{
	regex_t *regex = tb_regex_compile(pattern, err);
	if (!regex)
		return false;
	struct tb_patterns *patterns = wanted ? &filter->wanted : &filter->unwanted;
	*TB_PUSH(patterns) = (struct tb_pattern){ .text = tb_strdup(pattern), .regex = regex };
	return true;
}

/* Tries every pattern, so that each one learns whether it matches. */
static bool match_any(const struct tb_patterns *patterns, const char *id, const char *typed)
{
	bool matched = false;
	TB_EACH(pattern, patterns) {
		if (regexec(pattern->regex, id, 0, NULL, 0) == 0 ||
		    regexec(pattern->regex, typed, 0, NULL, 0) == 0) {
			pattern->has_matched = true;
			matched = true;
		}
	}
	return matched;
}

bool tb_filter_passes(const struct tb_filter *filter, const char *id)
{
	char *typed = tb_percent_decode(id);
	bool is_wanted = filter->wanted.count == 0 || match_any(&filter->wanted, id, typed);
	bool is_unwanted = match_any(&filter->unwanted, id, typed);
	free(typed);
	return is_wanted && !is_unwanted;
}

void tb_add_unmatched(struct tb_strings *list, const char *option,
		      const struct tb_patterns *patterns)
{
	TB_EACH(pattern, patterns)
		if (!pattern->has_matched)
			tb_strings_take(list, tb_format("%s \"%.200s\"", option, pattern->text));
}

struct tb_strings tb_filter_unmatched(const struct tb_filter *filter)
{
	struct tb_strings list = { 0 };
	tb_add_unmatched(&list, "--filter", &filter->wanted);
	tb_add_unmatched(&list, "--exclude", &filter->unwanted);
	return list;
}

static void free_patterns(struct tb_patterns *patterns)
{
	TB_EACH(pattern, patterns) {
		free(pattern->text);
		tb_regex_free(pattern->regex);
	}
	free(patterns->items);
}

void tb_filter_free(struct tb_filter *filter)
{
	free_patterns(&filter->wanted);
	free_patterns(&filter->unwanted);
}
