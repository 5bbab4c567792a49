/* The scaling curves of different machines in one figure for each kind of work. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/comparisons.h"
#include "render/escape.h"
#include "report/id.h"
#include "util/index.h"
#include "util/number.h"

/* The plot within a figure of 240 by 152. */
enum { LEFT = 76, WIDTH = 142, BOTTOM = 116, HEIGHT = 100 };

/* The curves of one kind of work, parallel to the sides by name; NULL where a side has none. */
struct overlay {
	const struct tb_curve *first;
	const struct tb_curve **curves;
	const char *title; /* or NULL for the curves' id */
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
	tb_text_add(out, "<g class=\"side%zu\"><polyline class=\"line\" points=\"",
		    side % TB_SIDE_STYLES);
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
static void add_labels(struct tb_text *out, const struct frame *frame, double threads,
		       double median, const char *unit)
{
	tb_text_add(out, "<text x=\"%.1f\" y=\"137\" text-anchor=\"middle\">%g</text>",
		    x_of(frame, threads), threads);
	tb_text_add(out, "<text x=\"66\" y=\"%.1f\" text-anchor=\"end\">", y_of(frame, median) + 4);
	struct tb_shown label =
		tb_is_time_unit(unit) ? tb_show_quantity(median, unit) : tb_show_number(median);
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
	char *id = overlay->title ? tb_strdup(overlay->title) : tb_id_as_typed(overlay->first->id);
	tb_add_markup(out, "<figure><figcaption>{}", id);
	free(id);
	if (!tb_is_time_unit(unit)) {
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

static void add_heading(struct tb_text *out, const struct tb_side_list *sides)
{
	tb_text_add(out, "<h2>Scaling on each machine</h2><p><small>Medians by threads, on log "
			 "scales. Higher on the page is better.</small></p><p>");
	for (size_t side = 0; side < sides->count; side++) {
		tb_text_add(out, "<span class=\"key side%zu\">%zu: ", side % TB_SIDE_STYLES,
			    side + 1);
		tb_add_markup(out, "{}</span> ", tb_short_name(sides->items[side]));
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

static struct overlays overlays_of(const struct tb_side_list *list)
{
	struct overlays overlays = { 0 };
	struct tb_index kinds = { 0 };
	size_t sides = list->count;
	for (size_t side = 0; side < sides; side++) {
		TB_EACH(curve, &list->items[side]->curves) {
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

/* NULL if there is none. Of several rows, the last has the most work. */
static const struct tb_curve *curve_of(const struct tb_score *score, const struct tb_side *side)
{
	if (!score || score->rows.count == 0)
		return NULL;
	char *id = tb_id_without(score->rows.items[score->rows.count - 1], TB_THREADS);
	const struct tb_curve *found = NULL;
	TB_EACH(curve, &side->curves)
		if (tb_equal(curve->id, id) && can_be_drawn(curve))
			found = curve;
	free(id);
	return found;
}

static bool is_drawn_already(const struct overlays *overlays, const struct tb_curve *curve)
{
	TB_EACH(overlay, overlays)
		if (overlay->first == curve)
			return true;
	return false;
}

/* Larger machines get larger work, so the curves of one ranking may have different ids. */
static struct overlays ranked_overlays(const struct tb_report *report,
				       const struct tb_side_list *sides)
{
	struct overlays overlays = { 0 };
	for (size_t i = 0; i < TB_MIN(report->hardware.count, TB_MOST_FIGURES); i++) {
		const struct tb_work_ranking *ranking = &report->hardware.items[i];
		struct overlay overlay = { NULL, tb_alloc(sides->count, sizeof(*overlay.curves)),
					   ranking->title };
		for (size_t side = 0; side < sides->count; side++) {
			const struct tb_curve *curve =
				curve_of(tb_score_of(ranking, sides->items[side]->short_name),
					 sides->items[side]);
			if (curve && !overlay.first)
				overlay.first = curve;
			if (curve && tb_equal(curve->unit, overlay.first->unit))
				overlay.curves[side] = curve;
		}
		if (overlay.first && !is_drawn_already(&overlays, overlay.first))
			*TB_PUSH(&overlays) = overlay;
		else
			free(overlay.curves);
	}
	return overlays;
}

bool tb_chart_machines(struct tb_text *out, const struct tb_report *report, bool are_ranked)
{
	struct tb_side_list sides = tb_sides_by_name(report);
	struct overlays overlays =
		are_ranked ? ranked_overlays(report, &sides) : overlays_of(&sides);
	size_t shown = 0;
	TB_EACH(overlay, &overlays) {
		struct frame frame = frame_for(overlay, sides.count);
		if (frame.threads.high > frame.threads.low && shown < TB_MOST_FIGURES) {
			if (shown == 0)
				add_heading(out, &sides);
			add_figure(out, overlay, &frame, sides.count);
			shown++;
		}
		free(overlay->curves);
	}
	if (shown)
		tb_text_add(out, "</div>\n");
	free(overlays.items);
	free(sides.items);
	return shown > 0;
}
