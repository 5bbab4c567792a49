/* The ranks of a job: how their communication divides, and who waits. */
#include <math.h>

#include "render/views/views.h"
#include "stats/summary.h"

enum { SHOWN_RANKS = 16 };

static int latest_first(const void *a, const void *b)
{
	const struct tb_rank_facts *x = a, *y = b;
	int order = tb_compare_doubles(fmax(y->times_last, 0), fmax(x->times_last, 0));
	return order ? order : tb_compare_doubles(x->rank, y->rank);
}

static void add_sentence(struct tb_document *document, const struct tb_trace_facts *trace)
{
	const struct tb_collective_facts *facts = &trace->collectives;
	if (!(facts->matched > 0)) {
		tb_document_add(
			document, TB_PARAGRAPH,
			"Cannot tell which rank is late, because their collectives cannot be "
			"matched.");
		return;
	}
	struct tb_text text = { 0 };
	if (isnan(trace->straggler))
		tb_text_add(&text, "No one rank holds the others up.");
	TB_EACH(rank, &trace->ranks)
		if (rank->rank == trace->straggler)
			tb_text_add(&text, "Rank %g is last in %g of %g collectives.", rank->rank,
				    rank->times_last, facts->matched);
	tb_text_add(&text,
		    " %s of the communication of these %zu ranks is waiting, and %s sending.",
		    tb_show_share(facts->waiting_share).text, trace->ranks.count,
		    tb_show_share(1 - facts->waiting_share).text);
	if (facts->first_share > 1 / facts->matched)
		tb_text_add(
			&text,
			" The first collective has %s of that waiting; it also measures when each "
			"profiler started.",
			tb_show_share(facts->first_share).text);
	tb_document_add(document, TB_PARAGRAPH, "%s", text.data);
	free(text.data);
}

static void add_table(struct tb_document *document, const struct tb_trace_facts *trace)
{
	TB_VECTOR(struct tb_rank_facts) sorted = { 0 };
	TB_EACH(rank, &trace->ranks)
		*TB_PUSH(&sorted) = *rank;
	TB_SORT(&sorted, latest_first);
	struct tb_table *table = tb_document_table(document);
	tb_table_columns(table, ">rank|>times last|>waits for others|>only communicates");
	for (size_t i = 0; i < TB_MIN(sorted.count, SHOWN_RANKS); i++) {
		const struct tb_rank_facts *rank = &sorted.items[i];
		tb_table_number(table, rank->rank);
		tb_table_number(table, rank->times_last);
		tb_table_cell(table, isnan(rank->waiting_share)
					     ? NULL
					     : tb_show_share(rank->waiting_share).text);
		tb_table_cell(table, tb_show_share(rank->alone_share).text);
	}
	if (sorted.count > SHOWN_RANKS)
		tb_document_add(document, TB_PARAGRAPH, "The JSON lists %zu more ranks.",
				sorted.count - SHOWN_RANKS);
	free(sorted.items);
}

void tb_view_ranks(struct tb_document *document, const struct tb_report *report)
{
	if (!TB_PRESENT(report->trace.collectives))
		return;
	add_sentence(document, &report->trace);
	add_table(document, &report->trace);
}
