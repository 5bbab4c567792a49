#include "report/conclusions.h"

#include "report/interval.h"
#include "util/fields.h"

const char *const tb_severity_names[] = { "info", "warning", "error", NULL };

static bool unless_for_threads(const void *recommendation)
{
	return !((const struct tb_recommendation *)recommendation)->limit;
}

static const struct tb_field finding_fields[] = {
	{ TB_FIELD(tb_finding, id) },
	{ TB_FIELD_AS(tb_finding, severity, TB_ENUM_OF(tb_severity_names, TB_INFO)) },
	{ TB_FIELD(tb_finding, message) },
	{ TB_FIELD(tb_finding, fix) },
	{ 0 },
};
const struct tb_type tb_finding_type = TB_RECORD_TYPE(tb_finding, finding_fields);

static const struct tb_field recommendation_fields[] = {
	{ TB_FIELD(tb_recommendation, id) },
	{ TB_FIELD(tb_recommendation, benchmark) },
	{ TB_FIELD(tb_recommendation, title), tb_when_unknown },
	{ TB_FIELD(tb_recommendation, axis) },
	{ TB_FIELD(tb_recommendation, value) },
	{ TB_FIELD(tb_recommendation, best) },
	{ TB_FIELD(tb_recommendation, least) },
	{ TB_FIELD(tb_recommendation, gain) },
	{ TB_FIELD_AS(tb_recommendation, interval, &tb_interval_type) },
	{ TB_FIELD(tb_recommendation, note) },
	{ TB_FIELD(tb_recommendation, cannot_tell) },
	{ TB_FIELD(tb_recommendation, pool), unless_for_threads },
	{ TB_FIELD(tb_recommendation, rule_of_thumb), unless_for_threads },
	{ TB_FIELD(tb_recommendation, limit), unless_for_threads },
	{ TB_FIELD(tb_recommendation, evidence), unless_for_threads },
	{ TB_FIELD(tb_recommendation, serial_fraction), unless_for_threads },
	{ TB_FIELD_AS(tb_recommendation, stack, &tb_speedup_stack_type), tb_when_unknown },
	{ TB_FIELD_AS(tb_recommendation, headline, &tb_usually_true_type) },
	{ 0 },
};
const struct tb_type tb_recommendation_type =
	TB_RECORD_TYPE(tb_recommendation, recommendation_fields);
