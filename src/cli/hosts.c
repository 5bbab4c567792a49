#include "cli/hosts.h"

#include <ctype.h>
#include <inttypes.h>

#include "util/index.h"
#include "util/number.h"

#define BLANKS " \t"
/* Spreadsheets and shells leave quotes around names. */
#define SEPARATORS BLANKS ",;\"'"

enum {
	LONGEST_NAME = 253,	 /* the limit of DNS */
	MOST_IN_RANGES = 250000, /* the largest clusters have about 160,000 nodes */
};

struct host_list {
	struct tb_index names;
	size_t from_ranges; /* repeats count too, so that the work is bounded */
};

/* One part of a bracket, such as "01-03" or "7". */
struct range {
	uint64_t first, last;
	int digits; /* as in Slurm, each number is padded to the length of the first */
};

static bool is_number(const char *word)
{
	return *word && word[strspn(word, "0123456789")] == '\0';
}

static bool is_host_name(const char *name)
{
	for (const unsigned char *at = (const unsigned char *)name; *at; at++)
		if (isascii(*at) && !isalnum(*at) && !strchr(".-_", *at))
			return false;
	return *name != '\0' && !strchr(".-", *name);
}

static bool fail_as_name(struct tb_error *err)
{
	tb_error_cause(err, "it is not a host's name");
	return tb_fail_fix(err, "write names as hostname prints them, as in n0,n1 or n[0-3], and "
				"start a comment with #");
}

static bool fail_as_range(const char *cause, struct tb_error *err)
{
	tb_error_cause(err, "%s", cause);
	return tb_fail_fix(err, "write ranges like n[0-3] or n[01-03,07]");
}

/* Cuts `text` apart, in place. */
static bool parse_range(char *text, struct range *range, struct tb_error *err)
{
	const char *first = tb_trim(strsep(&text, "-"));
	const char *last = text ? tb_trim(text) : first;
	if (!tb_parse_whole(first, &range->first) || !tb_parse_whole(last, &range->last))
		return fail_as_range("its brackets hold something other than numbers and ranges",
				     err);
	if (range->first > range->last) {
		tb_error_cause(err, "the range %.20s-%.20s runs backwards", first, last);
		return tb_fail_fix(err, "write it as %.20s-%.20s", last, first);
	}
	range->digits = (int)strlen(first);
	return true;
}

static bool count_range(struct host_list *list, const struct range *range, struct tb_error *err)
{
	if (range->last - range->first < MOST_IN_RANGES - list->from_ranges) {
		list->from_ranges += range->last - range->first + 1;
		return true;
	}
	tb_error_cause(err, "the ranges stand for more than %d hosts", MOST_IN_RANGES);
	return tb_fail_fix(err, "check the ends of each range");
}

static bool expand(struct host_list *list, const char *start, const char *pattern,
		   struct tb_error *err);

static bool expand_range(struct host_list *list, const char *start, const struct range *range,
			 const char *rest, struct tb_error *err)
{
	bool expanded = count_range(list, range, err);
	for (uint64_t i = 0; expanded && i <= range->last - range->first; i++) {
		char *longer = tb_format("%s%0*" PRIu64, start, range->digits, range->first + i);
		expanded = expand(list, longer, rest, err);
		free(longer);
	}
	return expanded;
}

/* `inside` is what follows the opening bracket. */
static bool expand_bracket(struct host_list *list, const char *start, const char *inside,
			   struct tb_error *err)
{
	const char *end = strchr(inside, ']');
	if (!end)
		return fail_as_range("its [ is never closed", err);
	char *parts = tb_strndup(inside, (size_t)(end - inside));
	bool expanded = true;
	for (char *rest = parts; expanded && rest;) {
		struct range range = { 0 };
		expanded = parse_range(strsep(&rest, ","), &range, err) &&
			   expand_range(list, start, &range, end + 1, err);
	}
	free(parts);
	return expanded;
}

