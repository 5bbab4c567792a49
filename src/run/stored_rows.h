/* A file does not store a row's traits, so they are found again as a run would find them. */
#pragma once

#include "report/report.h"

/* Leaves alone the rows that are no built-in benchmark's. */
void tb_restore_traits(struct tb_report *report);
