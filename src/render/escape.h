/* Users' text, kept as text in each language that we write. */
#pragma once

#include "util/text.h"

/* For HTML and XML, in text and in attributes. NULL adds nothing. */
void tb_add_markup_text(struct tb_text *out, const char *text);
void tb_add_markdown_text(struct tb_text *out, const char *text);
/* One field, which no spreadsheet takes for a formula. */
void tb_add_csv_text(struct tb_text *out, const char *text);
