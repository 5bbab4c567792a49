/* Users' text, kept as text in each language that we write. */
#pragma once

#include "util/text.h"

/* HTML or XML. Each "{}" takes a text, for an element or an attribute. NULL is an empty one. */
void tb_add_markup(struct tb_text *out, const char *markup, ...);
void tb_add_markdown_text(struct tb_text *out, const char *text);
/* One field, which no spreadsheet takes for a formula. */
void tb_add_csv_text(struct tb_text *out, const char *text);
