/*
 * hyperfine stores each command with the values of its parameters filled in. This recovers the
 * template that the user typed, such as "./app -j {threads}", by comparing the commands of a scan.
 */
#pragma once

#include "report/row.h"

/* Sets the detail TB_COMMAND_TEMPLATE of each row. `commands` has the command of each. */
void tb_recover_templates(struct tb_rows *rows, const struct tb_strings *commands);
