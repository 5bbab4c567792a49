#pragma once

#include "probe/machine.h"
#include "run/plan.h"

/* The environment that a case's child process starts in. */
struct tb_strings tb_case_env(const struct tb_machine *machine, const struct tb_case *of);
/* Of a program's case: what it sets, as tb_apply_settings() takes it. */
struct tb_dict tb_case_settings(const struct tb_case *of);
