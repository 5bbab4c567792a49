#include <assert.h>
#include <math.h>

#include "judge/compare.h"
#include "util/number.h"

static char *remark_on(const struct tb_pair *pair)
{
	const char *base_at = pair->base ? tb_json_text(pair->base->details, "best_at") : NULL,
		   *other_at = pair->other ? tb_json_text(pair->other->details, "best_at") : NULL;
	if (pair->reason || !base_at || !other_at)
		return tb_strdup(pair->reason);
	return tb_format("at %s, against %s", other_at, base_at);
}

/* Both sides are given in the base's unit. */
cJSON *tb_add_comparison(cJSON *list, const struct tb_pair *pair)
{
	assert(pair->base || pair->other);
	const struct tb_row *base = !pair->other || (pair->base && pair->base->status == TB_OK)
					    ? pair->base
					    : pair->other;
	double scale = pair->other ? tb_unit_nanoseconds(pair->other->unit) /
					     tb_unit_nanoseconds(base->unit)
				   : NAN;
	double ends[] = { exp(pair->shift.interval.low), exp(pair->shift.interval.high) };
	cJSON *json = tb_json_push_object(list);
	tb_json_set_text(json, "id", pair->other ? pair->other->id : base->id);
	tb_json_set_text(json, "unit", base->unit);
	tb_json_set_number(json, "base", tb_row_median(pair->base));
	tb_json_set_number(json, "new", tb_row_median(pair->other) * (isnan(scale) ? 1 : scale));
	tb_json_set_number(json, "ratio", exp(pair->shift.estimate));
	tb_json_set(json, "interval",
		    isfinite(ends[0]) && isfinite(ends[1]) ? cJSON_CreateDoubleArray(ends, 2)
							   : NULL);
	tb_json_set_text(json, "verdict", tb_verdict_names[pair->verdict]);
	char *remark = remark_on(pair);
	if (remark)
		tb_json_take_text(json, "reason", remark);
	if (isnan(pair->shift.p_above))
		return json;
	tb_json_set_number(json, "base_spread", tb_row_spread(pair->base));
	tb_json_set_number(json, "new_spread", tb_row_spread(pair->other));
	tb_json_set_number(json, "p", pair->shift.p_above);
	tb_json_set_number(json, "rounds_needed", pair->rounds_needed);
	return json;
}

/* How many pairs are of one sort, and the worst of them. */
struct sort {
	size_t count;
	const struct tb_pair *worst;
};

struct sorts {
	struct sort slower, failed, missing, suspect, drifted, incomparable;
};

static void count_in(struct sort *sort, const struct tb_pair *pair)
{
	sort->count++;
	if (!sort->worst || pair->shift.estimate > sort->worst->shift.estimate)
		sort->worst = pair;
}

static struct sorts sort_pairs(const struct tb_pairs *pairs, double margin)
{
	struct sorts sorts = { 0 };
	TB_EACH(pair, pairs) {
		bool beyond = pair->shift.estimate > log1p(margin);
		if (pair->verdict == TB_SLOWER)
			count_in(&sorts.slower, pair);
		else if (pair->verdict == TB_VERDICT_FAILED)
			count_in(&sorts.failed, pair);
		else if (pair->verdict == TB_MISSING ||
			 (pair->verdict == TB_VERDICT_SKIPPED && pair->base &&
			  pair->base->status != TB_SKIPPED))
			count_in(&sorts.missing, pair);
		else if (beyond && (pair->verdict == TB_UNRESOLVED || pair->verdict == TB_DRIFTED))
			count_in(pair->verdict == TB_DRIFTED ? &sorts.drifted : &sorts.suspect,
				 pair);
		else if (pair->verdict == TB_INCOMPARABLE && isnan(pair->shift.estimate))
			count_in(&sorts.incomparable, pair);
	}
	return sorts;
}

/* "2 rows are slower (ID by 30%, and 1 more)" */
static char *describe(const struct sort *sort, const char *state)
{
	const struct tb_pair *pair = sort->worst;
	struct tb_text text = { 0 };
	tb_text_add(&text, "%zu row%s %s: %s", sort->count, sort->count == 1 ? " is" : "s are",
		    state, (pair->other ? pair->other : pair->base)->id);
	if (!isnan(pair->shift.estimate))
		tb_text_add(&text, " by %s", tb_show_share(expm1(pair->shift.estimate)).text);
	if (sort->count > 1)
		tb_text_add(&text, ", and %zu more", sort->count - 1);
	return tb_text_take(&text);
}

