/* Takes the secrets out of a report, so that it can be published. */
#pragma once

#include "report/report.h"

/*
 * They are those of its own commands, axes and messages, of this process's environment, and of
 * `other_env`, which may be NULL. A command that differs only in its secrets gets the same ids, so
 * it still matches its baseline.
 */
void tb_mask_report(struct tb_report *report, const struct tb_strings *other_env);
