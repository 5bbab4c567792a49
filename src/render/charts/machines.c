/* The scaling curves of different machines in one figure for each kind of work. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/escape.h"
#include "report/id.h"
#include "util/index.h"
#include "util/number.h"

/* The plot within a figure of 240 by 152. */
enum { LEFT = 76, WIDTH = 148, BOTTOM = 116, HEIGHT = 100 };
/* page.css has this many styles of line. */
enum { STYLES = 4 };

/* The curves of one kind of work, parallel to the report's sides; NULL where a side has none. */
struct overlay {
	const struct tb_curve *first;
	const struct tb_curve **curves;
};

struct frame {
	struct tb_interval threads, medians;
	bool higher_is_better;
};

static double share_of(struct tb_interval range, double value)
{
	return range.high > range.low ? log(value / range.low) / log(range.high / range.low) : 0;
}

static double x_of(const struct frame *frame, double threads)
{
	return LEFT + WIDTH * share_of(frame->threads, threads);
}

/* Better is always up. */
static double y_of(const struct frame *frame, double median)
{
	double share = share_of(frame->medians, median);
	return BOTTOM - HEIGHT * (frame->higher_is_better ? share : 1 - share);
}

static void widen(struct tb_interval *range, const struct tb_numbers *values)
{
	TB_EACH(value, values) {
		range->low = fmin(range->low, *value);
		range->high = fmax(range->high, *value);
	}
}

static void add_line(struct tb_text *out, const struct frame *frame, const struct tb_curve *curve,
		     size_t side)
{
	const double *threads = curve->threads.items;
	const double *medians = curve->medians.items;
	size_t last = curve->threads.count - 1;
	tb_text_add(out, "<g class=\"side%zu\"><polyline class=\"line\" points=\"", side % STYLES);
	for (size_t i = 0; i <= last; i++)
		tb_text_add(out, "%.1f,%.1f ", x_of(frame, threads[i]), y_of(frame, medians[i]));
	tb_text_add(out, "\"/>");
	for (size_t i = 0; i <= last; i++)
		tb_text_add(out, "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/>",
			    x_of(frame, threads[i]), y_of(frame, medians[i]));
	tb_text_add(out, "<text x=\"%.1f\" y=\"%.1f\">%zu</text></g>",
		    x_of(frame, threads[last]) + 5, y_of(frame, medians[last]) + 4, side + 1);
}

/* A unit of time is scaled for each label. Any other may be long, and stands in the caption. */
static bool is_time(const char *unit)
{
	return !isnan(tb_unit_nanoseconds(unit));
}

static void add_labels(struct tb_text *out, const struct frame *frame, double threads,
		       double median, const char *unit)
{
	tb_text_add(out, "<text x=\"%.1f\" y=\"137\" text-anchor=\"middle\">%g</text>",
		    x_of(frame, threads), threads);
	tb_text_add(out, "<text x=\"66\" y=\"%.1f\" text-anchor=\"end\">", y_of(frame, median) + 4);
	struct tb_shown label =
		is_time(unit) ? tb_show_quantity(median, unit) : tb_show_number(median);
	tb_add_markup(out, "{}</text>", label.text);
}

static struct frame frame_for(const struct overlay *overlay, size_t sides)
{
	struct frame frame = { { NAN, NAN }, { NAN, NAN }, overlay->first->higher_is_better };
	for (size_t side = 0; side < sides; side++) {
		if (overlay->curves[side]) {
			widen(&frame.threads, &overlay->curves[side]->threads);
			widen(&frame.medians, &overlay->curves[side]->medians);
		}
	}
	return frame;
}

static void add_figure(struct tb_text *out, const struct overlay *overlay,
		       const struct frame *frame, size_t sides)
{
	const char *unit = overlay->first->unit;
	char *id = tb_id_as_typed(overlay->first->id);
	tb_add_markup(out, "<figure><figcaption>{}", id);
	free(id);
	if (!is_time(unit)) {
		tb_add_markup(out, ", in {}", unit);
	}

	tb_text_add(out, "</figcaption><svg viewBox=\"0 0 240 152\" role=\"img\" aria-label=\"each "
			 "machine by threads\"><path class=\"axis\" d=\"M69 8V124H232\"/><text "
			 "x=\"150\" y=\"150\" text-anchor=\"middle\">threads</text>");
	add_labels(out, frame, frame->threads.low, frame->medians.low, unit);
	add_labels(out, frame, frame->threads.high, frame->medians.high, unit);
	for (size_t side = 0; side < sides; side++)
		if (overlay->curves[side])
			add_line(out, frame, overlay->curves[side], side);
	tb_text_add(out, "</svg></figure>\n");
}

static void add_heading(struct tb_text *out, const struct tb_report *report)
{
	tb_text_add(out, "<h2>Scaling on each machine</h2><p><small>Medians by threads, on log "
			 "scales. Higher on the page is better.</small></p><p>");
	for (size_t side = 0; side < report->reports.count; side++) {
		tb_text_add(out, "<span class=\"key side%zu\">%zu: ", side % STYLES, side + 1);
		tb_add_markup(out, "{}</span> ", report->reports.items[side].name);
	}
	tb_text_add(out, "</p><div class=\"grid\">\n");
}

static bool can_be_drawn(const struct tb_curve *curve)
{
	if (!curve->id || !curve->unit || curve->threads.count != curve->medians.count)
		return false;
	for (size_t i = 0; i < curve->threads.count; i++)
		if (!(curve->threads.items[i] > 0 && curve->medians.items[i] > 0))
			return false;
	return curve->threads.count > 0;
}

TB_NAMED_VECTOR(overlays, struct overlay);

static struct overlays overlays_of(const struct tb_report *report)
{
	struct overlays overlays = { 0 };
	struct tb_index kinds = { 0 };
	size_t sides = report->reports.count;
	for (size_t side = 0; side < sides; side++) {
		TB_EACH(curve, &report->reports.items[side].curves) {
			if (!can_be_drawn(curve))
				continue;
			size_t number =
				tb_index_take(&kinds, tb_format("%s\n%s", curve->id, curve->unit));
			struct overlay *overlay = number < overlays.count ? &overlays.items[number]
									  : TB_PUSH(&overlays);
			if (!overlay->first)
				*overlay = (struct overlay){
					curve, tb_alloc(sides, sizeof(*overlay->curves))
				};
			overlay->curves[side] = curve;
		}
	}
	tb_index_free(&kinds);
	return overlays;
}

bool tb_chart_machines(struct tb_text *out, const struct tb_report *report)
{
	struct overlays overlays = overlays_of(report);
	size_t shown = 0;
	TB_EACH(overlay, &overlays) {
		struct frame frame = frame_for(overlay, report->reports.count);
		if (frame.threads.high > frame.threads.low && shown < TB_MOST_FIGURES) {
			if (shown == 0)
				add_heading(out, report);
			add_figure(out, overlay, &frame, report->reports.count);
			shown++;
		}
		free(overlay->curves);
	}
	if (shown)
		tb_text_add(out, "</div>\n");
	free(overlays.items);
	return shown > 0;
}
