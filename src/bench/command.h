/* The user's own program as a benchmark. */
#pragma once

#include "bench/support/bench.h"

extern const struct tb_bench tb_bench_command;
