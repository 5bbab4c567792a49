/* The runtimes that will get their count wrong here, by their reasons, and then all the others. */
#include <math.h>

#include "probe/runtimes/runtimes.h"
#include "render/views/views.h"
#include "util/index.h"
#include "util/number.h"

struct line {
	double threads;
	const char *because;
	struct tb_text names;
};

static int most_threads_first(const void *a, const void *b)
{
	const struct line *x = a;
	const struct line *y = b;
	double excess = fmax(y->threads, 0) - fmax(x->threads, 0);
	if (excess != 0)
		return excess > 0 ? 1 : -1;
	return strcmp(x->because, y->because);
}

static bool mostly_waits(const struct tb_runtime_facts *runtime)
{
	return tb_runtime_or_blank(runtime->name)->mostly_waits;
}

static bool fits(const struct tb_runtime_facts *runtime, const struct tb_budget_facts *budget)
{
	return mostly_waits(runtime) ||
	       runtime->threads <= fmax(budget->max_threads, budget->threads);
}

static void add_name(struct tb_text *names, const struct tb_runtime_facts *runtime)
{
	tb_text_add(names, " %s%s", tb_text_or(runtime->name, "?"), runtime->confirmed ? "" : "*");
}

static void add_fitting(struct tb_table *table, const struct tb_machine_facts *machine)
{
	struct tb_text names = { 0 };
	double most = 0;
	TB_EACH(runtime, &machine->runtimes) {
		if (!fits(runtime, &machine->budget))
			continue;
		add_name(&names, runtime);
		if (mostly_waits(runtime))
			tb_text_add(&names, " (%g, for I/O)", runtime->threads);
		else
			most = fmax(most, runtime->threads);
	}
	if (names.data) {
		tb_table_number(table, most);
		tb_table_take(table, tb_format("or fewer, within the budget:%s", names.data));
	}
	free(names.data);
}

/* Where the prediction rests on a variable that such a release does not read. */
static void add_older_releases(struct tb_document *document, const struct tb_machine_facts *machine)
{
	TB_EACH(runtime, &machine->runtimes) {
		const struct tb_runtime *known = tb_runtime_or_blank(runtime->name);
		if (known->older && (runtime->variable || !fits(runtime, &machine->budget)))
			tb_document_add(document, TB_PARAGRAPH, "%s %s.", known->name,
					known->older);
	}
}

void tb_view_runtimes(struct tb_document *document, const struct tb_report *report)
{
	TB_VECTOR(struct line) lines = { 0 };
	struct tb_index keys = { 0 };
	TB_EACH(runtime, &report->machine.runtimes) {
		if (fits(runtime, &report->machine.budget))
			continue;
		const char *because = tb_text_or(runtime->because, "?");
		char *key = tb_format("%g %s", runtime->threads, because);
		size_t number = tb_index_add(&keys, key);
		if (number >= lines.count)
			*TB_PUSH(&lines) = (struct line){ runtime->threads, because };
		add_name(&lines.items[number].names, runtime);
		free(key);
	}
	TB_SORT(&lines, most_threads_first);

	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "Threads", TB_RIGHT);
	tb_table_column(table, "that runtimes will start here, and why (* unconfirmed)", TB_LEFT);
	TB_EACH(line, &lines) {
		tb_table_cell(table, tb_show_exact(line->threads).text);
		tb_table_take(table, tb_format("%s:%s", line->because, line->names.data));
		free(line->names.data);
	}
	add_fitting(table, &report->machine);
	add_older_releases(document, &report->machine);
	free(lines.items);
	tb_index_free(&keys);
}
