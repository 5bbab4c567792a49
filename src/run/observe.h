/* One observation of one case, inside the child process that was started for it. */
#pragma once

#include "util/json.h"

/* Takes the request of protocol.h, and returns the reply, which the caller frees. */
cJSON *tb_observe(const cJSON *request);
