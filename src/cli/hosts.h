/*
 * A host list names the nodes of a fleet, in the form that a batch system or an MPI launcher uses.
 * Those forms put counts, settings and queues beside the names, and only the names are kept.
 */
#pragma once

#include "util/text.h"

/* Adds each host of the text once, in its order. On failure, `hosts` is left as it was. */
bool tb_parse_hosts(const char *text, struct tb_strings *hosts, struct tb_error *err);
