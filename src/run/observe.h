/* One observation of one case, in the child process's process. */
#pragma once

#include "util/json.h"

#define TB_OBSERVE_ROLE "observe"

/*
 * The request has "benchmark", "axes" and "context". The reply has "status", "counters" and
 * "details"; then "value", or "reason" and "fix" and for a skip "absent".
 */
cJSON *tb_observe(const cJSON *request);