/* Adds each name that is `start` and then a match of `pattern`. MPICH's ":4" ends a name. */
static bool expand(struct host_list *list, const char *start, const char *pattern,
		   struct tb_error *err)
{
	size_t plain = strcspn(pattern, "[:");
	if (strlen(start) + plain > LONGEST_NAME)
		return fail_as_name(err);
	char *name = tb_format("%s%.*s", start, (int)plain, pattern);
	bool added = true;
	if (pattern[plain] == '[')
		added = expand_bracket(list, name, pattern + plain + 1, err);
	else if (is_host_name(name))
		tb_index_add(&list->names, name);
	else
		added = fail_as_name(err);
	free(name);
	return added;
}

static bool add_hosts(struct host_list *list, const char *word, struct tb_error *err)
{
	/* Cutting an IPv6 address at its first colon would give another host. */
	if (strstr(word, "::"))
		return fail_as_name(err);
	const char *user_end = strchr(word, '@');
	return expand(list, "", user_end ? user_end + 1 : word, err);
}

/* A word runs to the next separator, but brackets and a setting such as "slots = 8" stay whole. */
static const char *end_of_word(const char *at)
{
	for (;;) {
		at += strcspn(at, SEPARATORS "[=");
		const char *next = at + strspn(at, BLANKS);
		if (*at == '[')
			at += strcspn(at, "]");
		else if (*next == '=')
			at = next + 1 + strspn(next + 1, BLANKS);
		else
			return at;
	}
}

enum word_kind { NO_WORD, HOST, NUMERIC_HOST, COUNT, SETTING, QUEUE };

static enum word_kind kind_of(const char *word, enum word_kind previous, bool follows_comma)
{
	if (previous != NO_WORD && strchr(word, '='))
		return SETTING;
	/* A setting's value can be a list of CPUs, as in MPICH's "binding=user:0,2-3". */
	if (previous == SETTING && follows_comma && word[strspn(word, "0123456789-+")] == '\0')
		return SETTING;
	/* LSF and Grid Engine write "n0 4". */
	if (previous == HOST && !follows_comma && is_number(word))
		return COUNT;
	/* Grid Engine goes on with "all.q@n0" and the bound cores, to the end of the line. */
	if (previous == COUNT && !follows_comma && strchr(word, '@'))
		return QUEUE;
	return is_number(word) ? NUMERIC_HOST : HOST;
}

static bool parse_line(struct host_list *list, const char *line, struct tb_error *err)
{
	enum word_kind kind = NO_WORD;
	bool parsed = true;
	while (parsed && kind != QUEUE) {
		const char *start = line + strspn(line, SEPARATORS);
		if (*start == '\0')
			break;
		bool follows_comma = memchr(line, ',', (size_t)(start - line)) != NULL;
		line = end_of_word(start);
		char *word = tb_strndup(start, (size_t)(line - start));
		kind = kind_of(word, kind, follows_comma);
		bool names_hosts = kind == HOST || kind == NUMERIC_HOST;
		if (names_hosts && !add_hosts(list, word, err))
			parsed = tb_fail_in(err, "\"%.100s\"", word);
		free(word);
	}
	return parsed;
}

/* Open MPI also takes "//" for the start of a comment. */
static void cut_comment(char *line)
{
	line[strcspn(line, "#")] = '\0';
	char *slashes = strstr(line, "//");
	if (slashes)
		*slashes = '\0';
}

static bool parse_lines(struct host_list *list, const char *text, struct tb_error *err)
{
	for (size_t number = 1; *text; number++) {
		size_t length = strcspn(text, "\r\n");
		char *line = tb_strndup(text, length);
		cut_comment(line);
		bool parsed = parse_line(list, line, err);
		free(line);
		if (!parsed)
			return tb_fail_in(err, "line %zu", number);
		text += length;
		if (*text == '\r')
			text++;
		if (*text == '\n')
			text++;
	}
	return true;
}

bool tb_parse_hosts(const char *text, struct tb_strings *hosts, struct tb_error *err)
{
	struct host_list list = { 0 };
	bool parsed = parse_lines(&list, text, err);
	for (size_t i = 0; parsed && i < list.names.keys.count; i++)
		tb_strings_add(hosts, list.names.keys.items[i]);
	tb_index_free(&list.names);
	return parsed;
}
