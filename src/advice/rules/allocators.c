/* Findings that say what the suite shows of allocating memory. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"
#include "backend/workspace.h"
#include "report/choice.h"

/* A smaller gain is not worth the memory that malloc then keeps. */
static const double WORTHWHILE_GAIN = 2;

static double spills(const struct tb_row *row)
{
	return tb_row_counter(row, TB_SPILLS);
}

void tb_rule_workspace_spills(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, spills, 1);
	if (!row)
		return;
	double needed = tb_row_counter(row, TB_CAPACITY_NEEDED);
	tb_found(out, TB_INFO, "%s: %g requests in each cycle did not fit",
		 tb_case_in_words(out, row), spills(row));
	tb_fix(out, "a capacity of %.0f bytes (%s) ends the spills", needed,
	       tb_show_bytes(needed).text);
}

/* NULL if there is none. */
static const struct tb_row *tuned_twin(const struct tb_report *report, const struct tb_row *plain)
{
	TB_EACH(row, &report->results)
		if (row->traits.malloc_use == TB_TUNED_MALLOC &&
		    tb_same_but_for(row->id, plain->id, plain->traits.malloc_axis))
			return row;
	return NULL;
}

void tb_rule_malloc_returns_memory(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(plain, &report->results) {
		if (plain->traits.malloc_use != TB_PLAIN_MALLOC)
			continue;
		const struct tb_row *tuned = tuned_twin(report, plain);
		if (!(tb_gain_of(tuned, plain).estimate >= WORTHWHILE_GAIN) ||
		    !tb_beats(tuned, plain, 1))
			continue;
		tb_found(out, TB_INFO,
			 "malloc returns large buffers to the system and faults them in again: an "
			 "allocation took %s, and %s with its trim and mmap thresholds raised",
			 tb_show_quantity(tb_row_median(plain), plain->unit).text,
			 tb_show_quantity(tb_row_median(tuned), tuned->unit).text);
		tb_fix(out, "export " TB_MALLOC_SETTINGS);
		return;
	}
}
