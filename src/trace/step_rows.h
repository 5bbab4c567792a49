/* A trace's rows, by which it is compared with another: a sample is one step's time. */
#pragma once

#include "report/row.h"
#include "trace/device.h"

struct tb_rows tb_rows_of_steps(const struct tb_steady_part *part);
