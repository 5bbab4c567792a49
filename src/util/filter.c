#include "util/filter.h"

#include "util/text.h"

/* What \d, \s or \w stands for, as it is written between POSIX brackets. */
static const char *class_members(char letter)
{
	if (strchr("dD", letter))
		return "0-9";
	if (strchr("sS", letter))
		return "[:space:]";
	return "[:alnum:]_";
}

static void add_class(struct tb_text *posix, char letter, bool in_brackets)
{
	if (in_brackets)
		tb_text_add(posix, "%s", class_members(letter));
	else if (strchr("DSW", letter))
		tb_text_add(posix, "[^%s]", class_members(letter));
	else
		tb_text_add(posix, "[%s]", class_members(letter));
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
			add_class(&posix, at[1], in_brackets);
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
	if (wanted)
		*TB_PUSH(&filter->wanted) = regex;
	else
		*TB_PUSH(&filter->unwanted) = regex;
	return true;
}

bool tb_filter_passes(const struct tb_filter *filter, const char *id)
{
	TB_EACH(regex, &filter->unwanted)
		if (regexec(*regex, id, 0, NULL, 0) == 0)
			return false;
	TB_EACH(regex, &filter->wanted)
		if (regexec(*regex, id, 0, NULL, 0) == 0)
			return true;
	return filter->wanted.count == 0;
}

void tb_filter_free(struct tb_filter *filter)
{
	TB_EACH(regex, &filter->wanted)
		tb_regex_free(*regex);
	TB_EACH(regex, &filter->unwanted)
		tb_regex_free(*regex);
	free(filter->wanted.items);
	free(filter->unwanted.items);
}
