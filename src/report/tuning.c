#include "report/tuning.h"
#include "util/fields.h"

static const char *const answer_names[] = { "change",	   "keep",	  "unconfirmed",
					    "over-limits", "cannot-tell", NULL };

const char *const tb_keeping_names[] = { "met", "unsure", "missed" };

static const struct tb_field candidate_fields[] = {
	{ TB_FIELD(tb_candidate, settings) },  { TB_FIELD(tb_candidate, rows) },
	{ TB_FIELD(tb_candidate, copies) },    { TB_FIELD(tb_candidate, is_today) },
	{ TB_FIELD(tb_candidate, is_chosen) }, { TB_FIELD(tb_candidate, is_confirmation) },
	{ TB_FIELD(tb_candidate, limits) },    { 0 },
};

static const struct tb_field limit_fields[] = {
	{ TB_FIELD(tb_bound_facts, metric) },
	{ TB_FIELD(tb_bound_facts, value) },
	{ TB_FIELD(tb_bound_facts, text) },
	{ 0 },
};

static const struct tb_field tuning_fields[] = {
	{ TB_FIELD_AS(tb_tuning, answer, TB_ENUM_OF(answer_names, TB_CANNOT_TELL)) },
	{ TB_FIELD(tb_tuning, changed) },
	{ TB_FIELD(tb_tuning, axes) },
	{ TB_FIELD(tb_tuning, env) },
	{ TB_FIELD(tb_tuning, workers) },
	{ TB_FIELD(tb_tuning, cpus) },
	{ TB_FIELD(tb_tuning, command_line) },
	{ TB_FIELD(tb_tuning, load_line) },
	{ TB_FIELD(tb_tuning, gain) },
	{ TB_FIELD_AS(tb_tuning, interval, &tb_interval_type) },
	{ TB_FIELD(tb_tuning, rounds) },
	{ TB_FIELD(tb_tuning, changes) },
	{ TB_FIELD(tb_tuning, baseline) },
	{ TB_FIELD(tb_tuning, objective) },
	{ TB_FIELD(tb_tuning, trials) },
	{ TB_FIELD(tb_tuning, settings) },
	{ TB_FIELD(tb_tuning, note) },
	{ TB_FIELD(tb_tuning, why) },
	{ TB_FIELD_AS(tb_tuning, limits, TB_LIST_OF(tb_bound_facts, limit_fields)) },
	{ TB_FIELD_AS(tb_tuning, candidates, TB_LIST_OF(tb_candidate, candidate_fields)) },
	{ 0 },
};

const struct tb_type tb_tuning_type = TB_RECORD_TYPE(tb_tuning, tuning_fields);

const struct tb_row *tb_candidate_row(const struct tb_candidate *candidate, size_t place,
				      const struct tb_rows *results)
{
	if (place >= candidate->rows.count)
		return NULL;
	TB_EACH(row, results)
		if (tb_equal(row->id, candidate->rows.items[place]))
			return row;
	return NULL;
}
