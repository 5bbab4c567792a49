#include "advice/advice.h"

static const struct {
	const char *occasions;
	tb_rule_fn *apply;
} rules[] = {
	{ "probe exec run watch", tb_rule_bad_thread_variable },
	{ "probe exec", tb_rule_launcher },
	{ "probe exec", tb_rule_runtimes_exceed_budget },
	{ "probe exec", tb_rule_task_limit },
	{ "probe exec", tb_rule_binding_shrinks_mask },
	{ "probe exec", tb_rule_pod_without_limit },
	{ "probe exec", tb_rule_workers_exceed_budget },
	{ "pin", tb_rule_pinning_under_quota },
	{ "probe", tb_rule_variables_override },
	{ "probe", tb_rule_variable_breaks_runtime },
	{ "probe", tb_rule_efficiency_cores },
	{ "probe", tb_rule_slurm_not_enforced },
	{ "probe run", tb_rule_power_saving },
	{ "probe", tb_rule_machine_loaded },
	{ "run", tb_rule_cases_exceed_budget },
	{ "run", tb_rule_threads_refused },
	{ "run", tb_rule_rank_lacks_node },
	{ "run", tb_rule_streams_collide },
	{ "run", tb_rule_streams_exceed_queues },
	{ "run", tb_rule_launch_bound },
	{ "run", tb_rule_device_full },
	{ "run", tb_rule_fastest_runtime },
	{ "run", tb_rule_paying_grain },
	{ "run", tb_rule_team_per_caller },
	{ "run", tb_rule_workspace_spills },
	{ "run", tb_rule_core_kinds },
	{ "run", tb_rule_other_load },
	{ "run", tb_rule_run_throttled },
	{ "run", tb_rule_old_blas_kernel },
	{ "run", tb_rule_blas_ignores_variable },
	{ "run", tb_rule_noisy_samples },
	{ "run", tb_rule_two_peaks },
	{ "run", tb_rule_smallest_pool },
	{ "run", tb_rule_best_threads },
	{ "run", tb_rule_program_ignores_threads },
	{ "run", tb_rule_best_workers },
	{ "watch", tb_rule_oversubscribed },
	{ "watch", tb_rule_pinned_together },
	{ "watch", tb_rule_watch_throttled },
	{ "watch", tb_rule_thread_churn },
	{ "watch", tb_rule_watched_runtimes },
	{ "watch", tb_rule_watch_too_short },
};

void tb_advise(struct tb_report *report, const char *occasion)
{
	for (size_t i = 0; i < TB_COUNT(rules); i++)
		if (tb_has_word(rules[i].occasions, " ", occasion))
			rules[i].apply(report);
}

const struct tb_row *tb_worst_row(const struct tb_report *report,
				  double (*score)(const struct tb_row *row), double least)
{
	const struct tb_row *worst = NULL;
	TB_EACH(row, &report->results)
		if (row->status == TB_OK && score(row) >= least &&
		    (!worst || score(row) > score(worst)))
			worst = row;
	return worst;
}

cJSON *tb_recommend(struct tb_report *report, const struct tb_series *series, const char *axis)
{
	const struct tb_row *enough = tb_series_enough(series), *best = tb_series_best(series),
			    *first = series->rows.items[0];
	cJSON *list = tb_json_at(report->json, "recommendations");
	cJSON *json = tb_json_push_object(
		list ? list : tb_json_set(report->json, "recommendations", cJSON_CreateArray()));
	tb_json_set_text(json, "id", series->id);
	tb_json_set_text(json, "benchmark", enough->benchmark);
	tb_json_set_text(json, "axis", axis);
	tb_json_set_number(json, "value", tb_json_number(enough->axes, axis));
	tb_json_set_number(json, "best", tb_json_number(best->axes, axis));
	tb_json_set_number(json, "least", tb_json_number(first->axes, axis));
	tb_json_set_number(json, "gain", tb_row_gain(enough, first));
	return json;
}
