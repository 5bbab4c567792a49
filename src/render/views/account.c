/* Where a watched program's CPU time went: one sentence, a bar, and a table with the places. */

#include "render/views/views.h"
#include "util/number.h"

enum { BAR_WIDTH = 60, SHOWN_PLACES = 3, SHOWN_WAITS = 5 };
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

static double share_of(const struct tb_watch_facts *watch, struct tb_portion portion)
{
	return tb_share_of(&watch->time, &watch->account, portion);
}

static struct tb_portion largest_loss(const struct tb_watch_facts *watch)
{
	struct tb_portion_list all = tb_all_portions();
	struct tb_portion largest = { TB_USE_RUNTIME };
	TB_EACH(portion, &all)
		if (portion->use != TB_USE_WORK &&
		    share_of(watch, *portion) > share_of(watch, largest))
			largest = *portion;
	free(all.items);
	return largest;
}

static void add_place(struct tb_text *text, const struct tb_watch_facts *watch,
		      struct tb_portion portion)
{
	const struct tb_place *place = tb_top_place_of(&watch->places, portion);
	char *where = tb_place_in_words(place);
	if (where && place->share > share_of(watch, portion) / 2)
		tb_text_add(text, ", in %s", where);
	free(where);
}

static void add_sentence(struct tb_document *document, const struct tb_watch_facts *watch)
{
	const double *shares = watch->time.shares;
	struct tb_portion loss = largest_loss(watch);
	double lost = 1 - shares[TB_USE_WORK], cpus = watch->account.cpus;
	struct tb_text text = { 0 };
	tb_text_add(&text, "Used %.1f of %g CPU%s", watch->cpus_used, cpus, tb_plural(cpus));
	if (TB_PRESENT(watch->hang)) {
		tb_text_add(&text, ", and hung");
	} else if (lost < LITTLE_LOST) {
		bool is_start = share_of(watch, tb_portion_of_part(TB_PART_STARTUP)) >
				shares[TB_USE_WORK] / 2;
		tb_text_add(&text, is_start ? ", most of it for starting up"
					    : ", nearly all of it for work");
	} else {
		bool is_all_work = watch->cpus_used / cpus - shares[TB_USE_WORK] < LITTLE_LOST;
		if (!is_all_work)
			tb_text_add(&text, ", %.1f of them %sfor work", shares[TB_USE_WORK] * cpus,
				    loss.use == TB_USE_UNEXPLAINED ? "surely " : "");
		tb_text_add(&text, "; %s of the rest %s",
			    share_of(watch, loss) > lost / 2 ? "most" : "the largest part",
			    tb_portion_in_words(loss));
		add_place(&text, watch, loss);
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
static char *describe_places(const struct tb_watch_facts *watch, struct tb_portion portion)
{
	struct tb_text text = { 0 };
	size_t shown = 0;
	if (portion.use == TB_USE_UNEXPLAINED)
		return tb_strdup(watch->account.unexplained_because);
	TB_EACH(place, &watch->places) {
		if (!tb_is_place_of(place, portion) || place->share < LEAST_SHOWN_PLACE ||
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
	struct tb_portion_list all = tb_all_portions();
	tb_table_columns(table, "|CPU time|>share|where");
	TB_EACH(portion, &all) {
		if (!(share_of(watch, *portion) >= LEAST_SHOWN))
			continue;
		tb_table_take(table, with_marks ? tb_format("%c", marks[portion->use]) : NULL);
		tb_table_cell(table, tb_portion_title(*portion));
		tb_table_cell(table, tb_show_share(share_of(watch, *portion)).text);
		tb_table_take(table, describe_places(watch, *portion));
	}
	free(all.items);
}

void tb_view_waits(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_watch_facts *watch = &report->watch;
	if (watch->waits.count == 0)
		return;
	tb_document_add(document, TB_HEADING, "The longest waits, whether or not they cost a CPU");
	struct tb_table *table = tb_document_table(document);
	tb_table_columns(table, "for|>time|>threads|where");
	for (size_t i = 0; i < TB_MIN(watch->waits.count, SHOWN_WAITS); i++) {
		const struct tb_wait *wait = &watch->waits.items[i];
		tb_table_cell(table, wait->kind);
		tb_table_cell(table, tb_show_quantity(wait->seconds, "s").text);
		tb_table_number(table, wait->threads);
		tb_table_take(table, tb_wait_in_words(wait));
	}
}

static bool has_approximate_place(const struct tb_watch_facts *watch)
{
	TB_EACH(place, &watch->places)
		if (place->approximate && place->share >= LITTLE_LOST)
			return true;
	return false;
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
	if (has_approximate_place(watch))
		tb_document_add(document, TB_PARAGRAPH,
				"Without perf events, native work may include spinning, and its "
				"place may be a "
				"call that had just returned. sysctl kernel.perf_event_paranoid=2 "
				"allows them.");
	tb_document_mark_from(document, first, TB_LEADS);
}
