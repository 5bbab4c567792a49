#include "util/shell.h"

enum { DEEPEST_NESTING = 32 };

/* Where a reader of the line stands: in which quotes, for each $( ) that is open. */
struct quoting {
	char quotes[DEEPEST_NESTING];
	size_t depth;
};

/* Such a word means itself anywhere in a line. */
static bool is_plain(const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
	return *word && word[strspn(word, plain)] == '\0';
}

char *tb_shell_quote(const char *word)
{
	if (is_plain(word))
		return tb_strdup(word);
	struct tb_text quoted = { 0 };
	tb_text_add(&quoted, "'");
	for (; *word; word++) {
		if (*word == '\'')
			tb_text_add(&quoted, "'\\''");
		else
			tb_text_bytes(&quoted, word, 1);
	}
	tb_text_add(&quoted, "'");
	return tb_text_take(&quoted);
}

/* Notes what the start of `text` opens or closes, and returns how many bytes go together. */
static size_t step(struct quoting *quoting, const char *text)
{
	char *quote = &quoting->quotes[quoting->depth];
	if (*quote && *text == *quote) {
		*quote = '\0';
	} else if (*quote == '\'') {
		return 1;
	} else if ((*text == '\\' && text[1]) || tb_after(text, "${")) {
		return 2;
	} else if (!*quote && (*text == '\'' || *text == '"')) {
		*quote = *text;
	} else if (tb_after(text, "$(") && quoting->depth + 1 < DEEPEST_NESTING) {
		quoting->quotes[++quoting->depth] = '\0';
		return 2;
	} else if (!*quote && *text == ')' && quoting->depth > 0) {
		quoting->depth--;
	}
	return 1;
}

static void add_variable(struct tb_text *line, char quote, size_t number)
{
	if (quote == '"')
		tb_text_add(line, "${tbench_%zu}", number);
	else if (quote == '\'')
		tb_text_add(line, "'\"$tbench_%zu\"'", number);
	else
		tb_text_add(line, "\"$tbench_%zu\"", number);
}

/*
 * A value that is not plain goes into a variable at the start of the line. A shell never runs what
 * a variable holds, so the value stays text even where step() misreads the quotes.
 */
char *tb_shell_substitute(const struct tb_dict *values, const char *line)
{
	struct tb_text start = { 0 };
	struct tb_text rest = { 0 };
	struct quoting quoting = { 0 };
	size_t variables = 0;
	while (*line) {
		char *value = tb_placeholder_value(values, line);
		size_t length = value ? strcspn(line, "}") + 1 : step(&quoting, line);
		if (!value) {
			tb_text_bytes(&rest, line, length);
		} else if (is_plain(value)) {
			tb_text_add(&rest, "%s", value);
		} else {
			tb_replace(&value, tb_shell_quote(value));
			tb_text_add(&start, "tbench_%zu=%s; ", ++variables, value);
			add_variable(&rest, quoting.quotes[quoting.depth], variables);
		}
		free(value);
		line += length;
	}
	tb_text_add(&start, "%s", tb_text_or(rest.data, ""));
	free(rest.data);
	return tb_text_take(&start);
}
