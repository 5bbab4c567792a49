/* Findings. Each rule reads a report, and nothing else, and adds what it finds. */
#pragma once

#include "report/series.h"

typedef void tb_rule_fn(struct tb_report *report);

/* Applies the rules for an occasion: a kind of report, or "exec", or "pin". */
void tb_advise(struct tb_report *report, const char *occasion);

/* The machine's entry for that runtime, or NULL. */
const cJSON *tb_runtime_named(const cJSON *machine, const char *name);
/* Which of the "variables" of a machine or a process makes OpenMP bind its threads, or NULL. */
const char *tb_binding_variable(const cJSON *machine);

/* The measured row that scores highest, if that is at least `least`; else NULL. */
const struct tb_row *tb_worst_row(const struct tb_report *report,
				  double (*score)(const struct tb_row *row), double least);
/* Adds to "recommendations" the smallest value of `axis` within 5% of the best, and returns it. */
cJSON *tb_recommend(struct tb_report *report, const struct tb_series *series, const char *axis);

/* 2 for a runtime that users can deploy, 1 for the model of one, 0 for a reference line. */
int tb_pool_standing(const struct tb_row *row);

/* Adds the serial fraction, the gain over today and lines to paste. */
void tb_recommend_for_program(const struct tb_report *report, const struct tb_series *series,
			      cJSON *advice);

tb_rule_fn tb_rule_best_threads, tb_rule_program_ignores_threads, tb_rule_best_workers;
tb_rule_fn tb_rule_watch_too_short, tb_rule_oversubscribed, tb_rule_thread_churn,
	tb_rule_pinned_together, tb_rule_watch_throttled, tb_rule_watched_runtimes;
tb_rule_fn tb_rule_fastest_runtime, tb_rule_paying_grain, tb_rule_team_per_caller,
	tb_rule_workspace_spills, tb_rule_core_kinds;
tb_rule_fn tb_rule_noisy_samples, tb_rule_two_peaks, tb_rule_other_load, tb_rule_run_throttled,
	tb_rule_old_blas_kernel, tb_rule_blas_ignores_variable;
tb_rule_fn tb_rule_streams_collide, tb_rule_streams_exceed_queues, tb_rule_launch_bound,
	tb_rule_device_full, tb_rule_smallest_pool;
tb_rule_fn tb_rule_runtimes_exceed_budget, tb_rule_task_limit, tb_rule_efficiency_cores,
	tb_rule_launcher;
tb_rule_fn tb_rule_slurm_not_enforced, tb_rule_pod_without_limit, tb_rule_power_saving,
	tb_rule_machine_loaded, tb_rule_workers_exceed_budget, tb_rule_pinning_under_quota,
	tb_rule_rank_lacks_node;
tb_rule_fn tb_rule_bad_thread_variable, tb_rule_variables_override, tb_rule_variable_breaks_runtime,
	tb_rule_binding_shrinks_mask;
tb_rule_fn tb_rule_cases_exceed_budget, tb_rule_threads_refused;
