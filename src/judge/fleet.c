/*
 * A rank test over a thousand nodes could never reject, so the rule here is another: a row is
 * slower when its whole interval is beyond the margin and it is an outlier among the nodes.
 */
#include <math.h>

#include "judge/compare.h"
#include "judge/differences.h"
#include "util/index.h"

static const double OUTLIER_DEVIATIONS = 3.5;
enum { FEWEST_FOR_OUTLIERS = 5 };

struct fleet {
	const struct tb_reports *nodes;
	char **names; /* one for each node */
	struct tb_index ids;
	struct tb_rows usual; /* by id: one sample, the median of the nodes; or none */
	struct tb_pairs pairs;
};

static void gather_medians(struct fleet *fleet)
{
	TB_EACH(node, fleet->nodes) {
		TB_EACH(row, &(*node)->results) {
			if (!(tb_row_median(row) > 0))
				continue;
			size_t number = tb_index_add(&fleet->ids, row->id);
			if (number >= fleet->usual.count) {
				*TB_PUSH(&fleet->usual) = tb_row_copy(row);
				fleet->usual.items[number].samples.count = 0;
			}
			*TB_PUSH(&fleet->usual.items[number].samples) = log(tb_row_median(row));
		}
	}
	TB_EACH(row, &fleet->usual) {
		size_t count = row->samples.count;
		row->between_runs = count >= FEWEST_FOR_OUTLIERS
					    ? OUTLIER_DEVIATIONS *
						      tb_robust_deviation(row->samples.items, count)
					    : 0;
		row->samples.items[0] = exp(tb_median(row->samples.items, count));
		row->samples.count = 1;
		/* A row that most nodes lack is not missing from them. */
		row->status = 2 * count >= fleet->nodes->count ? TB_OK : TB_SKIPPED;
	}
}

static void judge_against_median(struct tb_pair *pair, double log_margin)
{
	const struct tb_row *row = pair->other;
	double usual = pair->base->samples.items[0], sign = row->higher_is_better ? -1 : 1;
	struct tb_interval range = tb_median_interval(row->samples.items, row->samples.count);
	if (isnan(range.low))
		range = (struct tb_interval){
			tb_quantile(row->samples.items, row->samples.count, 0),
			tb_quantile(row->samples.items, row->samples.count, 1)
		};
	double a = sign * log(range.low / usual), b = sign * log(range.high / usual);
	struct tb_shift *shift = &pair->shift;
	shift->estimate = sign * log(tb_row_median(row) / usual);
	shift->interval = (struct tb_interval){ fmin(a, b), fmax(a, b) };
	bool outlier = fabs(shift->estimate) > pair->base->between_runs;
	if (outlier && (shift->interval.low > log_margin || shift->interval.high < -log_margin))
		pair->verdict = shift->estimate > 0 ? TB_SLOWER : TB_FASTER;
	else
		pair->verdict =
			shift->interval.low >= -log_margin && shift->interval.high <= log_margin
				? TB_SAME
				: TB_UNRESOLVED;
}

static void judge_node(struct fleet *fleet, size_t node, double log_margin, cJSON *comparisons,
		       cJSON *slow)
{
	size_t first = fleet->pairs.count, slower = 0;
	const struct tb_pair *worst = NULL;
	TB_EACH(row, &fleet->usual)
		TB_PUSH(&fleet->pairs)->base = row;
	TB_EACH(row, &fleet->nodes->items[node]->results) {
		size_t number = tb_index_find(&fleet->ids, row->id);
		(number < fleet->usual.count && fleet->pairs.items
			 ? &fleet->pairs.items[first + number]
			 : TB_PUSH(&fleet->pairs))
			->other = row;
	}
	for (size_t i = first; i < fleet->pairs.count; i++) {
		struct tb_pair *pair = &fleet->pairs.items[i];
		if (!tb_judge_untestable(pair))
			judge_against_median(pair, log_margin);
		tb_json_set_text(tb_add_comparison(comparisons, pair), "node", fleet->names[node]);
		slower += pair->verdict == TB_SLOWER;
		worst = pair->verdict == TB_SLOWER &&
					(!worst || pair->shift.estimate > worst->shift.estimate)
				? pair
				: worst;
	}
	if (!worst)
		return;
	cJSON *json = tb_json_push_object(slow);
	tb_json_set_text(json, "node", fleet->names[node]);
	tb_json_set_number(json, "rows", (double)slower);
	tb_json_set_text(json, "worst_id", worst->other->id);
	tb_json_set_number(json, "worst_ratio", exp(worst->shift.estimate));
}

