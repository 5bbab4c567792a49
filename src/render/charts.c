#include "render/charts.h"

#include <ctype.h>
#include <math.h>

#include "render/core_map.h"
#include "render/escape.h"
#include "render/views/view.h"
#include "report/id.h"
#include "report/series.h"
#include "util/index.h"
#include "util/number.h"

enum { MOST_FIGURES = 100, MOST_RATIOS = 200 };

/* As a percentage of the width, on a log scale from 1/reach to reach. */
static double ratio_position(double ratio, double reach)
{
	return 50 + 48 * fmin(fmax(log(ratio) / log(reach), -1), 1);
}

static void add_ratio(struct tb_text *out, const struct tb_report *report, const cJSON *comparison,
		      double reach)
{
	const char *verdict = tb_json_text(comparison, "verdict"),
		   *side = tb_comparison_side(report, comparison);
	double ratio = tb_json_number(comparison, "ratio"),
	       edge = ratio_position(1 + tb_json_number(report->json, "judging.margin"), reach);
	struct tb_interval interval = tb_comparison_interval(comparison);
	tb_text_add(out, "<div class=\"ratio%s\"><span>",
		    tb_equal(verdict, "slower") ? " slower" : "");
	tb_add_markup_text(out, tb_json_text(comparison, "id"));
	tb_text_add(out, " <small>");
	tb_add_markup_text(out, side);
	tb_text_add(out, " %.2f ", ratio);
	tb_add_markup_text(out, verdict);
	tb_text_add(out,
		    "</small></span><svg aria-hidden=\"true\"><rect class=\"band\" x=\"%.1f%%\" "
		    "width=\"%.1f%%\" height=\"22\"/><line class=\"ideal\" x1=\"50%%\" x2=\"50%%\" "
		    "y2=\"22\"/>",
		    100 - edge, fmax(2 * edge - 100, 0));
	if (interval.low > 0)
		tb_text_add(
			out,
			"<line class=\"line\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"11\" y2=\"11\"/>",
			ratio_position(interval.low, reach), ratio_position(interval.high, reach));
	tb_text_add(out, "<circle class=\"dot\" cx=\"%.1f%%\" cy=\"11\" r=\"4\"/></svg></div>\n",
		    ratio_position(ratio, reach));
}

void tb_chart_ratios(struct tb_text *out, const struct tb_report *report)
{
	struct tb_json_list sorted = tb_sorted_comparisons(report);
	double reach = 0;
	size_t shown = 0;
	TB_EACH(comparison, &sorted)
		reach = fmax(reach, 1.25 * exp(fabs(log(tb_json_number(*comparison, "ratio")))));
	if (reach > 0)
		tb_text_add(out,
			    "<h2>Cost against the base</h2><p><small>A log scale from %.2f on the "
			    "left, which is better, to %.2f on the right. The band is the margin, "
			    "and each line a 95%% interval.</small></p>\n",
			    1 / reach, reach);
	TB_EACH(comparison, &sorted)
		if (tb_json_number(*comparison, "ratio") > 0 && shown++ < MOST_RATIOS)
			add_ratio(out, report, *comparison, reach);
	free(sorted.items);
}

/* Both axes are logarithmic, so that ideal scaling is a straight line for 2 threads as for 256. */
struct frame {
	double least_threads, most_threads, least_gain, most_gain;
};

static double x_of(const struct frame *frame, double threads)
{
	return 44 + 180 * log(threads / frame->least_threads) /
			    log(frame->most_threads / frame->least_threads);
}

static double y_of(const struct frame *frame, double gain)
{
	return 122 - 112 * fmin(fmax(log(gain / frame->least_gain) /
					     log(frame->most_gain / frame->least_gain),
				     0),
				1);
}

static double threads_of(const struct tb_row *row)
{
	return tb_json_number(row->axes, "threads");
}

