#pragma once

#include "probe/machine.h"
#include "run/plan.h"

/* The environment that a case's child process starts in. */
struct tb_strings tb_case_env(const struct tb_machine *machine, const struct tb_case *of);
