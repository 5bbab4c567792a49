/* A row's history is its figures over many reports, with the steps between its levels. */
#pragma once

#include "report/comparison.h"

#define TB_STRUCTS_OF "report/row_history.def"
#include "util/record_rows.h"

/* A new string: the start of the commit's hash, or else the label. */
char *tb_commit_name(const char *commit, const char *label);
