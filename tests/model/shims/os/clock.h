/* Takes the place of the clock, which would make no two executions alike. */
#pragma once

#include <stdint.h>

/* The test defines this. */
int64_t read_clock(unsigned line);
#define tb_now_ns() read_clock(__LINE__)
