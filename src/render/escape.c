#include "render/escape.h"

#include "util/unicode.h"

void tb_add_markup_text(struct tb_text *out, const char *text)
{
	char *safe = tb_printable(text ? text : "");
	for (const char *at = safe; *at; at++) {
		if (strchr("&<>\"'", *at))
			tb_text_add(out, "&#%d;", *at);
		else
			tb_text_bytes(out, at, 1);
	}
	free(safe);
}

void tb_add_markdown_text(struct tb_text *out, const char *text)
{
	char *safe = tb_printable(text ? text : "");
	for (const char *at = safe; *at; at++) {
		/* An entity also keeps GitHub from making a link or a mention. */
		if (strchr("<>&@", *at) || tb_after(at, "://") ||
		    (*at == '.' && at - safe >= 3 && tb_after(at - 3, "www")))
			tb_text_add(out, "&#%d;", *at);
		else
			tb_text_add(out, "%s%c",
				    strchr("\\`*_[]|#~!$", *at) ||
						    (at == safe && strchr("-+=", *at) && at[1])
					    ? "\\"
					    : "",
				    *at);
	}
	free(safe);
}

void tb_add_csv_text(struct tb_text *out, const char *text)
{
	char *safe = tb_printable(text ? text : "");
	const char *first = safe + strspn(safe, " ");
	bool quoted = strpbrk(safe, "\",;");
	tb_text_add(out, "%s%s", quoted ? "\"" : "", *first && strchr("=+-@", *first) ? "'" : "");
	for (const char *at = safe; *at; at++)
		tb_text_bytes(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
	tb_text_add(out, "%s", quoted ? "\"" : "");
	free(safe);
}
