#include "run/case.h"

#include <math.h>

#include "report/id.h"

char *tb_case_id(const struct tb_case *of, const char *figure)
{
	struct tb_dict axes = { 0 };
	TB_EACH(label, &of->labels)
		if (!tb_strings_has(&of->neutral_axes, label->name))
			tb_dict_set(&axes, label);
	if (figure)
		tb_dict_set_text(&axes, TB_METRIC, figure);
	const char *name = of->program && of->program->name ? of->program->name : of->bench->name;
	char *id = tb_id_make(name, &axes);
	tb_dict_free(&axes);
	return id;
}

struct tb_dict tb_case_changes(const struct tb_case *of, const struct tb_case *other)
{
	struct tb_dict changes = { 0 };
	TB_EACH(label, &of->labels) {
		char *value = tb_entry_show(label);
		char *others =
			other ? tb_entry_show(tb_dict_find(&other->labels, label->name)) : NULL;
		bool sets_nothing = tb_strings_has(&of->neutral_axes, label->name) ||
				    (tb_equal(label->name, TB_THREADS) &&
				     tb_equal(value, TB_INHERITED_THREADS));
		if (value && !tb_equal(value, others) && (other || !sets_nothing) &&
		    !tb_equal(label->name, TB_STAGE_AXIS))
			tb_dict_set_text(&changes, label->name, value);
		free(value);
		free(others);
	}
	return changes;
}

void tb_case_free(struct tb_case *of)
{
	free(of->id);
	free(of->cpus);
	tb_dict_free(&of->values);
	tb_dict_free(&of->labels);
	tb_dict_free(&of->variables);
	tb_strings_free(&of->neutral_axes);
}

double tb_case_workers(const struct tb_case *of)
{
	double threads = tb_dict_number(&of->values, TB_THREADS);
	if (isnan(threads))
		return NAN;
	threads *= fmax(1, of->traits.callers) * fmax(1, tb_dict_number(&of->values, TB_WORKERS));
	return fmax(threads, of->traits.streams);
}

double tb_copies_of(const struct tb_dict *axes, const char *server)
{
	return tb_mentions(server, TB_WORKERS) ? 1 : fmax(1, tb_dict_number(axes, TB_WORKERS));
}

bool tb_mentions(const char *text, const char *axis)
{
	char *placeholder = tb_format("{%s}", axis);
	bool mentioned = text && strstr(text, placeholder);
	free(placeholder);
	return mentioned;
}

bool tb_program_mentions(const struct tb_program *program, const char *axis)
{
	TB_EACH(word, &program->argv)
		if (tb_mentions(*word, axis))
			return true;
	return tb_mentions(program->prepare, axis) || tb_mentions(program->server, axis);
}
