#include "judge/fleet.h"

#include <math.h>

#include "judge/compare.h"
#include "judge/conclude.h"
#include "judge/differences.h"
#include "judge/judge.h"
#include "judge/usual.h"
#include "util/index.h"

static const char *host_of(const struct tb_report *node)
{
	return tb_text_or(node->machine.hostname, tb_text_or(node->path, "?"));
}

/* By the host, and by the file too where a host has several. */
static struct tb_strings name_nodes(const struct tb_reports *nodes)
{
	struct tb_strings names = { 0 };
	struct tb_index seen = { 0 };
	TB_EACH(node, nodes) {
		const char *host = host_of(*node);
		if (tb_index_find(&seen, host) == TB_NOT_FOUND)
			tb_strings_add(&names, host);
		else
			tb_strings_take(&names, tb_format("%s (%s)", host, (*node)->path));
		tb_index_add(&seen, host);
	}
	tb_index_free(&seen);
	return names;
}

static char *without_domain(const char *host)
{
	return tb_strndup(host, strcspn(host, "."));
}

/* A name with a domain matches the same name without one, whichever side has it. */
static struct tb_strings silent_hosts(const struct tb_reports *nodes,
				      const struct tb_strings *hosts)
{
	struct tb_index seen = { 0 };
	struct tb_index short_names = { 0 };
	struct tb_strings silent = { 0 };
	TB_EACH(node, nodes) {
		char *short_name = without_domain(host_of(*node));
		tb_index_add(&seen, host_of(*node));
		tb_index_add(&short_names, short_name);
		free(short_name);
	}
	TB_EACH(host, hosts) {
		char *short_name = without_domain(*host);
		if (tb_index_find(&seen, *host) == TB_NOT_FOUND &&
		    tb_index_find(&seen, short_name) == TB_NOT_FOUND &&
		    tb_index_find(&short_names, *host) == TB_NOT_FOUND)
			tb_strings_add(&silent, *host);
		tb_index_add(&seen, *host);
		free(short_name);
	}
	tb_index_free(&seen);
	tb_index_free(&short_names);
	return silent;
}

/* A node's comparisons stand together. */
static void list_slow_nodes(struct tb_fleet *fleet, const struct tb_comparisons *comparisons)
{
	struct tb_slow_node *slow = NULL;
	TB_EACH(comparison, comparisons) {
		/* A throttled GPU is no regression, but its node is slow all the same. */
		if (comparison->verdict != TB_SLOWER && comparison->concern != TB_GPU_THROTTLED)
			continue;
		if (!slow || !tb_equal(slow->node, comparison->node)) {
			slow = TB_PUSH(&fleet->slow);
			slow->node = tb_strdup(comparison->node);
		}
		slow->rows++;
		if (comparison->ratio > slow->worst_ratio) {
			slow->worst_ratio = comparison->ratio;
			tb_replace(&slow->worst_id, tb_strdup(comparison->id));
		}
	}
}

/* Of the rows in which the nodes fall into groups, the one with the slowest node. */
static const struct tb_row *clearest_split(const struct tb_pairs *pairs)
{
	const struct tb_pair *worst = NULL;
	TB_EACH(pair, pairs)
		if (pair->verdict == TB_SLOWER && pair->base->origin.is_split &&
		    (!worst || pair->shift.estimate > worst->shift.estimate))
			worst = pair;
	return worst ? worst->base : NULL;
}

static void name_groups(struct tb_groups *groups, const struct tb_pairs *pairs)
{
	const struct tb_row *split = clearest_split(pairs);
	if (!split)
		return;
	struct tb_numbers shifts = { 0 };
	tb_record_start(&tb_groups_type, groups);
	groups->id = tb_strdup(split->id);
	TB_EACH(pair, pairs) {
		if (pair->base != split || !tb_pair_was_tested(pair))
			continue;
		bool is_slow = pair->shift.estimate > split->origin.least_change;
		tb_strings_add(is_slow ? &groups->slow : &groups->fast, pair->node);
		if (is_slow)
			*TB_PUSH(&shifts) = pair->shift.estimate;
	}
	groups->ratio = exp(tb_median(shifts.items, shifts.count));
	free(shifts.items);
}

/* The value that more than half of those that are known have, or NULL. */
static const char *majority(const struct tb_difference *difference)
{
	struct tb_index distinct = { 0 };
	size_t *votes = tb_alloc(difference->values.count, sizeof(*votes));
	size_t known = 0;
	size_t most = 0;
	const char *leader = NULL;
	TB_EACH(value, &difference->values) {
		if (!*value)
			continue;
		size_t number = tb_index_add(&distinct, *value);
		known++;
		votes[number]++;
		if (votes[number] > most) {
			most = votes[number];
			leader = *value;
		}
	}
	free(votes);
	tb_index_free(&distinct);
	return 2 * most > known ? leader : NULL;
}

static void list_odd_nodes(struct tb_fleet *fleet, const struct tb_reports *nodes,
			   const struct tb_strings *names)
{
	struct tb_differences differences = tb_differences_among(nodes);
	TB_EACH(difference, &differences) {
		const char *usual = majority(difference);
		for (size_t i = 0; usual && i < names->count; i++) {
			const char *value = difference->values.items[i];
			if (!value || tb_equal(value, usual))
				continue;
			*TB_PUSH(&fleet->odd) =
				(struct tb_odd_node){ .node = tb_strdup(names->items[i]),
						      .field = tb_strdup(difference->field),
						      .value = tb_strdup(value),
						      .usual = tb_strdup(usual) };
		}
	}
	tb_differences_free(&differences);
}

/* In place: a fleet's report keeps no samples. */
static void adjust_nodes(const struct tb_reports *nodes)
{
	struct tb_state usual = tb_usual_state_of(nodes->items, nodes->count);
	TB_EACH(node, nodes) {
		TB_EACH(row, &(*node)->results) {
			if (!tb_has_readings(&row->readings) || !(tb_row_median(row) > 0))
				continue;
			struct tb_costs costs = tb_costs_of(row, row);
			tb_adjust_towards(&costs, &usual);
			for (size_t i = 0; i < costs.logs.count; i++)
				row->samples.items[i] = exp(costs.logs.items[i] *
							    (row->better == TB_HIGHER ? -1 : 1));
			free(costs.logs.items);
		}
	}
}

void tb_compare_fleet(const struct tb_reports *nodes, const struct tb_strings *hosts,
		      const struct tb_rules *rules, struct tb_report *into)
{
	struct tb_strings names = name_nodes(nodes);
	adjust_nodes(nodes);
	struct tb_rows usual = tb_usual_rows(nodes, rules);
	struct tb_pairs pairs = { 0 };
	for (size_t i = 0; i < names.count; i++) {
		struct tb_pair like = { .design = TB_AGAINST_FLEET,
					.report = NAN,
					.node = names.items[i] };
		tb_pair_rows(&pairs, &usual, &nodes->items[i]->results, &like);
	}
	into->fleet = (struct tb_fleet){ .nodes = (double)nodes->count,
					 .silent = silent_hosts(nodes, hosts),
					 .groups.record.absent = true };
	struct tb_circumstances circumstances = { .incomplete = tb_any_incomplete(nodes),
						  .silent_nodes = into->fleet.silent.count };
	tb_conclude(into, &pairs, circumstances, rules);
	list_slow_nodes(&into->fleet, &into->comparisons);
	name_groups(&into->fleet.groups, &pairs);
	list_odd_nodes(&into->fleet, nodes, &names);
	tb_pairs_free(&pairs);
	tb_rows_free(&usual);
	tb_strings_free(&names);
}
