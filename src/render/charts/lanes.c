/* A lane for each stream of a GPU, or each busy thread, whose height shows how busy it was. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/escape.h"
#include "util/number.h"

/* In the picture's own units. The least height keeps the shortest work visible. */
enum { HEIGHT = 20, LEAST_HEIGHT = 1 };

static int height_of(double share)
{
	return share > 0 ? (int)fmax(LEAST_HEIGHT, round(fmin(share, 1) * HEIGHT)) : 0;
}

/* One outline, with a step only where the height changes. */
static void add_outline(struct tb_text *out, const char *style, const struct tb_numbers *shares)
{
	int last = 0;
	tb_text_add(out, "<path class=\"%s\" d=\"M0 %d", style, HEIGHT);
	for (size_t i = 0; i < shares->count; i++) {
		int height = height_of(shares->items[i]);
		if (height != last)
			tb_text_add(out, "H%zuV%d", i, HEIGHT - height);
		last = height;
	}
	tb_text_add(out, "H%zuV%d\"/>", shares->count, HEIGHT);
}

/* `held` may be NULL. It hangs from the top, and is lower. */
static void add_lane(struct tb_text *out, const char *label, const char *style,
		     const struct tb_numbers *shares, const struct tb_numbers *held)
{
	tb_text_add(out, "<div class=\"lane %s\"><small>", style);
	tb_add_markup(out, "{}", label);
	tb_text_add(out,
		    "</small><svg aria-hidden=\"true\" viewBox=\"0 0 %zu %d\" "
		    "preserveAspectRatio=\"none\">",
		    shares->count, HEIGHT);
	if (held && held->count > 0)
		add_outline(out, "held", held);
	add_outline(out, "dot", shares);
	tb_text_add(out, "</svg></div>\n");
}

void tb_chart_streams(struct tb_text *out, const struct tb_report *report)
{
	size_t drawn = 0;
	TB_EACH(device, &report->trace.devices) {
		if (drawn >= TB_MOST_FIGURES || device->steady.lanes.count == 0)
			continue;
		tb_text_add(
			out,
			"<h2>The streams of %s</h2><p><small>%s from left to right. A full lane is "
			"a stream that is always busy, and a band along its top is time in which "
			"it "
			"was held back.</small></p>\n",
			tb_show_device(device).text,
			tb_show_quantity(device->steady.span_ns, "ns").text);
		TB_EACH(lane, &device->steady.lanes) {
			bool communicates = lane->communication_share > lane->busy_share / 2;
			const char *hold = tb_lane_hold_in_words(lane);
			char *label =
				tb_format("stream %.0f%s, %s busy%s%s", lane->stream,
					  communicates ? " (communication)" : "",
					  tb_show_share(lane->busy_share).text,
					  hold ? "; held back by " : "", tb_text_or(hold, ""));
			add_lane(out, label, communicates ? "apart" : "", &lane->timeline,
				 &lane->held_timeline);
			free(label);
			drawn++;
		}
	}
}

void tb_chart_threads(struct tb_text *out, const struct tb_report *report)
{
	const struct tb_account_facts *account = &report->watch.account;
	for (size_t i = 0; i < account->lanes.count && i < TB_MOST_FIGURES; i++) {
		const struct tb_lane_facts *lane = &account->lanes.items[i];
		char *label =
			tb_format("%s %.0f, %s", tb_text_or(lane->name, "thread"), lane->thread,
				  tb_show_quantity(lane->cpu_seconds, "s").text);
		add_lane(out, label, "", &lane->timeline, NULL);
		free(label);
	}
}
