/* Whether values that should be alike fall into groups instead. */
#pragma once

#include <stddef.h>

/*
 * How many of the values, which ascend, are in the lowest group: all of them, unless a clear gap
 * parts them. The noise within a group is never assumed to be below `least_deviation`. `level` is
 * about the chance that noise alone is taken for groups.
 */
size_t tb_lowest_group(const double *sorted, size_t count, double least_deviation, double level);
