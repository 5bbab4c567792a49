#include "tune/answer.h"

#include "run/case_env.h"
#include "tune/line.h"

#include <math.h>
#include <stdlib.h>

const struct tb_row *tb_objective_row(const struct tb_tally *tally)
{
	return tally->figures.count ? &tally->figures.items[0] : &tally->row;
}

double tb_work_done(const struct tb_tally *tally)
{
	return tally->figures.count ? 1 : tb_case_copies(tally->of);
}

bool tb_do_the_same_work(const struct tb_case *one, const struct tb_case *other)
{
	return !one->program->server && tb_case_copies(one) == tb_case_copies(other);
}

char *tb_changes_in_words(const struct tb_case *of, const struct tb_case *today)
{
	struct tb_text words = { 0 };
	TB_EACH(label, &of->labels) {
		const struct tb_entry *usual =
			today ? tb_dict_find(&today->labels, label->name) : NULL;
		char *value = tb_entry_show(label);
		char *usual_value = usual ? tb_entry_show(usual) : NULL;
		bool is_unset =
			tb_equal(label->name, TB_THREADS) && tb_equal(value, TB_INHERITED_THREADS);
		if (value && !tb_equal(value, usual_value) && (today || !is_unset) &&
		    !tb_strings_has(&of->neutral_axes, label->name)) {
			tb_text_separate(&words, " ");
			tb_text_add(&words, "%s=%s", label->name, value);
		}
		free(value);
		free(usual_value);
	}
	char *text = tb_text_take(&words);
	if (*text == '\0')
		tb_replace(&text, NULL);
	return text;
}

void tb_start_answer(struct tb_tuning *tuning, const struct tb_tally *today)
{
	tb_record_start(&tb_tuning_type, tuning);
	tuning->objective = tb_strdup(tb_dict_text(&tb_objective_row(today)->axes, TB_METRIC));
	tuning->baseline = tb_changes_in_words(today->of, NULL);
	TB_EACH(bound, &today->of->program->bounds)
		*TB_PUSH(&tuning->limits) =
			(struct tb_bound_facts){ .metric = tb_strdup(bound->metric),
						 .value = bound->value,
						 .text = tb_bound_in_words(bound) };
}

struct tb_candidate *tb_add_candidate(struct tb_tuning *tuning, const struct tb_tally *tally,
				      const char *settings)
{
	const struct tb_bounds *bounds = &tally->of->program->bounds;
	struct tb_candidate *candidate = TB_PUSH(&tuning->candidates);
	*candidate = (struct tb_candidate){ .settings = tb_strdup(
						    tb_text_or(settings, TB_TODAYS_SETTINGS)),
					    .copies = tb_case_copies(tally->of) };
	TB_EACH(figure, &tally->figures)
		tb_strings_add(&candidate->rows, figure->id);
	if (tally->figures.count == 0)
		tb_strings_add(&candidate->rows, tally->row.id);
	if (bounds->count && tally->figures.count && tally->row.status == TB_OK)
		candidate->limits =
			tb_strdup(tb_keeping_names[tb_bounds_keeping(bounds, &tally->figures)]);
	return candidate;
}

void tb_set_start(struct tb_tuning *tuning, const struct tb_machine *machine,
		  const struct tb_case *chosen)
{
	struct tb_dict settings = tb_case_settings(chosen);
	TB_EACH(setting, &settings)
		tb_dict_set_shown(&tuning->env, setting);
	tb_dict_free(&settings);
	TB_EACH(value, &chosen->values)
		if (!tb_strings_has(&chosen->neutral_axes, value->name))
			tb_dict_set(&tuning->axes, value);
	tuning->workers = fmax(1, tb_dict_number(&chosen->values, TB_WORKERS));
	tuning->cpus = tb_bound_cpus(machine, chosen);
	tuning->command_line = tb_command_line(machine, chosen);
	tuning->load_line = tb_load_line(machine, chosen);
}
