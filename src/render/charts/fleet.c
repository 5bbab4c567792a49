/* For each row, a histogram of a fleet's nodes, with the names of those that stand out. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/comparisons.h"
#include "render/escape.h"
#include "report/gain.h"
#include "report/id.h"
#include "util/index.h"
#include "util/number.h"

/* The plot within a figure of 240 by 84. */
enum { BINS = 40, BIN_WIDTH = 6, WIDTH = BINS * BIN_WIDTH, BOTTOM = 64, HEIGHT = 60 };
/* One node among a thousand must still show. */
enum { LEAST_HEIGHT = 5, MOST_NAMED = 6 };

struct spread {
	struct tb_comparison_list nodes; /* the costliest first */
	size_t slow;
};

TB_NAMED_VECTOR(spreads, struct spread);

static int costliest_first(const void *a, const void *b)
{
	const struct tb_comparison *x = *(const struct tb_comparison *const *)a;
	const struct tb_comparison *y = *(const struct tb_comparison *const *)b;
	int order = tb_compare_doubles(y->ratio, x->ratio);
	return order ? order : TB_ORDER(x, y);
}

static int gravest_first(const void *a, const void *b)
{
	const struct spread *x = a, *y = b;
	if (x->slow && y->slow)
		return costliest_first(x->nodes.items, y->nodes.items);
	return x->slow || y->slow
		       ? (y->slow > 0) - (x->slow > 0)
		       : tb_compare_naturally(x->nodes.items[0]->id, y->nodes.items[0]->id);
}

static struct spreads spreads_of(const struct tb_report *report)
{
	struct spreads spreads = { 0 };
	struct tb_index ids = { 0 };
	TB_EACH(node, &report->comparisons) {
		if (!node->id || !(node->ratio > 0) || !isfinite(node->ratio))
			continue;
		size_t number = tb_index_add(&ids, node->id);
		struct spread *spread =
			number < spreads.count ? &spreads.items[number] : TB_PUSH(&spreads);
		*TB_PUSH(&spread->nodes) = node;
		spread->slow += node->verdict == TB_SLOWER;
	}
	TB_EACH(spread, &spreads)
		TB_SORT(&spread->nodes, costliest_first);
	TB_SORT(&spreads, gravest_first);
	tb_index_free(&ids);
	return spreads;
}

static double share_of(struct tb_interval range, double ratio)
{
	return log(ratio / range.low) / log(range.high / range.low);
}

static void add_bins(struct tb_text *out, const struct spread *spread, struct tb_interval range)
{
	double counts[BINS] = { 0 }, most = 0;
	bool is_slow[BINS] = { 0 };
	TB_EACH(node, &spread->nodes) {
		size_t bin =
			(size_t)fmin(fmax(BINS * share_of(range, (*node)->ratio), 0), BINS - 1);
		most = fmax(most, ++counts[bin]);
		is_slow[bin] |= (*node)->verdict == TB_SLOWER;
	}
	for (size_t bin = 0; bin < BINS; bin++) {
		double height = fmax(HEIGHT * counts[bin] / most, LEAST_HEIGHT);
		if (counts[bin] > 0)
			tb_text_add(out,
				    "<rect class=\"dot%s\" x=\"%zu\" y=\"%.0f\" width=\"%d\" "
				    "height=\"%.0f\"/>",
				    is_slow[bin] ? " slower" : "", bin * BIN_WIDTH, BOTTOM - height,
				    BIN_WIDTH - 1, height);
	}
}

static void add_names(struct tb_text *out, const struct spread *spread, enum tb_verdict verdict,
		      const char *lead)
{
	size_t count = 0;
	TB_EACH(node, &spread->nodes) {
		if ((*node)->verdict != verdict || count++ >= MOST_NAMED)
			continue;
		tb_add_markup(out, "{}{} ({}×)", count == 1 ? lead : ", ", (*node)->node,
			      tb_show_number((*node)->ratio).text);
	}
	if (count > MOST_NAMED)
		tb_text_add(out, ", and %zu more", count - MOST_NAMED);
	if (count)
		tb_text_add(out, ". ");
}

static void add_figure(struct tb_text *out, const struct spread *spread, double margin)
{
	const struct tb_comparison *worst = spread->nodes.items[0];
	const struct tb_comparison *best = spread->nodes.items[spread->nodes.count - 1];
	struct tb_interval range = { fmin(best->ratio, 1 / (1 + margin)),
				     fmax(worst->ratio, 1 + margin) };
	char *id = tb_id_as_typed(worst->id);
	tb_add_markup(out, "<figure class=\"spread\"><figcaption>{} <b>{}</b></figcaption>", id,
		      tb_show_quantity(worst->base, worst->unit).text);
	free(id);
	tb_text_add(out, "<svg viewBox=\"0 0 %d 84\" role=\"img\" aria-label=\"nodes by cost\">",
		    WIDTH);
	add_bins(out, spread, range);
	tb_text_add(
		out,
		"<path class=\"axis\" d=\"M0 %dH%d\"/><path class=\"ideal\" d=\"M%.1f 0V%d\"/>"
		"<text y=\"78\">%s×</text><text x=\"%d\" y=\"78\" text-anchor=\"end\">%s×</text>"
		"</svg><small>",
		BOTTOM, WIDTH, WIDTH * share_of(range, 1), BOTTOM, tb_show_number(range.low).text,
		WIDTH, tb_show_number(range.high).text);
	add_names(out, spread, TB_SLOWER, "Slower: ");
	add_names(out, spread, TB_FASTER, "Faster: ");
	tb_text_add(out, "</small></figure>\n");
}

void tb_chart_fleet(struct tb_text *out, const struct tb_report *report)
{
	if (!TB_PRESENT(report->fleet))
		return;
	struct spreads spreads = spreads_of(report);
	tb_text_add(out, "<h2>How the nodes are spread</h2><p><small>Nodes by their cost over the "
			 "fleet's, on a log scale. The dashed line is the fleet's own figure, and "
			 "further right is slower.</small></p><div class=\"grid\">\n");
	TB_EACH(spread, &spreads) {
		if (spread - spreads.items < TB_MOST_FIGURES)
			add_figure(out, spread, fmax(report->judging.margin, TB_USUAL_MARGIN));
		free(spread->nodes.items);
	}
	tb_text_add(out, "</div>\n");
	free(spreads.items);
}
