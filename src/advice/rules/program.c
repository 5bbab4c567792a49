/* Findings about a sweep of the user's own program. */
#include "advice/lookups.h"
#include "advice/rule.h"
#include "advice/speedup.h"
#include "report/choice.h"

static void say_what_runtimes_read(const struct tb_report *report, const struct tb_row *row,
				   struct tb_finder *out)
{
	TB_EACH(runtime, &report->machine.runtimes)
		if (tb_row_loaded(row, runtime->name))
			tb_fix(out, "%s reads %s%s; ", runtime->name,
			       tb_text_or(runtime->advice, "?"),
			       runtime->set_by ? ", unless the program sets a count" : "");
}

void tb_rule_axis_unused(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(axis, &report->run.unused_axes) {
		tb_found(out, TB_WARNING,
			 "the command has no {%s}, so every value of that axis runs the same "
			 "program",
			 axis->name);
		if (axis->text)
			tb_fix(out, "it has {%s}: did you mean {%s}?", axis->text, axis->name);
		else
			tb_fix(out,
			       "write {%s} in the command or in --prepare, or use --env for a "
			       "variable",
			       axis->name);
	}
}

void tb_rule_program_ignores_threads(const struct tb_report *report, struct tb_finder *out)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_THREADS);
	TB_EACH(curve, &curves) {
		if (!tb_ignores_threads(curve))
			continue;
		double seen = tb_row_counter(tb_series_first(curve), TB_THREADS_SEEN);
		tb_found(out, TB_WARNING,
			 "%s had %g thread%s whatever the count, so it seems to ignore the setting",
			 curve->id, seen, tb_plural(seen));
		say_what_runtimes_read(report, tb_series_first(curve), out);
		tb_fix(out, "pass the count in the program's own option, as in xz -T{threads}");
		break;
	}
	tb_series_list_free(&curves);
}
