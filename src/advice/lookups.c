#include "advice/lookups.h"

#include <math.h>
#include <strings.h>

#include "report/id.h"
#include "util/number.h"

const struct tb_row *tb_top_row(const struct tb_report *report, tb_score_fn *score, double least)
{
	const struct tb_row *top = NULL;
	TB_EACH(row, &report->results)
		if (row->status == TB_OK && score(row) >= least &&
		    (!top || score(row) > score(top)))
			top = row;
	return top;
}

bool tb_same_but_for(const char *id, const char *other_id, const char *axis)
{
	char *first = tb_id_without(id, axis);
	char *second = tb_id_without(other_id, axis);
	bool same = tb_equal(first, second);
	free(first);
	free(second);
	return same;
}

enum tb_standing tb_standing_of(const struct tb_row *row)
{
	return row->traits.runtime_axis ? row->traits.standing : TB_DEPLOYABLE;
}

const char *tb_runtime_of(const struct tb_row *row)
{
	return tb_dict_text(&row->axes, row->traits.runtime_axis);
}

bool tb_row_loaded(const struct tb_row *row, const char *runtime)
{
	return runtime && tb_has_word(tb_row_detail(row, TB_RUNTIMES_SEEN), " ", runtime);
}

double tb_evidence_value(const struct tb_budget_facts *budget, enum tb_limited_by limit)
{
	TB_EACH(evidence, &budget->evidence)
		if (evidence->limit == limit)
			return evidence->value;
	return NAN;
}

double tb_openmp_team(const struct tb_machine_facts *machine)
{
	TB_EACH(runtime, &machine->runtimes)
		if (tb_runtime_or_blank(runtime->name)->is_openmp)
			return runtime->threads;
	return NAN;
}

const char *tb_count_variable(const struct tb_machine_facts *machine, const char *runtime)
{
	const struct tb_runtime_facts *facts = tb_runtime_facts_of(machine, runtime);
	const struct tb_runtime *known = tb_runtime_named(runtime);
	if (!facts || !known || known->setting)
		return NULL;
	return facts->set_by;
}

const char *tb_binding_variable(const struct tb_dict *variables)
{
	static const char *const names[] = { "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY" };
	if (strcasecmp(tb_text_or(tb_dict_text(variables, "OMP_PROC_BIND"), ""), "false") == 0)
		return NULL;
	for (size_t i = 0; i < TB_COUNT(names); i++)
		if (*tb_text_or(tb_dict_text(variables, names[i]), ""))
			return names[i];
	return NULL;
}

bool tb_has_runtime(const struct tb_process_facts *process, const char *runtime)
{
	return tb_dict_find(&process->runtimes, runtime) != NULL;
}

bool tb_uses_runtime(const struct tb_process_facts *process, const char *runtime)
{
	return tb_has_runtime(process, runtime) &&
	       !tb_strings_has(&process->idle_runtimes, runtime);
}

const struct tb_runtime *tb_shared_pool(const struct tb_process_facts *process)
{
	TB_EACH_RUNTIME(runtime)
		if (runtime->has_one_pool && tb_uses_runtime(process, runtime->name))
			return runtime;
	return NULL;
}

bool tb_has_openmp(const struct tb_process_facts *process)
{
	TB_EACH(runtime, &process->runtimes)
		if (tb_runtime_or_blank(runtime->name)->is_openmp)
			return true;
	return false;
}

double tb_variable_number(const struct tb_process_facts *process, const char *name)
{
	return tb_leading_number(tb_dict_text(&process->variables, name));
}

const char *tb_process_name(const struct tb_process_facts *process)
{
	return tb_text_or(process->name, "?");
}
