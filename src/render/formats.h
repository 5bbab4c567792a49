/* A format turns a report into text, for people or for another tool. formats.def lists them. */
#pragma once

#include "os/terminal.h"
#include "report/report.h"

/* Returns a new string. Only the text format needs `terminal`. */
typedef char *tb_render_fn(const struct tb_report *report, const struct tb_terminal *terminal);

struct tb_format {
	const char *name;
	const char *extensions; /* that choose it for a file, with commas between; or NULL */
	tb_render_fn *render;
};

/* Ends in a row with no name. */
extern const struct tb_format tb_formats[];

#define FORMAT(name, function, extensions) tb_render_fn tb_render_##function;
#include "render/formats.def"
#undef FORMAT

/* Whether `render` would write a list with no entry, for a reader that rejects one. */
bool tb_renders_rejected_list(tb_render_fn *render, const struct tb_report *report);
/* Whether it writes a watch's stacks, and nothing else. */
bool tb_renders_stacks(tb_render_fn *render);

const struct tb_format *tb_format_named(const char *name);
/* By its extension, else JSON. */
const struct tb_format *tb_format_for_file(const char *path);
void tb_format_names(struct tb_strings *names);
