/*
 * What the runner and a child process say to each other for one observation: a request (see
 * trial.h) and a reply. They are JSON only on the way.
 */
#pragma once

#include "bench/support/trial.h"
#include "report/row.h"
#include "report/watch.h"

#define TB_OBSERVE_ROLE "observe"

#define TB_STRUCTS_OF "run/protocol.def"
#include "util/record_rows.h"
