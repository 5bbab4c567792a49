/* A test for each comparison, else for each result, else for each finding. */
#include "render/comparisons.h"
#include "render/escape.h"
#include "render/formats.h"
#include "util/index.h"
#include "util/number.h"

enum outcome { PASSED, FAILURE, ERROR, SKIPPED, OUTCOMES };

struct suite {
	struct tb_text cases;
	struct tb_index names;
	size_t tests;
	size_t counts[OUTCOMES];
};

/* GitLab shows the element's text and not its message, and keeps one test of each name. */
static void add_case(struct suite *suite, const char *group, const char *name, enum outcome outcome,
		     const char *detail)
{
	static const char *const elements[] = { "system-out", "failure", "error", "skipped" };
	struct tb_text *out = &suite->cases;
	size_t known = suite->names.keys.count;
	bool repeated = tb_index_take(&suite->names, tb_format("%s\n%s", group, name)) < known;
	suite->tests++;
	suite->counts[outcome]++;
	tb_add_markup(out, "<testcase classname=\"tbench.{}\" name=\"{}", group, name);
	if (repeated)
		tb_text_add(out, " #%zu", suite->tests);
	tb_text_add(out, "\" time=\"0\"><%s", elements[outcome]);
	if (outcome != PASSED) {
		tb_add_markup(out, " message=\"{}\"", detail);
	}
	tb_add_markup(out, ">{}", detail);
	tb_text_add(out, "</%s></testcase>\n", elements[outcome]);
}

/* A row passes only if it was judged, or at least looks no worse than the margin allows. */
static enum outcome outcome_of(const struct tb_comparison *comparison,
			       const struct tb_report *report)
{
	if (comparison->accepted)
		return SKIPPED;
	if (comparison->verdict == TB_SLOWER)
		return FAILURE;
	if (comparison->blocks || comparison->verdict == TB_VERDICT_FAILED)
		return ERROR;
	switch (comparison->verdict) {
	case TB_MISSING:
		return report->gate.status == TB_GATE_PASS ? SKIPPED : ERROR;
	case TB_VERDICT_SKIPPED:
	case TB_INCOMPARABLE:
		return SKIPPED;
	case TB_UNRESOLVED:
	case TB_DRIFTED:
		return comparison->ratio <= 1 + tb_margin_of(comparison, &report->judging)
			       ? PASSED
			       : SKIPPED;
	default:
		return PASSED;
	}
}

static void add_comparisons(struct suite *suite, const struct tb_report *report)
{
	const struct tb_gate *gate = &report->gate;
	TB_EACH(comparison, &report->comparisons) {
		char *detail = tb_format(
			"%s: %s to %s, ratio %s %s", tb_verdict_name(comparison->verdict),
			tb_show_quantity(comparison->base, comparison->unit).text,
			tb_show_quantity(comparison->new, comparison->unit).text,
			tb_show_number(comparison->ratio).text, tb_text_or(comparison->reason, ""));
		add_case(suite, tb_text_or(tb_comparison_side(report, comparison), "compare"),
			 tb_text_or(comparison->id, "?"), outcome_of(comparison, report), detail);
		free(detail);
	}
	/* So that a gate that fails for the sake of no row here does not look green. */
	enum outcome outcome = gate->status == TB_GATE_FAIL ? FAILURE : ERROR;
	if (gate->enforced && gate->status != TB_GATE_PASS && suite->counts[outcome] == 0) {
		char *reasons = tb_strings_join(&gate->reasons, ", ");
		add_case(suite, "gate", "gate", outcome, reasons);
		free(reasons);
	}
}

static void add_results(struct suite *suite, const struct tb_report *report)
{
	TB_EACH(row, &report->results) {
		if (row->status == TB_OK)
			add_case(suite, row->benchmark, row->id, PASSED,
				 tb_show_quantity(tb_row_median(row), row->unit).text);
		else
			add_case(suite, row->benchmark, row->id,
				 row->status == TB_FAILED ? ERROR : SKIPPED, row->reason);
	}
}

static void add_findings(struct suite *suite, const struct tb_report *report)
{
	TB_EACH(finding, &report->findings)
		add_case(suite, "findings", tb_text_or(finding->id, "?"),
			 finding->severity == TB_INFO ? PASSED : FAILURE, finding->message);
}

char *tb_render_junit(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	struct suite suite = { 0 };
	if (TB_PRESENT(report->gate))
		add_comparisons(&suite, report);
	else if (report->kind == TB_RUN_REPORT || report->kind == TB_TUNE_REPORT)
		add_results(&suite, report);
	else
		add_findings(&suite, report);
	char *xml = tb_format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites><testsuite "
			      "name=\"tbench\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
			      "skipped=\"%zu\" time=\"0\">\n%s</testsuite></testsuites>\n",
			      suite.tests, suite.counts[FAILURE], suite.counts[ERROR],
			      suite.counts[SKIPPED], tb_text_or(suite.cases.data, ""));
	free(suite.cases.data);
	tb_index_free(&suite.names);
	return xml;
}
