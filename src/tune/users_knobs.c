#include "tune/users_knobs.h"

#include <math.h>

#include "util/number.h"

/* The rest are kept for tbench's own. */
enum { MOST_USERS_KNOBS = TB_MOST_KNOBS / 2 };

/* Counts and sizes matter by their ratios. */
static double position_of(const char *text)
{
	double number;
	return tb_parse_real(text, &number) && number > 0 ? log2(number) : NAN;
}

static struct tb_knob knob_of(const struct tb_dimension *dimension)
{
	struct tb_knob knob = { .axis = tb_strdup(dimension->axis.name) };
	TB_EACH(value, &dimension->values) {
		struct tb_level *level = TB_PUSH(&knob.levels);
		*level = (struct tb_level){ .value = tb_strdup(value->text),
					    .label = tb_strdup(value->label),
					    .position = position_of(value->text) };
		if (dimension->sweep && dimension->sweep->is_variable)
			tb_dict_set_text(&level->variables, dimension->sweep->name, value->text);
	}
	return knob;
}

bool tb_users_knobs(struct tb_grid *grid, struct tb_knobs *knobs, struct tb_error *err)
{
	if (grid->request->sweeps.count > MOST_USERS_KNOBS) {
		tb_error_cause(err, "tune takes at most %d axes", MOST_USERS_KNOBS);
		return tb_fail_fix(err, "keep those that are likely to matter most");
	}
	if (!tb_grid_add_axes(grid, err))
		return false;
	TB_EACH(dimension, &grid->dimensions)
		if (dimension->sweep || dimension->values.count > 1)
			*TB_PUSH(knobs) = knob_of(dimension);
	return true;
}

struct tb_case tb_case_of(struct tb_grid *grid, const struct tb_knobs *knobs,
			  const struct tb_setting *setting, const char *stage)
{
	struct tb_additions additions = { .stage = stage };
	struct tb_value values[TB_MOST_KNOBS];
	TB_EACH(dimension, &grid->dimensions)
		dimension->chosen = dimension->values.items;
	for (size_t i = 0; i < knobs->count; i++) {
		const struct tb_knob *knob = &knobs->items[i];
		const struct tb_level *level = &knob->levels.items[setting->levels[i]];
		values[i] = (struct tb_value){ level->value, level->label };
		TB_EACH(dimension, &grid->dimensions)
			if (tb_equal(dimension->axis.name, knob->axis))
				dimension->chosen = &values[i];
		TB_EACH(variable, &level->variables)
			if (!knob->axis)
				tb_dict_set(&additions.variables, variable);
		additions.cpus = tb_text_or(level->cpus, additions.cpus);
	}
	struct tb_case item = tb_grid_case(grid, &additions);
	TB_EACH(dimension, &grid->dimensions)
		dimension->chosen = NULL;
	tb_dict_free(&additions.variables);
	return item;
}

struct tb_plan tb_sample_plan(struct tb_grid *grid, const struct tb_knobs *knobs)
{
	struct tb_plan plan = { 0 };
	*TB_PUSH(&plan) = tb_case_of(grid, knobs, &tb_today, NULL);
	for (size_t i = 0; i < knobs->count; i++) {
		struct tb_setting turned = tb_setting_with(&tb_today, i, 1);
		if (knobs->items[i].levels.count > 1)
			*TB_PUSH(&plan) = tb_case_of(grid, knobs, &turned, NULL);
	}
	return plan;
}