/* Boyer and Moore's vote; NULL if no value has more than half of those that are known. */
static const char *majority(cJSON *const *traits, size_t count, const char *field)
{
	const char *leader = NULL;
	long lead = 0, surplus = 0;
	for (size_t i = 0; i < count; i++) {
		const char *value = tb_trait(traits[i], field);
		leader = lead == 0 && value ? value : leader;
		lead += !value ? 0 : tb_equal(value, leader) ? 1 : -1;
	}
	for (size_t i = 0; i < count; i++)
		surplus += !tb_trait(traits[i], field)			  ? 0
			   : tb_equal(tb_trait(traits[i], field), leader) ? 1
									  : -1;
	return surplus > 0 ? leader : NULL;
}

static void find_odd_nodes(const struct fleet *fleet, cJSON *odd)
{
	size_t count = fleet->nodes->count;
	cJSON **traits = tb_alloc(count, sizeof(*traits));
	for (size_t i = 0; i < count; i++)
		traits[i] = tb_traits_of(fleet->nodes->items[i]);
	struct tb_strings fields = tb_trait_fields(traits, count);
	TB_EACH(field, &fields) {
		const char *usual = majority(traits, count, *field);
		for (size_t i = 0; usual && i < count; i++) {
			const char *value = tb_trait(traits[i], *field);
			if (!value || tb_equal(value, usual))
				continue;
			cJSON *json = tb_json_push_object(odd);
			tb_json_set_text(json, "node", fleet->names[i]);
			tb_json_set_text(json, "field", *field);
			tb_json_set_text(json, "value", value);
			tb_json_set_text(json, "usual", usual);
		}
	}
	for (size_t i = 0; i < count; i++)
		cJSON_Delete(traits[i]);
	tb_strings_free(&fields);
	free(traits);
}

/* By the host, and by the file too where a host has several. Returns the hosts with no report. */
static struct tb_strings name_nodes(struct fleet *fleet, const struct tb_strings *hosts)
{
	struct tb_index seen = { 0 }, short_names = { 0 };
	struct tb_strings silent = { 0 };
	TB_EACH(node, fleet->nodes) {
		const char *host =
			tb_json_text_or(tb_report_machine(*node), "hostname", (*node)->path);
		char *short_name = tb_strndup(host, strcspn(host, "."));
		fleet->names[node - fleet->nodes->items] =
			tb_index_find(&seen, host) == TB_NOT_FOUND
				? tb_strdup(host)
				: tb_format("%s (%s)", host, (*node)->path);
		tb_index_add(&seen, host);
		tb_index_add(&short_names, short_name);
		free(short_name);
	}
	TB_EACH(host, hosts) {
		char *short_name = tb_strndup(*host, strcspn(*host, "."));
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

size_t tb_compare_fleet(const struct tb_reports *nodes, const struct tb_strings *hosts,
			const struct tb_rules *rules, struct tb_report *into)
{
	struct fleet fleet = { .nodes = nodes, .names = tb_alloc(nodes->count, sizeof(char *)) };
	struct tb_strings silent = name_nodes(&fleet, hosts);
	struct tb_circumstances circumstances = { .silent_nodes = silent.count };
	cJSON *json = tb_json_set(into->json, "fleet", cJSON_CreateObject()),
	      *comparisons = tb_json_set(into->json, "comparisons", cJSON_CreateArray());
	tb_json_set_number(json, "nodes", (double)nodes->count);
	tb_json_set_strings(json, "silent", &silent);
	cJSON *slow = tb_json_set(json, "slow", cJSON_CreateArray());
	gather_medians(&fleet);
	for (size_t node = 0; node < nodes->count; node++) {
		judge_node(&fleet, node, log1p(rules->margin), comparisons, slow);
		circumstances.incomplete |= tb_report_is_incomplete(nodes->items[node]);
	}
	find_odd_nodes(&fleet, tb_json_set(json, "odd", cJSON_CreateArray()));
	tb_add_gate(into, &fleet.pairs, &circumstances, rules);
	size_t tested = tb_pairs_tested(&fleet.pairs);
	tb_pairs_free(&fleet.pairs);
	tb_rows_free(&fleet.usual);
	tb_index_free(&fleet.ids);
	for (size_t node = 0; node < nodes->count; node++)
		free(fleet.names[node]);
	free(fleet.names);
	tb_strings_free(&silent);
	return tested;
}