struct decision {
	struct tb_strings reasons;
	int status;
};

/* The first objection decides the status. */
static void object(struct decision *decision, int status, char *reason)
{
	tb_strings_take(&decision->reasons, reason);
	decision->status = decision->status ? decision->status : status;
}

static struct decision decide(const struct sorts *sorts, size_t tested,
			      const struct tb_circumstances *given, unsigned allow)
{
	struct decision decision = { 0 };
	if (given->no_baseline && !(allow & TB_ALLOW_NO_BASELINE))
		object(&decision, TB_EXIT_FAILED,
		       tb_strdup("there is no baseline from this kind of machine (--allow "
				 "no-baseline)"));
	if (given->other_machine && !(allow & TB_ALLOW_MACHINE))
		object(&decision, TB_EXIT_FAILED,
		       tb_strdup("the machines differ, so the results are not comparable (--allow "
				 "machine)"));
	if (sorts->slower.worst)
		object(&decision, TB_EXIT_JUDGED, describe(&sorts->slower, "slower"));
	if (sorts->failed.worst)
		object(&decision, TB_EXIT_FAILED, describe(&sorts->failed, "failed"));
	if (sorts->missing.worst && !(allow & TB_ALLOW_MISSING))
		object(&decision, TB_EXIT_FAILED,
		       describe(&sorts->missing, "missing or newly skipped (--allow missing)"));
	if (given->silent_nodes && !(allow & TB_ALLOW_MISSING))
		object(&decision, TB_EXIT_FAILED,
		       tb_format("%zu of the hosts wrote no report (--allow missing)",
				 given->silent_nodes));
	if (given->incomplete && !(allow & TB_ALLOW_INCOMPLETE))
		object(&decision, TB_EXIT_FAILED,
		       tb_strdup("a report is incomplete (--allow incomplete)"));
	if (!given->no_baseline && (tested == 0 || given->too_few_rounds))
		object(&decision, TB_EXIT_FAILED,
		       tb_strdup(
			       tested ? "there are too few rounds for any row to fail: measure more"
				      : "no measured row is on both sides"));
	return decision;
}

static void warn(struct tb_report *into, const struct sort *sort, const char *id, const char *state,
		 const char *fix)
{
	if (sort->worst)
		tb_report_add_finding(into, id, TB_WARNING, describe(sort, state), tb_strdup(fix));
}

void tb_add_gate(struct tb_report *into, const struct tb_pairs *pairs,
		 const struct tb_circumstances *circumstances, const struct tb_rules *rules)
{
	struct sorts sorts = sort_pairs(pairs, rules->margin);
	struct decision decision =
		decide(&sorts, tb_pairs_tested(pairs), circumstances, rules->allow);
	cJSON *gate = tb_json_set(into->json, "gate", cJSON_CreateObject()),
	      *judging = tb_json_set(into->json, "judging", cJSON_CreateObject());
	tb_json_set_text(gate, "status",
			 decision.status == TB_EXIT_OK	     ? "pass"
			 : decision.status == TB_EXIT_JUDGED ? "fail"
							     : "error");
	tb_json_set_number(gate, "exit_status", decision.status);
	tb_json_set_bool(gate, "enforced", rules->gate);
	tb_json_set_strings(gate, "reasons", &decision.reasons);
	tb_json_set_number(judging, "margin", rules->margin);
	tb_json_set_number(judging, "level", rules->level);
	tb_json_set_text(judging, "by", rules->by);
	tb_strings_free(&decision.reasons);
	warn(into, &sorts.suspect, "unresolved-slowdown", "unresolved, but beyond the margin",
	     rules->by ? "raise --max-rounds"
		       : "measure more rounds, or both sides in one run, with --by");
	warn(into, &sorts.drifted, "machine-drifted", "worse by no more than the machine drifted",
	     "measure both sides in one run, with --by");
	warn(into, &sorts.incomparable, "rows-incomparable", "not judged",
	     "measure a new baseline with this tbench");
	if (circumstances->no_baseline)
		tb_report_add_finding(
			into, "no-baseline", TB_WARNING,
			tb_strdup(
				"no baseline is from this kind of machine, so nothing was judged"),
			tb_strdup("keep this report among the baselines"));
}
