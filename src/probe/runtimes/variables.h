/* The environment's thread variables: which are set, which are bad, and what to set. */
#pragma once

#include "probe/machine.h"

/* Those that are set, by name. */
cJSON *tb_thread_variables(const struct tb_strings *env);
/* Adds "variables", "bad_variables" and "runtimes" to the report's machine. */
void tb_describe_variables(cJSON *json, const struct tb_machine *machine);

/*
 * The variables that give the runtimes these counts, as an object; null is one to unset. What the
 * machine's environment has validly set is left alone, and nothing is set that would override it.
 */
cJSON *tb_settings(const struct tb_machine *machine, unsigned threads, unsigned max_threads);
/* Gives `threads` to every runtime, whatever is set, but for those that read one of `spared`. */
void tb_force_threads(struct tb_strings *env, unsigned threads, const cJSON *spared);
void tb_apply_settings(struct tb_strings *env, const cJSON *settings);
/* Lines for a POSIX shell. */
char *tb_settings_script(const cJSON *settings);
