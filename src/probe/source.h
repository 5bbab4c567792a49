/* The commit that a run measures. */
#pragma once

#include "report/report.h"

/* By the CI service's variables, or else by git in the current folder. Absent if neither knows. */
struct tb_source tb_read_source(void);
