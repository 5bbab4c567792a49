/* Questions that several rules and recommendations ask of a report. */
#pragma once

#include "probe/runtimes/runtimes.h"
#include "report/report.h"

/* NAN leaves a row out. */
typedef double tb_score_fn(const struct tb_row *row);

/* The measured row that scores highest, if that is at least `least`; else NULL. */
const struct tb_row *tb_top_row(const struct tb_report *report, tb_score_fn *score, double least);
/* Whether their ids differ in that axis at most. */
bool tb_same_but_for(const char *id, const char *other_id, const char *axis);
/* That of the row's pool. Work that needs no pool is as deployable as any. */
enum tb_standing tb_standing_of(const struct tb_row *row);
/* The pool that it ran on, or NULL. */
const char *tb_runtime_of(const struct tb_row *row);

/* Whether the user's program was seen to load that runtime. */
bool tb_row_loaded(const struct tb_row *row, const char *runtime);

/* The value of that part of the budget's evidence, or NAN. */
double tb_evidence_value(const struct tb_budget_facts *budget, enum tb_limited_by limit);
/* The threads that an OpenMP program will start on the machine, or NAN. */
double tb_openmp_team(const struct tb_machine_facts *machine);
/* The variable that takes a plain count of threads for that runtime, or NULL. */
const char *tb_count_variable(const struct tb_machine_facts *machine, const char *runtime);
/* Which of these variables makes OpenMP bind its threads, or NULL. */
const char *tb_binding_variable(const struct tb_dict *variables);

/* Whether a watched process has loaded that runtime. */
bool tb_has_runtime(const struct tb_process_facts *process, const char *runtime);
/* Whether it has loaded it, and was not seen to leave it unused. */
bool tb_uses_runtime(const struct tb_process_facts *process, const char *runtime);
/* The runtime that it uses and that has one pool for all callers, or NULL. */
const struct tb_runtime *tb_shared_pool(const struct tb_process_facts *process);
bool tb_has_openmp(const struct tb_process_facts *process);
/* The number that a variable of the process starts with, or NAN. */
double tb_variable_number(const struct tb_process_facts *process, const char *name);
const char *tb_process_name(const struct tb_process_facts *process);
