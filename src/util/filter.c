#include "util/filter.h"

#include "util/text.h"

static void add_class(struct tb_text *posix, char letter, bool in_brackets)
{
	const char *members = strchr("dD", letter)   ? "0-9"
			      : strchr("sS", letter) ? "[:space:]"
						     : "[:alnum:]_";
	if (in_brackets)
		tb_text_add(posix, "%s", members);
	else
		tb_text_add(posix, "[%s%s]", strchr("DSW", letter) ? "^" : "", members);
}

static char *to_posix(const char *pattern)
{
	struct tb_text posix = { 0 };
	bool in_brackets = false;
	for (const char *at = pattern; *at; at++) {
		if (*at == '\\' && at[1] && strchr(in_brackets ? "dsw" : "dswDSW", at[1])) {
			add_class(&posix, *++at, in_brackets);
			continue;
		}
		bool escape = *at == '\\' && at[1] && !in_brackets;
		in_brackets = *at == '[' || (in_brackets && *at != ']');
		tb_text_bytes(&posix, at, escape ? 2 : 1);
		at += escape;
	}
	return tb_text_take(&posix);
}

regex_t *tb_regex_compile(const char *pattern, struct tb_error *err)
{
	regex_t *regex = tb_alloc(1, sizeof(*regex));
	char *posix = to_posix(pattern), problem[128];
	int code = regcomp(regex, posix, REG_EXTENDED | REG_NEWLINE);
	free(posix);
	if (code == 0)
		return regex;
	regerror(code, regex, problem, sizeof(problem));
	tb_error_cause(err, "\"%.200s\" is not a regular expression: %s", pattern, problem);
	tb_error_fix(err, "use the syntax of grep -E; a backslash makes ( [ * + ? plain");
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
	if (regex)
		*TB_PUSH(wanted ? &filter->wanted : &filter->unwanted) = regex;
	return regex != NULL;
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
