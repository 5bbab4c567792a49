/* A curve of speed-up by threads for each kind of work. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/escape.h"
#include "report/id.h"
#include "report/series.h"
#include "util/number.h"

/* The plot within a figure of 240 by 152, and the room that a label takes. */
enum { LEFT = 44, WIDTH = 180, BOTTOM = 122, HEIGHT = 112, LABEL_WIDTH = 26 };
/* The scale reaches this far beyond the smallest and the largest gain. */
static const double ROOM_BELOW = 0.8;
static const double ROOM_ABOVE = 1.15;

/* Both axes are logarithmic, so that ideal scaling is a straight line for 2 threads as for 256. */
struct frame {
	double least_threads, most_threads, least_gain, most_gain;
};

static double x_of(const struct frame *frame, double threads)
{
	return LEFT + WIDTH * log(threads / frame->least_threads) /
			      log(frame->most_threads / frame->least_threads);
}

static double y_of(const struct frame *frame, double gain)
{
	double share = log(gain / frame->least_gain) / log(frame->most_gain / frame->least_gain);
	return BOTTOM - HEIGHT * fmin(fmax(share, 0), 1);
}

static double ideal_gain(const struct frame *frame)
{
	return frame->most_threads / frame->least_threads;
}

static struct frame frame_for(const struct tb_series *curve)
{
	const struct tb_row *first = tb_series_first(curve);
	struct frame frame = { tb_row_threads(first), tb_row_threads(tb_series_last(curve)),
			       ROOM_BELOW };
	frame.most_gain = ROOM_ABOVE *
			  fmax(ideal_gain(&frame), tb_median_ratio(tb_series_best(curve), first));
	TB_EACH(row, &curve->rows)
		frame.least_gain =
			fmin(frame.least_gain, ROOM_BELOW * tb_median_ratio(*row, first));
	return frame;
}

static void add_gain_label(struct tb_text *out, const struct frame *frame, double gain)
{
	tb_text_add(out, "<text x=\"32\" y=\"%.1f\" text-anchor=\"end\">%.3g×</text>",
		    y_of(frame, gain) + 4, gain);
}

static void add_point(struct tb_text *out, const struct frame *frame, const struct tb_row *row,
		      const struct tb_row *first)
{
	struct tb_interval range = tb_row_interval(row);
	double x = x_of(frame, tb_row_threads(row));
	double power = row->better == TB_HIGHER ? 1 : -1;
	double start = tb_row_median(first);
	if (range.low > 0)
		tb_text_add(
			out,
			"<path class=\"line\" opacity=\".45\" d=\"M%.1f %.1fh8h-4V%.1fh-4h8\"/>",
			x - 4, y_of(frame, pow(range.low / start, power)),
			y_of(frame, pow(range.high / start, power)));
	tb_text_add(out, "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"/>", x,
		    y_of(frame, tb_median_ratio(row, first)));
}

static void add_points(struct tb_text *out, const struct frame *frame,
		       const struct tb_series *curve)
{
	double last_label_x = -INFINITY;
	TB_EACH(row, &curve->rows) {
		double x = x_of(frame, tb_row_threads(*row));
		add_point(out, frame, *row, tb_series_first(curve));
		if (x - last_label_x < LABEL_WIDTH)
			continue;
		tb_text_add(out, "<text x=\"%.1f\" y=\"137\" text-anchor=\"middle\">%g</text>", x,
			    tb_row_threads(*row));
		last_label_x = x;
	}
}

static void add_curve(struct tb_text *out, const struct tb_series *curve)
{
	const struct tb_row *best = tb_series_best(curve);
	struct frame frame = frame_for(curve);
	char *id = tb_curve_in_words(best, TB_THREADS);
	tb_add_markup(out, "<figure><figcaption>{}: at best <b>{}", id,
		      tb_show_quantity(tb_row_median(best), best->unit).text);
	free(id);
	tb_text_add(out,
		    "</b></figcaption><svg viewBox=\"0 0 240 152\" role=\"img\" "
		    "aria-label=\"speed-up by threads\"><path class=\"axis\" d=\"M36 "
		    "8V124H232\"/><text x=\"134\" y=\"150\" text-anchor=\"middle\">threads</text>");
	add_gain_label(out, &frame, 1);
	add_gain_label(out, &frame, ideal_gain(&frame));
	tb_text_add(out, "<path class=\"ideal\" d=\"M%d %.1fL%d %.1f\"/>", LEFT, y_of(&frame, 1),
		    LEFT + WIDTH, y_of(&frame, ideal_gain(&frame)));
	tb_text_add(out, "<polyline class=\"line\" points=\"");
	TB_EACH(row, &curve->rows)
		tb_text_add(out, "%.1f,%.1f ", x_of(&frame, tb_row_threads(*row)),
			    y_of(&frame, tb_median_ratio(*row, tb_series_first(curve))));
	tb_text_add(out, "\"/>");
	add_points(out, &frame, curve);
	tb_text_add(out, "</svg></figure>\n");
}

static bool can_be_drawn(const struct tb_series *curve)
{
	TB_EACH(row, &curve->rows)
		if (!(tb_row_median(*row) > 0 && tb_row_threads(*row) > 0))
			return false;
	return tb_row_threads(tb_series_last(curve)) > tb_row_threads(tb_series_first(curve));
}

static bool is_on_card(const struct tb_series *curve, const struct tb_card *card)
{
	TB_EACH(figure, card)
		if (!figure->runtime && tb_strings_has(&figure->rows, tb_series_best(curve)->id))
			return true;
	return false;
}

void tb_chart_scaling(struct tb_text *out, const struct tb_report *report)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_THREADS);
	TB_VECTOR(const struct tb_series *) shown = { 0 };
	/* Those behind the card's figures come first. */
	TB_EACH(curve, &curves)
		if (can_be_drawn(curve) && is_on_card(curve, &report->summary))
			*TB_PUSH(&shown) = curve;
	TB_EACH(curve, &curves)
		if (can_be_drawn(curve) && !is_on_card(curve, &report->summary))
			*TB_PUSH(&shown) = curve;
	if (shown.count) {
		tb_text_add(out, "<h2>Scaling</h2><p><small>Speed-up over the fewest "
				 "threads, on log scales, with 95%% intervals. The dashed "
				 "line is ideal.</small></p><div class=\"grid\">\n");
		for (size_t i = 0; i < shown.count && i < TB_MOST_FIGURES; i++)
			add_curve(out, shown.items[i]);
		tb_text_add(out, "</div>\n");
	}
	free(shown.items);
	tb_series_list_free(&curves);
}
