#include "report/comparison.h"

#include <math.h>

#include "report/interval.h"
#include "util/fields.h"

static const char *const verdict_names[] = { "slower",	"faster",	"same",	  "unresolved",
					     "drifted", "incomparable", "failed", "skipped",
					     "missing", "added",	NULL };
static const char *const gate_status_names[] = { "pass", "fail", "error", NULL };

static bool without_rank_test(const void *comparison)
{
	return isnan(((const struct tb_comparison *)comparison)->p);
}

static bool unless_it_blocks(const void *comparison)
{
	return !((const struct tb_comparison *)comparison)->blocks;
}

static bool unless_slower(const void *comparison)
{
	return ((const struct tb_comparison *)comparison)->verdict != TB_SLOWER;
}

static bool unless_accepted(const void *comparison)
{
	return !((const struct tb_comparison *)comparison)->accepted;
}

static const struct tb_type verdict_type = TB_ENUM_TYPE(verdict_names, TB_OTHER_VERDICT);
static const struct tb_type gate_status_type =
	TB_ENUM_TYPE(gate_status_names, TB_OTHER_GATE_STATUS);

#define TB_TABLES_OF "report/comparison.def"
#include "util/record_rows.h"

const char *tb_verdict_name(enum tb_verdict verdict)
{
	return tb_text_or(verdict_names[verdict], "?");
}

bool tb_any_decisive(const struct tb_differences *differences)
{
	TB_EACH(difference, differences)
		if (difference->decisive)
			return true;
	return false;
}

double tb_margin_of(const struct tb_comparison *comparison, const struct tb_judging *judging)
{
	return isnan(comparison->margin) ? judging->margin : comparison->margin;
}