static void add_point(struct tb_text *out, const struct frame *frame, const struct tb_row *row,
		      const struct tb_row *first)
{
	struct tb_interval range = tb_median_interval(row->samples.items, row->samples.count);
	double x = x_of(frame, threads_of(row)), power = row->higher_is_better ? 1 : -1,
	       unit = tb_row_median(first);
	if (range.low > 0)
		tb_text_add(
			out,
			"<path class=\"line\" opacity=\".45\" d=\"M%.1f %.1fh8h-4V%.1fh-4h8\"/>",
			x - 4, y_of(frame, pow(range.low / unit, power)),
			y_of(frame, pow(range.high / unit, power)));
	tb_text_add(out, "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"/>", x,
		    y_of(frame, tb_row_gain(row, first)));
}

static void add_curve(struct tb_text *out, const struct tb_series *series)
{
	const struct tb_row *first = series->rows.items[0], *best = tb_series_best(series);
	struct frame frame = { threads_of(first),
			       threads_of(series->rows.items[series->rows.count - 1]), 0.8, 0 };
	double ideal = frame.most_threads / frame.least_threads, labelled_x = -100;
	frame.most_gain = 1.15 * fmax(ideal, tb_row_gain(best, first));
	TB_EACH(row, &series->rows)
		frame.least_gain = fmin(frame.least_gain, 0.8 * tb_row_gain(*row, first));
	tb_text_add(out, "<figure><figcaption>");
	tb_add_markup_text(out, series->id);
	tb_text_add(out, ": at best <b>");
	tb_add_markup_text(out, tb_show_quantity(tb_row_median(best), best->unit).text);
	tb_text_add(out,
		    "</b></figcaption><svg viewBox=\"0 0 240 152\" role=\"img\" "
		    "aria-label=\"speed-up by threads\"><path class=\"axis\" d=\"M36 "
		    "8V124H232\"/><text x=\"134\" y=\"150\" text-anchor=\"middle\">threads</text>");
	for (int top = 0; top < 2; top++)
		tb_text_add(out, "<text x=\"32\" y=\"%.1f\" text-anchor=\"end\">%.3g×</text>",
			    y_of(&frame, top ? ideal : 1) + 4, top ? ideal : 1);
	tb_text_add(
		out,
		"<path class=\"ideal\" d=\"M44 %.1fL224 %.1f\"/><polyline class=\"line\" points=\"",
		y_of(&frame, 1), y_of(&frame, ideal));
	TB_EACH(row, &series->rows)
		tb_text_add(out, "%.1f,%.1f ", x_of(&frame, threads_of(*row)),
			    y_of(&frame, tb_row_gain(*row, first)));
	tb_text_add(out, "\"/>");
	TB_EACH(row, &series->rows) {
		double x = x_of(&frame, threads_of(*row));
		add_point(out, &frame, *row, first);
		if (x - labelled_x >= 20)
			tb_text_add(out,
				    "<text x=\"%.1f\" y=\"137\" text-anchor=\"middle\">%g</text>",
				    labelled_x = x, threads_of(*row));
	}
	tb_text_add(out, "</svg></figure>\n");
}

static bool can_be_drawn(const struct tb_series *series)
{
	bool positive = true;
	TB_EACH(row, &series->rows)
		positive &= tb_row_median(*row) > 0 && threads_of(*row) > 0;
	return positive && threads_of(series->rows.items[series->rows.count - 1]) >
				   threads_of(series->rows.items[0]);
}

void tb_chart_scaling(struct tb_text *out, const struct tb_report *report)
{
	struct tb_series_list curves = tb_series_along(&report->results, "threads");
	size_t shown = 0;
	TB_EACH(curve, &curves) {
		if (!can_be_drawn(curve) || shown == MOST_FIGURES)
			continue;
		if (shown++ == 0)
			tb_text_add(out, "<h2>Scaling</h2><p><small>Speed-up over the fewest "
					 "threads, on log scales, with 95%% intervals. The dashed "
					 "line is ideal.</small></p><div class=\"grid\">\n");
		add_curve(out, curve);
	}
	tb_text_add(out, "%s", shown ? "</div>\n" : "");
	tb_series_list_free(&curves);
}

