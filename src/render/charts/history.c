/* A small chart of each row over its reports, with a line at each step. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/escape.h"
#include "report/id.h"
#include "util/number.h"

/* The plot within a figure of 240 by 120. */
enum { LEFT = 8, WIDTH = 224, TOP = 16, BOTTOM = 102, MOST_DOTS = 60 };
/* The scale starts at zero, so that noise looks small, and reaches this far above the highest. */
static const double HEADROOM = 1.1;

static double x_of(const struct tb_row_history *history, double point)
{
	return LEFT + WIDTH * point / fmax((double)history->points.count - 1, 1);
}

static double y_of(double value, double top)
{
	return BOTTOM - (BOTTOM - TOP) * fmin(fmax(value / top, 0), 1);
}

static void add_line(struct tb_text *out, const struct tb_row_history *history, double top)
{
	size_t count = history->points.count;
	tb_text_add(out, "<polyline class=\"line\" points=\"");
	for (size_t i = 0; i < count; i++)
		tb_text_add(out, "%.1f,%.1f ", x_of(history, (double)i),
			    y_of(history->points.items[i].adjusted, top));
	tb_text_add(out, "\"/>");
	for (size_t i = 0; i < count && count <= MOST_DOTS; i++) {
		const struct tb_history_point *point = &history->points.items[i];
		char *name = tb_commit_name(point->commit, point->label);
		tb_text_add(out, "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\">",
			    x_of(history, (double)i), y_of(point->adjusted, top));
		tb_add_markup(out, "<title>{}: {}</title></circle>", name,
			      tb_show_quantity(point->adjusted, history->unit).text);
		free(name);
	}
}

static void add_caption(struct tb_text *out, const struct tb_row_history *history)
{
	char *id = tb_id_as_typed(tb_text_or(history->id, "?"));
	tb_add_markup(out, "<figcaption>{} {}", id, history->machine);
	free(id);
	if (history->steps.count > 0) {
		const struct tb_level_step *last = &history->steps.items[history->steps.count - 1];
		char *name = tb_commit_name(last->commit, last->label);
		tb_add_markup(out, "<br>{}× the cost since {}", tb_show_number(last->ratio).text,
			      name);
		free(name);
	}
	tb_text_add(out, "</figcaption>");
}

static void add_figure(struct tb_text *out, const struct tb_row_history *history)
{
	double top = 0;
	TB_EACH(point, &history->points)
		top = fmax(top, HEADROOM * point->adjusted);
	tb_text_add(out, "<figure>");
	add_caption(out, history);
	tb_text_add(out,
		    "<svg viewBox=\"0 0 240 120\" aria-hidden=\"true\"><path class=\"axis\" "
		    "d=\"M%d %dh%dM%d %dh%d\"/>",
		    LEFT, TOP, WIDTH, LEFT, BOTTOM, WIDTH);
	tb_add_markup(out, "<text x=\"8\" y=\"12\">{}</text>",
		      tb_show_quantity(top, history->unit).text);
	tb_add_markup(out,
		      "<text x=\"8\" y=\"115\">0</text><text x=\"232\" y=\"115\" "
		      "text-anchor=\"end\">{} reports</text>",
		      tb_show_exact((double)history->points.count).text);
	TB_EACH(step, &history->steps)
		tb_text_add(out, "<path class=\"ideal\" d=\"M%.1f %dV%d\"/>",
			    x_of(history, fmax(step->point, 0)), TOP, BOTTOM);
	add_line(out, history, top);
	tb_text_add(out, "</svg></figure>\n");
}

void tb_chart_history(struct tb_text *out, const struct tb_report *report)
{
	if (report->history.count == 0)
		return;
	tb_text_add(out,
		    "<h2>Over time</h2><p><small>The oldest report is on the left. A dashed line "
		    "marks the first report at a new level.</small></p>\n<div class=\"grid\">");
	for (size_t i = 0; i < TB_MIN(report->history.count, (size_t)TB_MOST_FIGURES); i++)
		add_figure(out, &report->history.items[i]);
	tb_text_add(out, "</div>\n");
}
