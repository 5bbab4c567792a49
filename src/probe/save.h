/* A saved machine: a tree with the files that probe reads, and a few of its own under tbench/. */
#pragma once

#include "probe/machine.h"

/* The folder must be new or empty. It is written whole or not at all. */
bool tb_machine_save(const struct tb_machine *machine, const char *folder, struct tb_error *err);
/* Refuses a tree from a newer tbench. One that no tbench wrote is fine. */
bool tb_check_saved_version(const char *root, struct tb_error *err);
