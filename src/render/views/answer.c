/* How to start the program: the one answer of a search or a sweep. */
#include "render/views/views.h"
#include "util/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Longer changes are left to the line that follows the heading. */
enum { LONGEST_CHANGES = 48 };

static const char *changes_of(const struct tb_tuning *tuning)
{
	if (!tuning->changes)
		return tb_text_or(tuning->baseline, TB_TODAYS_SETTINGS);
	return strlen(tuning->changes) > LONGEST_CHANGES ? "this line" : tuning->changes;
}

static void add_gain(struct tb_text *text, const struct tb_tuning *tuning)
{
	const char *baseline = tb_text_or(tuning->baseline, TB_TODAYS_SETTINGS);
	if (tuning->objective)
		tb_text_add(text, "%.2f× as good in %s as %s", tuning->gain, tuning->objective,
			    baseline);
	else if (tuning->workers > 1)
		tb_text_add(text, "%.2f× as many runs a second as %s", tuning->gain, baseline);
	else
		tb_text_add(text, "%.2f× as fast as %s", tuning->gain, baseline);
	if (isfinite(tuning->interval.low) && isfinite(tuning->interval.high))
		tb_text_add(text, " (95%% interval %.2f-%.2f)", tuning->interval.low,
			    tuning->interval.high);
}

static void add_limits(struct tb_text *text, const char *before, const struct tb_tuning *tuning)
{
	TB_EACH(limit, &tuning->limits)
		tb_text_add(text, "%s%s", limit == tuning->limits.items ? before : " and ",
			    tb_text_or(limit->text, "?"));
}

/* A new string. */
static char *headline(const struct tb_tuning *tuning)
{
	const char *today = tb_text_or(tuning->baseline, TB_TODAYS_SETTINGS);
	struct tb_text text = { 0 };
	if (tuning->answer == TB_CHANGE) {
		tb_text_add(&text, "Use %s: ", changes_of(tuning));
		add_gain(&text, tuning);
		add_limits(&text, ", within ", tuning);
	} else if (tuning->answer == TB_KEEP) {
		/* A count that was set for the run need not be the program's own today. */
		bool has_count = !isnan(tb_dict_number(&tuning->axes, TB_THREADS));
		tb_text_add(&text, "%s %s: nothing that was tried is clearly better",
			    has_count ? "Of these, use" : "Keep", today);
		add_limits(&text, " within ", tuning);
	} else if (tuning->answer == TB_UNCONFIRMED) {
		tb_text_add(&text, "Unconfirmed: the best so far is %s", changes_of(tuning));
		if (tuning->changes && !isnan(tuning->gain)) {
			tb_text_add(&text, ", which seems ");
			add_gain(&text, tuning);
		}
	} else if (tuning->answer == TB_OVER_LIMITS) {
		add_limits(&text, "No setting that was tried meets ", tuning);
	} else {
		tb_text_add(&text, "Cannot tell which settings are best");
	}
	return tb_text_take(&text);
}

static void add_lines(struct tb_document *document, const struct tb_tuning *tuning)
{
	if (tuning->answer > TB_UNCONFIRMED || !tuning->command_line)
		return;
	tb_document_add(document, TB_CODE, "%s", tuning->command_line);
	if (!tuning->load_line)
		return;
	tb_document_add(document, TB_PARAGRAPH, "That is the server, and this was its load:");
	tb_document_add(document, TB_CODE, "%s", tuning->load_line);
}

void tb_view_answer(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_tuning *tuning = &report->tuning;
	if (!TB_PRESENT(*tuning))
		return;
	char *heading = headline(tuning);

	tb_document_add(document, TB_HEADING, "%s", heading);
	add_lines(document, tuning);
	if (tuning->note)
		tb_document_add(document, TB_PARAGRAPH, "%s", tuning->note);
	TB_EACH(why, &tuning->why)
		tb_document_add(document, TB_PARAGRAPH, "%s%s",
				tuning->changed && why == tuning->why.items ? "Why: " : "", *why);
	free(heading);
}