/* `lines` are one work's series along streams, one for each thread count. */
static void add_heat_map(struct tb_text *out, const char *id, const struct tb_series *const *lines,
			 size_t count)
{
	const struct tb_row *best = tb_series_best(lines[0]);
	for (size_t i = 0; i < count; i++)
		best = tb_row_gain(tb_series_best(lines[i]), best) > 1 ? tb_series_best(lines[i])
								       : best;
	tb_text_add(out, "<figure><figcaption>");
	tb_add_markup_text(out, id);
	tb_text_add(out, ": 100%% is <b>");
	tb_add_markup_text(out, tb_show_quantity(tb_row_median(best), best->unit).text);
	tb_text_add(out,
		    "</b></figcaption><div class=\"wide\"><table class=\"heat\"><tr><th>streams");
	TB_EACH(heading, &lines[0]->rows)
		tb_text_add(out, "<th class=\"right\">%g",
			    tb_json_number((*heading)->axes, "streams"));
	for (size_t i = 0; i < count; i++) {
		double threads = fmax(1, threads_of(lines[i]->rows.items[0]));
		tb_text_add(out, "<tr><th>%g&nbsp;thread%s", threads, tb_plural(threads));
		TB_EACH(heading, &lines[0]->rows) {
			double share = NAN;
			TB_EACH(row, &lines[i]->rows)
				share = tb_json_number((*row)->axes, "streams") ==
							tb_json_number((*heading)->axes, "streams")
						? tb_row_gain(*row, best)
						: share;
			tb_text_add(out, "<td style=\"background:rgba(60,140,230,%.2f)\">%s",
				    0.55 * fmax(share, 0), tb_show_share(share).text);
		}
	}
	tb_text_add(out, "</table></div></figure>\n");
}

void tb_chart_heat_maps(struct tb_text *out, const struct tb_report *report)
{
	struct tb_series_list lines = tb_series_along(&report->results, "streams");
	TB_VECTOR(const struct tb_series *) *maps = tb_alloc(lines.count, sizeof(*maps));
	struct tb_index works = { 0 };
	TB_EACH(line, &lines) {
		char *work = tb_id_without(line->id, "threads");
		if (line->rows.count > 1) {
			__typeof__(maps) map = &maps[tb_index_add(&works, work)];
			/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): TB_PUSH allocates */
			*TB_PUSH(map) = line;
		}
		free(work);
	}
	tb_text_add(out, "%s",
		    works.keys.count ? "<h2>Threads × streams</h2><div class=\"grid\">\n" : "");
	for (size_t i = 0; i < works.keys.count && maps[i].items; i++) {
		if (i < MOST_FIGURES)
			add_heat_map(out, works.keys.items[i], maps[i].items, maps[i].count);
		free(maps[i].items);
	}
	tb_text_add(out, "%s", works.keys.count ? "</div>\n" : "");
	free(maps);
	tb_index_free(&works);
	tb_series_list_free(&lines);
}

void tb_chart_cores(struct tb_text *out, const struct tb_report *report)
{
	struct tb_core_map map = tb_core_map_of(tb_report_machine(report));
	if (map.count)
		tb_text_add(out,
			    "<h2>Cores</h2><p><small>P is performance, E efficiency and L "
			    "low-power. Dotted ones, in small letters, are not allowed.</small>");
	TB_EACH(core, &map) {
		if (core == map.items || core->node != core[-1].node)
			tb_text_add(out, "<p>Node %g ", core->node);
		tb_text_add(out, "<span class=\"core %c%s\" title=\"CPUs ", core->kind,
			    core->allowed ? "" : " off");
		tb_add_markup_text(out, core->cpus);
		tb_text_add(out, "\">%c</span>", core->allowed ? core->kind : tolower(core->kind));
	}
	free(map.items);
}
