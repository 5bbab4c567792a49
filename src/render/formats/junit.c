/* A test for each comparison, else for each result, else for each finding. */
#include <math.h>

#include "render/escape.h"
#include "render/formats.h"
#include "render/views/view.h"
#include "util/index.h"
#include "util/number.h"

enum outcome { PASSED, FAILURE, ERROR, SKIPPED, OUTCOMES };

struct suite {
	struct tb_text cases;
	struct tb_index names;
	size_t counts[OUTCOMES];
};

/* GitLab shows the element's text and not its message, and keeps one test of each name. */
static void add_case(struct suite *suite, const char *group, const char *name, enum outcome outcome,
		     char *detail)
{
	static const char *const elements[] = { "system-out", "failure", "error", "skipped" };
	struct tb_text *out = &suite->cases;
	char *key = tb_format("%s\n%s", group, name);
	bool repeated = tb_index_find(&suite->names, key) != TB_NOT_FOUND;
	tb_index_add(&suite->names, key);
	suite->counts[outcome]++;
	tb_text_add(out, "<testcase classname=\"tbench.");
	tb_add_markup_text(out, group);
	tb_text_add(out, "\" name=\"");
	tb_add_markup_text(out, name);
	if (repeated)
		tb_text_add(out, " #%zu",
			    suite->counts[PASSED] + suite->counts[FAILURE] + suite->counts[ERROR] +
				    suite->counts[SKIPPED]);
	tb_text_add(out, "\" time=\"0\"><%s", elements[outcome]);
	if (outcome != PASSED) {
		tb_text_add(out, " message=\"");
		tb_add_markup_text(out, detail);
		tb_text_add(out, "\"");
	}
	tb_text_add(out, ">");
	tb_add_markup_text(out, detail);
	tb_text_add(out, "</%s></testcase>\n", elements[outcome]);
	free(detail);
	free(key);
}

static void add_comparisons(struct suite *suite, const struct tb_report *report)
{
	const cJSON *gate = tb_json_at(report->json, "gate");
	TB_EACH_JSON(comparison, tb_json_at(report->json, "comparisons")) {
		const char *verdict = tb_json_text_or(comparison, "verdict", ""),
			   *unit = tb_json_text(comparison, "unit"),
			   *side = tb_comparison_side(report, comparison);
		bool objected = tb_equal(verdict, "failed") ||
				(tb_equal(verdict, "missing") &&
				 !tb_equal(tb_json_text(gate, "status"), "pass"));
		enum outcome outcome = tb_equal(verdict, "slower") ? FAILURE
				       : objected		   ? ERROR
				       : tb_has_word("missing skipped incomparable", " ", verdict)
					       ? SKIPPED
					       : PASSED;
		add_case(suite, side ? side : "compare", tb_json_text_or(comparison, "id", "?"),
			 outcome,
			 tb_format("%s: %s to %s, ratio %s %s", verdict,
				   tb_show_quantity(tb_json_number(comparison, "base"), unit).text,
				   tb_show_quantity(tb_json_number(comparison, "new"), unit).text,
				   tb_show_number(tb_json_number(comparison, "ratio")).text,
				   tb_json_text_or(comparison, "reason", "")));
	}
	/* So that a gate that fails for no row's sake does not look green. */
	if (tb_json_true(gate, "enforced") && tb_equal(tb_json_text(gate, "status"), "error") &&
	    suite->counts[ERROR] == 0)
		add_case(suite, "gate", "gate", ERROR, tb_json_show(tb_json_at(gate, "reasons")));
}

char *tb_render_junit(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	struct suite suite = { 0 };
	if (tb_json_at(report->json, "gate")) {
		add_comparisons(&suite, report);
	} else if (tb_report_is(report, "run")) {
		TB_EACH(row, &report->results)
			add_case(&suite, row->benchmark, row->id,
				 row->status == TB_OK	    ? PASSED
				 : row->status == TB_FAILED ? ERROR
							    : SKIPPED,
				 tb_strdup(row->status == TB_OK
						   ? tb_show_quantity(tb_row_median(row), row->unit)
							     .text
						   : row->reason));
	} else {
		TB_EACH_JSON(finding, tb_json_at(report->json, "findings"))
			add_case(&suite, "findings", tb_json_text_or(finding, "id", "?"),
				 tb_equal(tb_json_text(finding, "severity"), "info") ? PASSED
										     : FAILURE,
				 tb_strdup(tb_json_text(finding, "message")));
	}
	const size_t *counts = suite.counts;
	char *xml = tb_format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites><testsuite "
			      "name=\"tbench\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
			      "skipped=\"%zu\" time=\"0\">\n%s</testsuite></testsuites>\n",
			      counts[PASSED] + counts[FAILURE] + counts[ERROR] + counts[SKIPPED],
			      counts[FAILURE], counts[ERROR], counts[SKIPPED],
			      suite.cases.data ? suite.cases.data : "");
	free(suite.cases.data);
	tb_index_free(&suite.names);
	return xml;
}
