/*
 * A Mac describes its processors in sysctl values. They are read through a callback, so that any
 * system can test this with recorded values.
 */
#pragma once

#include "probe/cpu/topology.h"

/* A new string with the value, numbers in decimal; or NULL if there is no such name. */
typedef char *tb_sysctl_fn(const char *name, const void *context);

bool tb_sysctl_topology(tb_sysctl_fn *get, const void *context, struct tb_topology *topology,
			struct tb_error *err);
