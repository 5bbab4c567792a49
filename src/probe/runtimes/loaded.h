/* Which runtimes a live process has loaded. */
#pragma once

#include "util/dict.h"

/* Adds each library's path, with its runtime's name. `maps` is its /proc/PID/maps, or NULL. */
void tb_add_mapped_runtimes(long pid, const char *maps, struct tb_dict *runtimes);
