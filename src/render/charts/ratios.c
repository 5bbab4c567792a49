/* A line for each comparison: its ratio and interval, against the margin. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/comparisons.h"
#include "render/escape.h"
#include "report/id.h"

enum { MOST_RATIOS = 200 };
/* In percent of the width. */
enum { MIDDLE = 50, HALF_WIDTH = 48 };
/* The scale reaches this far beyond the largest ratio. */
static const double HEADROOM = 1.25;

/* On a log scale from 1/reach to reach. */
static double position_of(double ratio, double reach)
{
	return MIDDLE + HALF_WIDTH * fmin(fmax(log(ratio) / log(reach), -1), 1);
}

static void add_ratio(struct tb_text *out, const struct tb_report *report,
		      const struct tb_comparison *comparison, double reach)
{
	double margin = position_of(1 + tb_margin_of(comparison, &report->judging), reach) - MIDDLE;
	tb_text_add(out, "<div class=\"ratio%s\"><span>",
		    comparison->verdict == TB_SLOWER ? " slower" : "");
	char *id = tb_id_as_typed(tb_text_or(comparison->id, ""));
	tb_add_markup(out, "{} <small>{}", id, tb_comparison_side(report, comparison));
	free(id);
	tb_text_add(out, " %.2f %s", comparison->ratio, tb_verdict_name(comparison->verdict));
	tb_text_add(out,
		    "</small></span><svg aria-hidden=\"true\"><rect class=\"band\" x=\"%.1f%%\" "
		    "width=\"%.1f%%\" height=\"22\"/><line class=\"ideal\" x1=\"50%%\" x2=\"50%%\" "
		    "y2=\"22\"/>",
		    MIDDLE - margin, fmax(2 * margin, 0));
	if (comparison->interval.low > 0)
		tb_text_add(
			out,
			"<line class=\"line\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"11\" y2=\"11\"/>",
			position_of(comparison->interval.low, reach),
			position_of(comparison->interval.high, reach));
	tb_text_add(out, "<circle class=\"dot\" cx=\"%.1f%%\" cy=\"11\" r=\"4\"/></svg></div>\n",
		    position_of(comparison->ratio, reach));
}

void tb_chart_ratios(struct tb_text *out, const struct tb_report *report)
{
	struct tb_comparison_list sorted = tb_sorted_comparisons(report);
	double reach = 0;
	size_t shown = 0;
	TB_EACH(comparison, &sorted)
		reach = fmax(reach, HEADROOM * exp(fabs(log((*comparison)->ratio))));
	if (reach > 0)
		tb_text_add(out,
			    "<h2>Cost against the base</h2><p><small>A log scale from %.2f on the "
			    "left, which is better, to %.2f on the right. The band is the margin, "
			    "and each line a 95%% interval.</small></p>\n",
			    1 / reach, reach);
	TB_EACH(comparison, &sorted) {
		if (!((*comparison)->ratio > 0) || shown == MOST_RATIOS)
			continue;
		add_ratio(out, report, *comparison, reach);
		shown++;
	}
	free(sorted.items);
}
