#include "judge/usual.h"

#include <math.h>

#include "judge/normalise.h"
#include "stats/groups.h"
#include "stats/student.h"
#include "util/index.h"

/* With fewer nodes, their deviation is mostly chance. */
enum { FEWEST_FOR_DEVIATION = 5 };
/* TB_USUAL_SPREAD weighs as much as this many degrees of freedom of the fleet's own. */
static const double WEIGHT_OF_USUAL_SPREAD = 8;
/* The deviations are estimates, which uses up some of the level. */
static const double SHARE_OF_LEVEL = 0.5;

/* The nodes' rows of one id. */
struct peers {
	const struct tb_row **items;
	size_t count;
	size_t in_base;	  /* how many of them the usual row is taken from */
	double deviation; /* of the logs of those; 0 if they are too few */
};

struct all_peers {
	struct peers *items;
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

/* The logs of the nodes' costs, in ascending order, without those whose figure is zero. */
static struct tb_numbers sorted_costs(const struct peers *peers, const struct tb_row *like)
{
	struct tb_numbers costs = { 0 };
	TB_EACH(row, peers)
		if (tb_rows_compare(like, *row) && tb_row_median(*row) > 0)
			*TB_PUSH(&costs) = tb_log_cost(like, *row, tb_row_median(*row));
	double *sorted = tb_sorted_copy(costs.items, costs.count);
	free(costs.items);
	costs.items = sorted;
	return costs;
}

/* A cost of zero is usual if most nodes have it. A rate of zero is never, if any node has more. */
static bool is_usually_zero(const struct peers *peers, const struct tb_row *like, size_t above_zero)
{
	if (like->better == TB_HIGHER)
		return above_zero == 0;
	return 2 * above_zero < count_comparable(peers, like);
}

static struct tb_row usual_row(struct peers *peers, double level)
{
	struct tb_row usual = tb_row_copy(most_common(peers));
	struct tb_numbers costs = sorted_costs(peers, &usual);
	usual.samples.count = 1;
	usual.samples.items[0] = 0;
	if (!is_usually_zero(peers, &usual, costs.count)) {
		peers->in_base = tb_lowest_group(costs.items, costs.count, TB_USUAL_SPREAD, level);
		usual.origin.is_split = peers->in_base < costs.count;
		double middle = tb_median(costs.items, peers->in_base);
		usual.samples.items[0] = exp(usual.better == TB_HIGHER ? -middle : middle);
	}
	if (peers->in_base >= FEWEST_FOR_DEVIATION)
		peers->deviation = tb_robust_deviation(costs.items, peers->in_base);
	free(costs.items);
	return usual;
}

/* One row's nodes can agree closely by chance, so this is the least deviation for any row. */
static double usual_deviation(const struct all_peers *all)
{
	struct tb_numbers deviations = { 0 };
	double freedom = 0;
	TB_EACH(peers, all) {
		if (peers->in_base >= FEWEST_FOR_DEVIATION) {
			*TB_PUSH(&deviations) = peers->deviation;
			/* A slow node is slow in all rows, so more rows are not more evidence. */
			freedom = fmax(freedom, TB_EFFICIENCY_OF_MAD * (double)peers->in_base);
		}
	}
	double own = deviations.count ? tb_median(deviations.items, deviations.count) : 0;
	free(deviations.items);
	double squares = freedom * own * own + WEIGHT_OF_USUAL_SPREAD * pow(TB_USUAL_SPREAD, 2);
	return fmax(own, sqrt(squares / (freedom + WEIGHT_OF_USUAL_SPREAD)));
}

/* `usual` is parallel to `all`. The level is shared among all rows of all nodes. */
static void set_least_changes(struct tb_rows *usual, const struct all_peers *all, double level)
{
	double judged = 0;
	TB_EACH(peers, all)
		judged += (double)peers->count;
	double bound = tb_student_bound(SHARE_OF_LEVEL * level / judged, TB_NORMAL_FREEDOM);
	double least_deviation = usual_deviation(all);
	for (size_t i = 0; i < usual->count; i++) {
		const struct peers *peers = &all->items[i];
		double in_base = (double)TB_MAX(peers->in_base, 1);
		usual->items[i].origin.least_change = bound *
						      fmax(peers->deviation, least_deviation) *
						      sqrt(1 + TB_MEDIAN_VARIANCE_FACTOR / in_base);
	}
}

static struct all_peers peers_by_id(const struct tb_reports *nodes)
{
	struct tb_index ids = { 0 };
	struct all_peers all = { 0 };
	TB_EACH(node, nodes) {
		TB_EACH(row, &(*node)->results) {
			if (row->status != TB_OK)
				continue;
			size_t number = tb_index_add(&ids, row->id);
			struct peers *peers =
				number < all.count ? &all.items[number] : TB_PUSH(&all);
			*TB_PUSH(peers) = row;
		}
	}
	tb_index_free(&ids);
	return all;
}

struct tb_rows tb_usual_rows(const struct tb_reports *nodes, const struct tb_rules *rules)
{
	struct all_peers all = peers_by_id(nodes);
	struct tb_rows usual = { 0 };
	TB_EACH(peers, &all) {
		struct tb_row row = usual_row(peers, rules->level / (double)all.count);
		/* A row that most nodes lack is not missing from them. */
		if (2 * peers->count < nodes->count)
			row.status = TB_SKIPPED;
		*TB_PUSH(&usual) = row;
	}
	set_least_changes(&usual, &all, rules->level);
	TB_EACH(peers, &all)
		free(peers->items);
	free(all.items);
	return usual;
}
