/* Flame graphs of a watch's running and waiting stacks, with the callers at the top. */
#include "render/charts/charts.h"
#include "render/escape.h"
#include "report/profile.h"
#include "util/number.h"

/* A narrower box could not be seen, and the page stays small without it. */
static const double LEAST_WIDTH = 0.002;
enum { MOST_DEPTH = 200 };

struct flame_stack {
	const struct tb_profile *profile;
	const struct tb_profile_stack *stack;
	double seconds;
};

struct flames {
	TB_VECTOR(struct flame_stack) stacks; /* by their names */
	double seconds;
	struct tb_text boxes;
};

static const char *name_at(const struct flame_stack *each, size_t depth)
{
	return tb_profile_frame(each->profile, each->stack, depth);
}

/* The first depth at which two stacks differ, or at which both have ended. */
static size_t shared_depth(const struct flame_stack *a, const struct flame_stack *b)
{
	size_t depth = 0;
	while (name_at(a, depth) && tb_equal(name_at(a, depth), name_at(b, depth)))
		depth++;
	return depth;
}

static int by_names(const void *a, const void *b)
{
	size_t depth = shared_depth(a, b);
	return strcmp(tb_text_or(name_at(a, depth), ""), tb_text_or(name_at(b, depth), ""));
}

static void add_box(struct flames *flames, const char *name, size_t depth, double from, double to)
{
	double width = (to - from) / flames->seconds;
	tb_text_add(&flames->boxes, "<i style=\"left:%.2f%%;width:%.2f%%;--depth:%zu\"",
		    100 * from / flames->seconds, 100 * width, depth);
	tb_add_markup(&flames->boxes, " title=\"{}: {}, {}\">{}</i>\n", name,
		      tb_show_quantity(to - from, "s").text, tb_show_share(width).text, name);
}

/* A box ends where the next stack no longer has its frame. Returns how many rows there are. */
static size_t add_boxes(struct flames *flames)
{
	double began[MOST_DEPTH] = { 0 }, until = 0;
	size_t rows = 0, open = 0;
	for (size_t i = 0; i < flames->stacks.count; i++) {
		const struct flame_stack *each = &flames->stacks.items[i];
		size_t depth = TB_MIN(each->stack->frames.count, MOST_DEPTH);
		size_t kept = i + 1 < flames->stacks.count ? shared_depth(each, each + 1) : 0;
		while (open < depth)
			began[open++] = until;
		until += each->seconds;
		for (; open > kept; open--) {
			if (until - began[open - 1] < LEAST_WIDTH * flames->seconds)
				continue;
			add_box(flames, name_at(each, open - 1), open - 1, began[open - 1], until);
			rows = TB_MAX(rows, open);
		}
	}
	return rows;
}

static void add_graph(struct tb_text *out, const struct tb_profile *profile, bool waiting)
{
	struct flames flames = { 0 };
	TB_EACH(stack, &profile->stacks) {
		double seconds = tb_profile_seconds(stack, waiting);
		if (seconds > 0)
			*TB_PUSH(&flames.stacks) = (struct flame_stack){ profile, stack, seconds };
		flames.seconds += seconds;
	}
	TB_SORT(&flames.stacks, by_names);
	size_t rows = add_boxes(&flames);
	if (rows > 0)
		tb_text_add(out,
			    "<h2>Where threads %s</h2><p><small>Each box is as wide as its part of "
			    "%s %s, and lies below its caller.</small></p>\n<div class=\"wide\">"
			    "<div class=\"flames %s\" style=\"--depth:%zu\">\n%s</div></div>\n",
			    waiting ? "waited" : "ran", tb_show_quantity(flames.seconds, "s").text,
			    waiting ? "of waiting, summed over the threads" : "of CPU time",
			    waiting ? "waiting" : "running", rows, flames.boxes.data);
	free(flames.boxes.data);
	free(flames.stacks.items);
}

void tb_chart_flames(struct tb_text *out, const struct tb_report *report)
{
	add_graph(out, &report->watch.profile, false);
	add_graph(out, &report->watch.profile, true);
}
