/* What a report says of a watched process tree: totals, groups of threads, and processes. */
#pragma once

#include "report/account.h"
#include "util/dict.h"
#include "util/record.h"

/* Follows the name of an OpenMP runtime that a process has loaded from a second file. */
#define TB_SECOND_COPY " again"

#define TB_STRUCTS_OF "report/watch.def"
#include "util/record_rows.h"
