/* The environment's thread variables: which are set, which are bad, and what to set. */
#pragma once

#include "probe/machine.h"

/* Adds "variables", "bad_variables" and "runtimes" to the report's machine. */
void tb_describe_variables(cJSON *json, const struct tb_machine *machine);

/*
 * The variables that give the runtimes these counts, as an object; null is one to unset. What the
 * machine's environment has validly set is left alone, and nothing is set that would override it.
 */
cJSON *tb_settings(const struct tb_machine *machine, unsigned threads, unsigned max_threads);
/* Gives every runtime `threads`, whatever is set. */
void tb_force_threads(struct tb_strings *env, unsigned threads);
void tb_apply_settings(struct tb_strings *env, const cJSON *settings);
/* Lines for a POSIX shell. */
char *tb_settings_script(const cJSON *settings);
