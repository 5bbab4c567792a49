#pragma once

#include "probe/machine.h"
#include "run/plan.h"

/* The environment that a case's worker starts in. */
struct tb_strings tb_worker_env(const struct tb_machine *machine, const struct tb_case *of);
