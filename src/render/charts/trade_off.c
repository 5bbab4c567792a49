/* The objective against each other figure, with a dot for every setting that was tried. */
#include "render/charts/charts.h"
#include "render/escape.h"
#include "util/number.h"

#include <math.h>

/* The plot within a figure of 480 by 280. */
enum { LEFT = 84, WIDTH = 376, BOTTOM = 240, HEIGHT = 224, MOST_CHARTS = 4 };

static const double ROOM_ABOVE = 1.1;

struct point {
	const struct tb_candidate *candidate;
	const struct tb_row *x, *y;
};

/* Both axes start at 0. */
struct plot {
	TB_VECTOR(struct point) points;
	double most_x, most_y;
};

static double x_of(const struct plot *plot, double value)
{
	return LEFT + WIDTH * fmax(0, value) / (ROOM_ABOVE * plot->most_x);
}

static double y_of(const struct plot *plot, double value)
{
	return BOTTOM - HEIGHT * fmax(0, value) / (ROOM_ABOVE * plot->most_y);
}

static const char *name_of(const struct tb_row *row)
{
	return tb_text_or(tb_dict_text(&row->axes, TB_METRIC), "?");
}

static struct plot plot_of(const struct tb_report *report, size_t figure)
{
	struct plot plot = { 0 };
	TB_EACH(candidate, &report->tuning.candidates) {
		const struct tb_row *x = tb_candidate_row(candidate, figure, &report->results);
		const struct tb_row *y = tb_candidate_row(candidate, 0, &report->results);
		if (candidate->is_confirmation || !x || !y ||
		    !isfinite(tb_row_median(x) + tb_row_median(y)))
			continue;
		*TB_PUSH(&plot.points) = (struct point){ candidate, x, y };
		plot.most_x = fmax(plot.most_x, tb_row_median(x));
		plot.most_y = fmax(plot.most_y, tb_row_median(y));
		TB_EACH(limit, &report->tuning.limits)
			if (tb_equal(limit->metric, name_of(x)))
				plot.most_x = fmax(plot.most_x, limit->value);
	}
	return plot;
}

static void add_text(struct tb_text *out, double x, double y, const char *anchor, const char *text)
{
	tb_text_add(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
	tb_add_markup(out, "{}</text>", text);
}

static void add_axes(struct tb_text *out, const struct plot *plot)
{
	const struct point *first = plot->points.items;
	tb_text_add(out, "<path class=\"axis\" d=\"M%d %dV%dh%d\"/>", LEFT, BOTTOM - HEIGHT, BOTTOM,
		    WIDTH);
	for (int halves = 0; halves <= 2; halves++) {
		double x = plot->most_x * halves / 2;
		double y = plot->most_y * halves / 2;
		add_text(out, x_of(plot, x), BOTTOM + 15, "middle",
			 halves ? tb_show_quantity(x, first->x->unit).text : "0");
		if (halves)
			add_text(out, LEFT - 6, y_of(plot, y) + 4, "end",
				 tb_show_quantity(y, first->y->unit).text);
	}
	add_text(out, LEFT + WIDTH / 2.0, BOTTOM + 32, "middle", name_of(first->x));
}

static void add_limit(struct tb_text *out, const struct plot *plot,
		      const struct tb_bound_facts *limit)
{
	double x = x_of(plot, limit->value);
	tb_text_add(out, "<path class=\"ideal\" d=\"M%.1f %dv%d\"/>", x, BOTTOM - HEIGHT, HEIGHT);
	add_text(out, x, BOTTOM - HEIGHT - 4, "middle", tb_text_or(limit->text, ""));
}

static void add_point(struct tb_text *out, const struct plot *plot, const struct point *point)
{
	const struct tb_candidate *candidate = point->candidate;
	double x = x_of(plot, tb_row_median(point->x));
	double y = y_of(plot, tb_row_median(point->y));
	bool misses = tb_equal(candidate->limits, tb_limit_status_names[TB_MISSED]);
	bool is_named = candidate->is_chosen || candidate->is_today;
	tb_text_add(out,
		    "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%d\" opacity=\"%s\"><title>",
		    misses ? "slower" : "dot", x, y, is_named ? 6 : 4, is_named ? "1" : ".55");
	tb_add_markup(out, "{}</title></circle>", tb_text_or(candidate->settings, ""));
	if (is_named)
		add_text(out, x, y - 10, "middle", candidate->is_chosen ? "chosen" : "today");
}

static void add_plot(struct tb_text *out, const struct plot *plot, const struct tb_tuning *tuning)
{
	const struct point *first = plot->points.items;
	tb_add_markup(out,
		      "<h2>{} against {}</h2><figure style=\"max-width:36rem\"><figcaption>Each "
		      "dot is a setting; point at one to see which.</figcaption><svg viewBox=\"0 0 "
		      "480 280\" role=\"img\" aria-label=\"one figure against another\">",
		      name_of(first->y), name_of(first->x));
	add_axes(out, plot);
	TB_EACH(limit, &tuning->limits)
		if (tb_equal(limit->metric, name_of(first->x)))
			add_limit(out, plot, limit);
	TB_EACH(point, &plot->points)
		add_point(out, plot, point);
	tb_text_add(out, "</svg></figure>\n");
}

void tb_chart_trade_offs(struct tb_text *out, const struct tb_report *report)
{
	for (size_t figure = 1; figure <= MOST_CHARTS; figure++) {
		struct plot plot = plot_of(report, figure);
		if (plot.points.count > 1 && plot.most_x > 0 && plot.most_y > 0)
			add_plot(out, &plot, &report->tuning);
		free(plot.points.items);
	}
}
