#include "judge/usable.h"

#include "judge/differences.h"
#include "judge/load.h"
#include "judge/rules.h"
#include "report/id.h"
#include "util/index.h"

static bool is_same_file(const struct tb_report *a, const struct tb_report *b)
{
	char *one = a->path ? realpath(a->path, NULL) : NULL;
	char *other = b->path ? realpath(b->path, NULL) : NULL;
	bool same = one && tb_equal(one, other);
	free(other);
	free(one);
	return same;
}

static bool has_same_samples(const struct tb_rows *a, const struct tb_rows *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct tb_numbers *one = &a->items[i].samples;
		const struct tb_numbers *other = &b->items[i].samples;
		if (one->count != other->count)
			return false;
		for (size_t j = 0; j < one->count; j++)
			if (one->items[j] != other->items[j])
				return false;
	}
	return true;
}

static size_t count_dated(const struct tb_reports *reports, const char *created)
{
	size_t count = 0;
	TB_EACH(report, reports)
		if (tb_equal((*report)->created, created))
			count++;
	return count;
}

/*
 * Figures such as counts can be equal in two runs, so a copy must also agree in its duration, or
 * in a date that sets it apart from the other stored reports. Other tools' files always hold times.
 */
static bool is_copy(const struct tb_report *baseline, const struct tb_report *report,
		    const struct tb_reports *stored)
{
	if (!has_same_samples(&baseline->results, &report->results))
		return false;
	if (report->is_imported || baseline->run.seconds == report->run.seconds)
		return true;
	return tb_equal(baseline->created, report->created) && stored->count > 1 &&
	       count_dated(stored, report->created) == 1;
}

static bool is_same_run(const struct tb_report *baseline, const struct tb_report *report,
			const struct tb_reports *stored)
{
	return is_same_file(baseline, report) || is_copy(baseline, report, stored);
}

static bool is_under_judgement(const struct tb_report *baseline, const struct tb_reports *reports,
			       const struct tb_reports *stored)
{
	TB_EACH(report, reports)
		if (is_same_run(baseline, *report, stored))
			return true;
	return false;
}

bool tb_is_among(const struct tb_report *report, const struct tb_reports *stored)
{
	TB_EACH(baseline, stored)
		if (is_same_run(*baseline, report, stored))
			return true;
	return false;
}

/* Unless that would leave none, and the gate must say why it cannot judge. */
static void drop_other_loads(struct tb_reports *usable, const struct tb_report *report)
{
	size_t kept = 0;
	TB_EACH(baseline, usable)
		if (!tb_loads_differ(*baseline, report))
			usable->items[kept++] = *baseline;
	if (kept > 0)
		usable->count = kept;
}

static bool has_any_of(const struct tb_report *baseline, const struct tb_index *cases)
{
	bool has_any = false;
	for (size_t i = 0; i < baseline->results.count && !has_any; i++) {
		char *id = tb_id_without(baseline->results.items[i].id, TB_METRIC);
		has_any = tb_index_find(cases, id) != TB_NOT_FOUND;
		free(id);
	}
	return has_any;
}

/* Other jobs can share the folder. With none but theirs, the gate says that the rows are missing.
 */
static struct tb_reports of_same_job(const struct tb_reports *stored,
				     const struct tb_reports *reports, unsigned allow)
{
	struct tb_reports related = { 0 };
	struct tb_index cases = { 0 };
	TB_EACH(report, reports)
		TB_EACH(row, &(*report)->results)
			tb_index_take(&cases, tb_id_without(row->id, TB_METRIC));
	TB_EACH(baseline, stored)
		if (!is_under_judgement(*baseline, reports, stored) &&
		    has_any_of(*baseline, &cases))
			*TB_PUSH(&related) = *baseline;
	tb_index_free(&cases);
	if (related.count > 0 || (allow & TB_ALLOW_NO_BASELINE))
		return related;
	TB_EACH(baseline, stored)
		if (!is_under_judgement(*baseline, reports, stored))
			*TB_PUSH(&related) = *baseline;
	return related;
}

struct tb_reports tb_usable_baselines(const struct tb_reports *stored,
				      const struct tb_reports *reports, unsigned allow)
{
	struct tb_reports usable = { 0 };
	struct tb_report *foreign = NULL;
	struct tb_reports related = of_same_job(stored, reports, allow);
	TB_EACH(baseline, &related) {
		if (tb_same_machine(*baseline, reports->items[0]))
			*TB_PUSH(&usable) = *baseline;
		else
			foreign = *baseline;
	}
	free(related.items);
	drop_other_loads(&usable, reports->items[0]);
	/* With none that matches, another machine's still shows what differs. */
	bool wants_any = !(allow & TB_ALLOW_NO_BASELINE) || (allow & TB_ALLOW_MACHINE);
	if (usable.count == 0 && foreign && wants_any)
		*TB_PUSH(&usable) = foreign;
	return usable;
}
