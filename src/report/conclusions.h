/* What a report concludes: findings, and recommended counts. The rules in advice/ make them. */
#pragma once

#include "report/account.h"
#include "stats/summary.h"
#include "util/record.h"

enum tb_severity { TB_INFO, TB_WARNING, TB_ERROR };
/* In the order of the enum, then NULL. */
extern const char *const tb_severity_names[];

#define TB_STRUCTS_OF "report/conclusions.def"
#include "util/record_rows.h"
