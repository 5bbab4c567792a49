/* Where a watched program's CPU time went: one sentence, a bar, and a table with the places. */

#include "render/views/views.h"
#include "util/number.h"

enum { BAR_WIDTH = 60, SHOWN_PLACES = 3 };
/* A smaller share would be shown as 0%. */
static const double LEAST_SHOWN = 0.005;
static const double LEAST_SHOWN_PLACE = 0.02;
/* With less than this lost, there is no rest to speak of. */
static const double LITTLE_LOST = 0.1;

static const char marks[TB_USES + 1] = {
	[TB_USE_WORK] = '#',   [TB_USE_RUNTIME] = 'r',	   [TB_USE_SYSTEM] = 'k',
	[TB_USE_DENIED] = 'd', [TB_USE_LOCK] = 'L',	   [TB_USE_GIL] = 'G',
	[TB_USE_IO] = 'o',     [TB_USE_IMBALANCE] = 'i',   [TB_USE_SERIAL] = 's',
	[TB_USE_IDLE] = '.',   [TB_USE_UNEXPLAINED] = '?',
};

static void add_sentence(struct tb_document *document, const struct tb_watch_facts *watch)
{
	const double *shares = watch->time.shares;
	enum tb_use loss = tb_largest_loss(&watch->time);
	double lost = 1 - shares[TB_USE_WORK], cpus = watch->account.cpus;
	struct tb_text text = { 0 };
	tb_text_add(&text, "Used %.1f of %g CPU%s", watch->cpus_used, cpus, tb_plural(cpus));
	if (lost < LITTLE_LOST) {
		tb_text_add(&text, ", nearly all of it for work");
	} else {
		bool is_all_work = watch->cpus_used / cpus - shares[TB_USE_WORK] < LITTLE_LOST;
		if (!is_all_work)
			tb_text_add(&text, ", %.1f of them %sfor work", shares[TB_USE_WORK] * cpus,
				    loss == TB_USE_UNEXPLAINED ? "surely " : "");
		tb_text_add(&text, "; %s of the rest %s",
			    shares[loss] > lost / 2 ? "most" : "the largest part",
			    tb_use_in_words(loss));
		const struct tb_place *place = tb_top_place(&watch->places, loss);
		char *where = tb_place_in_words(place);
		if (where && place->share > shares[loss] / 2)
			tb_text_add(&text, ", in %s", where);
		free(where);
	}
	tb_document_add(document, TB_HEADING, "%s.", text.data);
	free(text.data);
}

static void add_bar(struct tb_document *document, const struct tb_time_facts *time)
{
	char bar[BAR_WIDTH + 1] = { 0 };
	double until = 0;
	size_t at = 0;
	for (enum tb_use use = 0; use < TB_USES; use++)
		for (until += time->shares[use];
		     at < BAR_WIDTH && (double)at + 0.5 < until * BAR_WIDTH; at++)
			bar[at] = marks[use];
	tb_document_add(document, TB_CODE, "[%s]", bar);
}

/* A new string. */
static char *describe_places(const struct tb_watch_facts *watch, enum tb_use use)
{
	struct tb_text text = { 0 };
	size_t shown = 0;
	if (use == TB_USE_UNEXPLAINED)
		return tb_strdup(watch->account.unexplained_because);
	TB_EACH(place, &watch->places) {
		if (place->cause != use || place->share < LEAST_SHOWN_PLACE ||
		    shown++ >= SHOWN_PLACES)
			continue;
		char *where = tb_place_in_words(place);
		tb_text_separate(&text, "; ");
		tb_text_add(&text, "%s %s", tb_show_share(place->share).text, where);
		free(where);
	}
	return tb_text_take(&text);
}

static void add_table(struct tb_table *table, const struct tb_watch_facts *watch, bool with_marks)
{
	tb_table_columns(table, "|CPU time|>share|where");
	for (enum tb_use use = 0; use < TB_USES; use++) {
		if (!(watch->time.shares[use] >= LEAST_SHOWN))
			continue;
		tb_table_take(table, with_marks ? tb_format("%c", marks[use]) : NULL);
		tb_table_cell(table, tb_use_title(use));
		tb_table_cell(table, tb_show_share(watch->time.shares[use]).text);
		tb_table_take(table, describe_places(watch, use));
	}
}

void tb_view_account(struct tb_document *document, const struct tb_report *report, bool in_letters)
{
	const struct tb_watch_facts *watch = &report->watch;
	if (!TB_PRESENT(report->watch) || !TB_PRESENT(watch->time))
		return;
	size_t first = document->count;
	add_sentence(document, watch);
	if (in_letters)
		add_bar(document, &watch->time);
	add_table(tb_document_table(document), watch, in_letters);
	if (!watch->account.stacks && watch->cpus_used >= 1 + LITTLE_LOST &&
	    !(watch->time.shares[TB_USE_UNEXPLAINED] >= LITTLE_LOST))
		tb_document_add(
			document, TB_PARAGRAPH,
			"Running threads were not seen, so work may include spinning. It takes "
			"perf events to separate the two: sysctl kernel.perf_event_paranoid=2 "
			"allows them.");
	tb_document_mark_from(document, first, TB_LEADS);
}
