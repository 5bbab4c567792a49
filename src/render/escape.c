#include "render/escape.h"

#include "util/unicode.h"
#include <stdarg.h>
#include <stddef.h>

void tb_add_markup(struct tb_text *out, const char *markup, ...)
{
	va_list texts;
	va_start(texts, markup);
	for (const char *gap; (gap = strstr(markup, "{}")); markup = gap + strlen("{}")) {
		char *safe = tb_printable(tb_text_or(va_arg(texts, const char *), ""));
		tb_text_bytes(out, markup, (size_t)(gap - markup));
		for (const char *at = safe; *at; at++) {
			if (strchr("&<>\"'", *at))
				tb_text_add(out, "&#%d;", *at);
			else
				tb_text_bytes(out, at, 1);
		}
		free(safe);
	}
	va_end(texts);
	tb_text_bytes(out, markup, strlen(markup));
}

/* An entity also keeps GitHub from making a link or a mention. */
static bool needs_entity(const char *text, const char *at)
{
	static const char host[] = "www.";
	const ptrdiff_t before_dot = sizeof(host) - 2;
	if (strchr("<>&@", *at) || tb_after(at, "://"))
		return true;
	return at - text >= before_dot && tb_after(at - before_dot, host);
}

static bool needs_backslash(const char *text, const char *at)
{
	bool starts_block = at == text && strchr("-+=", *at) && at[1];
	return starts_block || strchr("\\`*_[]|#~!$", *at);
}

void tb_add_markdown_text(struct tb_text *out, const char *text)
{
	char *safe = tb_printable(tb_text_or(text, ""));
	for (const char *at = safe; *at; at++) {
		if (needs_entity(safe, at))
			tb_text_add(out, "&#%d;", *at);
		else if (needs_backslash(safe, at))
			tb_text_add(out, "\\%c", *at);
		else
			tb_text_bytes(out, at, 1);
	}
	free(safe);
}

void tb_add_csv_text(struct tb_text *out, const char *text)
{
	char *safe = tb_printable(tb_text_or(text, ""));
	char first = safe[strspn(safe, " ")];
	const char *quote = strpbrk(safe, "\",;") ? "\"" : "";
	tb_text_add(out, "%s", quote);
	if (first && strchr("=+-@", first))
		tb_text_add(out, "'");
	for (const char *at = safe; *at; at++) {
		if (*at == '"')
			tb_text_add(out, "\"");
		tb_text_bytes(out, at, 1);
	}
	tb_text_add(out, "%s", quote);
	free(safe);
}
