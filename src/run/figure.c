#include "run/figure.h"

#include <ctype.h>
#include <math.h>

#include "run/numeral.h"
#include "util/unicode.h"

/* What a pattern took from a line: its first group, or else all that it matched. */
struct match {
	const regex_t *pattern;
	char *line;
	char *start, *end;
	bool is_group;
};

static bool is_digit(char c)
{
	return isdigit((unsigned char)c);
}

static bool match_line(struct match *match)
{
	regmatch_t groups[2];
	if (regexec(match->pattern, match->line, TB_COUNT(groups), groups, 0) != 0)
		return false;
	match->is_group = groups[1].rm_so >= 0;
	match->start = match->line + groups[match->is_group].rm_so;
	match->end = match->line + groups[match->is_group].rm_eo;
	return true;
}

/* Whether the pattern asks for these very characters: with any other, it matches differently. */
static bool is_spelt(const struct match *match, char *text, size_t length)
{
	bool matters = true;
	for (char *at = text; matters && at < text + length; at++) {
		struct match other = *match;
		char kept = *at;
		if (is_digit(kept))
			*at = kept == '1' ? '2' : '1';
		else
			*at = '\a';
		matters = !match_line(&other) || other.start != match->start ||
			  other.end != match->end;
		*at = kept;
	}
	return matters;
}

static char *next_digit(const struct match *match, char *at)
{
	while (at < match->end && !is_digit(*at))
		at++;
	return at < match->end ? at : NULL;
}

/* Passes over what only names a figure: the 99 of "p99", or of a pattern that says "99%". */
static char *next_numeral(const struct match *match, char *at, bool even_in_word)
{
	for (at = next_digit(match, at); at; at = next_digit(match, at)) {
		bool is_in_word = at > match->start && isalpha((unsigned char)at[-1]);
		if ((even_in_word || !is_in_word) && !is_spelt(match, at, 1))
			return at;
		at += strspn(at, "0123456789.");
	}
	return NULL;
}

static char *first_numeral(const struct match *match)
{
	char *digit = next_numeral(match, match->start, false);
	if (!digit)
		digit = next_numeral(match, match->start, true);
	return digit ? digit : next_digit(match, match->start);
}

static char *numeral_end(const struct match *match, char *at)
{
	for (;;) {
		while (at < match->end && is_digit(*at))
			at++;
		size_t joint = tb_joint_at(at);
		if (joint == 0 || at + joint >= match->end)
			return at;
		at += joint;
	}
}

/* Whether `mark` stands before `at` as part of the number, and not as part of a word or a rule. */
static bool is_led_by(const struct match *match, const char *at, char mark)
{
	if (at == match->line || at[-1] != mark)
		return false;
	if (at - 1 == match->start || at - 1 == match->line)
		return true;
	return at[-2] != mark && !isalnum((unsigned char)at[-2]);
}

/* Whether the digits before `end` are those of a name, as in "p99". */
static bool ends_name(const char *line, const char *end)
{
	while (end > line && is_digit(end[-1]))
		end--;
	return end > line && isalpha((unsigned char)end[-1]) && !tb_joint_before(line, end);
}

static bool cuts_start(const struct match *match, char *start, char *digit)
{
	if (start < match->start && !is_spelt(match, match->start - 1, 1))
		return true;
	if (digit > match->line && is_digit(digit[-1]))
		return true;
	size_t length = tb_joint_before(match->line, digit);
	char *joint = digit - length;
	if (length == 0 || (!strchr(".,", *joint) && ends_name(match->line, joint)))
		return false;
	/* A pattern such as [0-9.]+ matches a point, but not as a separator. */
	return (match->is_group && digit > match->start) || !is_spelt(match, joint, length);
}

static bool cuts_end(const struct match *match, char *end)
{
	size_t length = tb_joint_at(end);
	return is_digit(*end) || (length > 0 && !is_spelt(match, end, length));
}

