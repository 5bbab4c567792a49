/* The time between each pair of CPUs, as a heat map. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/escape.h"
#include "util/number.h"

/* The square within the figure, and the room for its labels. */
enum { SIDE = 512, MARGIN = 32, MOST_LABELS = 16, SHADES = 8 };

struct scale {
	double least, most;
};

/* On a log scale, since two threads of a core are many times closer than two sockets. */
static int shade_at(const struct tb_row *row, struct scale scale, size_t x, size_t y)
{
	if (x == y)
		return -1;
	double share = log(tb_matrix_at(row, x, y) / scale.least) / log(scale.most / scale.least);
	return (int)fmin(fmax(share * SHADES, 0), SHADES - 1);
}

static double opacity_of(int shade)
{
	return (shade + 1.0) / SHADES;
}

/* One path for a shade, and one stroke for a run of cells, keep a large machine's page small. */
static void add_shade(struct tb_text *out, const struct tb_row *row, struct scale scale, int shade)
{
	size_t cpus = tb_matrix_size(row);
	tb_text_add(out, "<path class=\"cells\" opacity=\"%.2f\" d=\"", opacity_of(shade));
	for (size_t y = 0; y < cpus; y++) {
		size_t run = 0;
		for (size_t x = 0; x <= cpus; x++) {
			if (x < cpus && shade_at(row, scale, x, y) == shade) {
				run++;
			} else if (run) {
				tb_text_add(out, "M%zu %zu.5h%zu", x - run, y, run);
				run = 0;
			}
		}
	}
	tb_text_add(out, "\"/>");
}

static void add_labels(struct tb_text *out, const struct tb_row *row)
{
	size_t cpus = tb_matrix_size(row);
	for (size_t i = 0; i < cpus; i += (cpus + MOST_LABELS - 1) / MOST_LABELS) {
		double at = MARGIN + SIDE * ((double)i + 0.5) / (double)cpus;
		double cpu = row->pair_cpus.items[i];
		tb_text_add(out, "<text x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">%g</text>", at,
			    MARGIN - 6, cpu);
		tb_text_add(out, "<text x=\"%d\" y=\"%.0f\" text-anchor=\"end\">%g</text>",
			    MARGIN - 4, at + 4, cpu);
	}
}

static void add_key(struct tb_text *out, const struct tb_row *row, struct scale scale)
{
	tb_text_add(out,
		    "<p><small>CPUs in the order of their cores. Each shade starts at:</small> ");
	for (int shade = 0; shade < (scale.most > scale.least ? SHADES : 1); shade++) {
		double from = scale.least * pow(scale.most / scale.least, (double)shade / SHADES);
		tb_text_add(out, "<span class=\"shade\" style=\"opacity:%.2f\"></span><small>",
			    opacity_of(shade));
		tb_add_markup(out, "{}</small> ", tb_show_quantity(from, row->unit).text);
	}
}

static void add_matrix(struct tb_text *out, const struct tb_row *row)
{
	const struct tb_numbers *times = &row->pair_medians;
	struct scale scale = { tb_quantile(times->items, times->count, 0),
			       tb_quantile(times->items, times->count, 1) };
	tb_text_add(out, "<h2>Core to core</h2>");
	add_key(out, row, scale);
	tb_text_add(out,
		    "<svg class=\"matrix\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"time "
		    "between "
		    "each pair of CPUs\"><g transform=\"translate(%d %d) scale(%g)\">",
		    MARGIN + SIDE, MARGIN + SIDE, MARGIN, MARGIN,
		    SIDE / (double)tb_matrix_size(row));
	for (int shade = 0; shade < SHADES; shade++)
		add_shade(out, row, scale, shade);
	tb_text_add(out, "</g>");
	add_labels(out, row);
	tb_text_add(out, "</svg>\n");
}

void tb_chart_matrices(struct tb_text *out, const struct tb_report *report)
{
	TB_EACH(row, &report->results)
		if (tb_matrix_size(row))
			add_matrix(out, row);
}
