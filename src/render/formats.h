/* The table of output formats. */
#pragma once

#include "os/terminal.h"
#include "report/report.h"

typedef char *tb_render_fn(const struct tb_report *report, const struct tb_terminal *terminal);

struct tb_format {
	const char *name;
	const char *extensions; /* that choose it for a file, with commas between; or NULL */
	tb_render_fn *render;
};

/* Ends in a row with no name. */
extern const struct tb_format tb_formats[];

tb_render_fn tb_render_text, tb_render_json, tb_render_markdown, tb_render_csv, tb_render_html,
	tb_render_junit, tb_render_gbench, tb_render_bencher, tb_render_gha_smaller,
	tb_render_gha_bigger;

const struct tb_format *tb_format_named(const char *name);
/* By its extension, else JSON. */
const struct tb_format *tb_format_for_file(const char *path);
void tb_format_names(struct tb_strings *names);