/* As in 12.3k, where the metric's unit and its pattern say nothing of a k. */
static bool has_multiplier(const struct match *match, char *end, const char *unit)
{
	return *end && strchr("kKMG", *end) && !isalpha((unsigned char)end[1]) &&
	       tolower((unsigned char)*unit) != tolower((unsigned char)*end) &&
	       !is_spelt(match, end, 1);
}

static bool refuse_cut(const struct match *match, struct tb_error *err)
{
	enum { AROUND = 16, MOST_SHOWN = 100 };
	const char *from = match->start - TB_MIN(match->start - match->line, AROUND);
	int length = (int)TB_MIN(match->end - match->start, MOST_SHOWN);
	tb_error_cause(err, "it matched \"%.*s\", which is only part of a number in \"%.*s\"",
		       length, match->start, length + 2 * AROUND, from);
	return tb_fail_fix(err, "let the ( ) take all of the number, as (\\S+) does; or, if these "
				"are two numbers, put their separator in the pattern");
}

static bool refuse_unclear(const struct match *match, struct tb_error *err)
{
	enum { MOST_SHOWN = 100 };
	size_t length = (size_t)(match->end - match->start) + strcspn(match->end, " \t");
	tb_error_cause(err, "it matched \"%.*s\", which is no plain number",
		       (int)TB_MIN(length, MOST_SHOWN), match->start);
	return tb_fail_fix(err,
			   "put ( ) around the number, and have it printed like 1234.5; a time "
			   "such as 1m3.5s needs ns, us, ms or s as the metric's unit");
}

static bool read_match(const struct match *match, const char *unit,
		       struct tb_figure_reading *figure, struct tb_error *err)
{
	char *digit = first_numeral(match);
	if (!digit)
		return refuse_unclear(match, err);
	char *end = numeral_end(match, digit);
	char *start = digit - is_led_by(match, digit, '.');
	start -= is_led_by(match, start, '-');
	if (cuts_start(match, start, digit) || cuts_end(match, end))
		return refuse_cut(match, err);
	figure->value = tb_numeral_value(TB_MAX(start, match->start), end, unit);
	if (!isfinite(figure->value) || has_multiplier(match, end, unit))
		return refuse_unclear(match, err);
	if (next_numeral(match, end, false))
		figure->doubt = tb_strndup(match->start, (size_t)(match->end - match->start));
	return true;
}

/* A pattern may also step over a line's colours itself, if its group keeps clear of them. */
static bool matches_with_colours(struct match *match)
{
	if (!strchr(match->line, '\033') || !match_line(match) || !match->is_group)
		return false;
	const char *before = match->start;
	while (before > match->line && strchr("0123456789;[", before[-1]))
		before--;
	return !(before > match->line && before[-1] == '\033') &&
	       !memchr(match->start, '\033', (size_t)(match->end - match->start));
}

static enum tb_search search_line(const regex_t *pattern, const char *unit, char *line,
				  struct tb_figure_reading *figure, struct tb_error *err)
{
	char *plain = tb_without_escapes(line);
	struct match match = { .pattern = pattern, .line = plain };
	bool matches = match_line(&match);
	if (!matches) {
		match.line = line;
		matches = matches_with_colours(&match);
	}
	enum tb_search result = TB_NO_MATCH;
	if (matches)
		result = read_match(&match, unit, figure, err) ? TB_FOUND : TB_REFUSED;
	free(plain);
	return result;
}

enum tb_search tb_find_figure(const regex_t *pattern, const char *unit, const char *output,
			      struct tb_figure_reading *figure, struct tb_error *err)
{
	enum tb_search result = TB_NO_MATCH;
	char *text = tb_format("\n%s", output);
	*figure = (struct tb_figure_reading){ .value = NAN };
	for (size_t at = strlen(text); at > 0 && result == TB_NO_MATCH; at--) {
		if (text[at - 1] != '\n' && text[at - 1] != '\r')
			continue;
		if (text[at])
			result = search_line(pattern, unit, text + at, figure, err);
		text[at - 1] = '\0';
	}
	free(text);
	return result;
}
