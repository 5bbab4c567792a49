#include "judge/usual.h"

#include <math.h>

#include "judge/normalise.h"
#include "util/index.h"

/* Iglewicz and Hoaglin's bound for the modified z-score. */
static const double OUTLIER_DEVIATIONS = 3.5;
/* With fewer nodes, their deviation is mostly chance. */
enum { FEWEST_FOR_OUTLIERS = 5 };

/* The nodes' rows of one id. */
struct peers {
	const struct tb_row **items;
	size_t count;
};

static size_t count_comparable(const struct peers *peers, const struct tb_row *like)
{
	size_t count = 0;
	TB_EACH(row, peers)
		if (tb_rows_compare(like, *row))
			count++;
	return count;
}

/* A row of the version and unit that most nodes have. Of two as common, the newer version. */
static const struct tb_row *most_common(const struct peers *peers)
{
	const struct tb_row *leader = peers->items[0];
	size_t most = count_comparable(peers, leader);
	TB_EACH(row, peers) {
		if (tb_rows_compare(leader, *row))
			continue;
		size_t count = count_comparable(peers, *row);
		bool is_newer = (*row)->workload_version > leader->workload_version;
		if (count > most || (count == most && is_newer)) {
			leader = *row;
			most = count;
		}
	}
	return leader;
}

static struct tb_row usual_row(const struct peers *peers, size_t nodes)
{
	struct tb_row usual = tb_row_copy(most_common(peers));
	struct tb_numbers logs = { 0 };
	TB_EACH(row, peers)
		if (tb_rows_compare(&usual, *row))
			*TB_PUSH(&logs) = log(tb_row_median(*row) * tb_unit_factor(&usual, *row));
	usual.samples.items[0] = exp(tb_median(logs.items, logs.count));
	usual.samples.count = 1;
	if (logs.count >= FEWEST_FOR_OUTLIERS)
		usual.between_runs =
			OUTLIER_DEVIATIONS * tb_robust_deviation(logs.items, logs.count);
	/* A row that most nodes lack is not missing from them. */
	if (2 * peers->count < nodes)
		usual.status = TB_SKIPPED;
	free(logs.items);
	return usual;
}

struct tb_rows tb_usual_rows(const struct tb_reports *nodes)
{
	struct tb_index ids = { 0 };
	TB_VECTOR(struct peers) by_id = { 0 };
	TB_EACH(node, nodes) {
		TB_EACH(row, &(*node)->results) {
			if (!(tb_row_median(row) > 0))
				continue;
			size_t number = tb_index_add(&ids, row->id);
			struct peers *peers =
				number < by_id.count ? &by_id.items[number] : TB_PUSH(&by_id);
			*TB_PUSH(peers) = row;
		}
	}
	struct tb_rows usual = { 0 };
	TB_EACH(peers, &by_id) {
		*TB_PUSH(&usual) = usual_row(peers, nodes->count);
		free(peers->items);
	}
	free(by_id.items);
	tb_index_free(&ids);
	return usual;
}
