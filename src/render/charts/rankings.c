/* For each kind of work, a bar for each machine: its speed as a share of the best. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/comparisons.h"
#include "render/escape.h"
#include "util/number.h"

static double percent_at(double ratio)
{
	return 100 * fmin(fmax(1 / ratio, 0), 1);
}

static size_t style_of(const struct tb_side_list *sides, const char *name)
{
	size_t place = 0;
	while (place < sides->count && !tb_equal(tb_short_name(sides->items[place]), name))
		place++;
	return place % TB_SIDE_STYLES;
}

static void add_bar(struct tb_text *out, const struct tb_score *score, size_t style, bool is_priced)
{
	tb_text_add(out, "<div class=\"score side%zu\">", style);
	tb_add_markup(out, "<span>{}</span><small>{}</small>", score->name,
		      is_priced ? tb_show_share(1 / score->ratio).text
				: tb_show_quantity(score->value, score->unit).text);
	tb_text_add(out,
		    "<svg aria-hidden=\"true\"><rect class=\"dot\" width=\"%.1f%%\" "
		    "height=\"100%%\"/>",
		    percent_at(score->ratio));
	if (score->interval.low > 0)
		tb_text_add(out,
			    "<line class=\"whisker\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"50%%\" "
			    "y2=\"50%%\"/>",
			    percent_at(score->interval.high), percent_at(score->interval.low));
	tb_text_add(out, "</svg></div>");
}

static void add_rankings(struct tb_text *out, const struct tb_work_rankings *rankings,
			 const struct tb_side_list *sides, bool is_priced)
{
	if (rankings->count == 0)
		return;
	tb_add_markup(out,
		      "<h2>{}</h2><p><small>A longer bar is better. Each line is the 95% interval "
		      "against the first.</small></p><div class=\"grid\">\n",
		      is_priced ? "Work for the money" : "Speed");
	TB_EACH(ranking, rankings) {
		if (ranking->own && ranking - rankings->items >= TB_MOST_FIGURES)
			continue;
		tb_add_markup(
			out,
			"<figure "
			"class=\"ranking\"><figcaption><b>{}</b><br><small>{}</small></figcaption>",
			ranking->title, ranking->workload);
		TB_EACH(score, &ranking->scores)
			add_bar(out, score, style_of(sides, score->name), is_priced);
		tb_text_add(out, "</figure>\n");
	}
	tb_text_add(out, "</div>\n");
}

void tb_chart_rankings(struct tb_text *out, const struct tb_report *report)
{
	struct tb_side_list sides = tb_sides_by_name(report);
	add_rankings(out, &report->hardware, &sides, false);
	add_rankings(out, &report->for_the_money, &sides, true);
	free(sides.items);
}
