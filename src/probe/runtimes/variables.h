/* The environment's thread variables: which are set, which are bad, and what to set. */
#pragma once

#include "probe/machine.h"

/* Those that are set. The caller frees the dict. */
struct tb_dict tb_thread_variables(const struct tb_strings *env);
/* Adds "variables", "bad_variables" and "runtimes" to the report's machine. */
void tb_describe_variables(struct tb_machine_facts *facts, const struct tb_machine *machine);

/*
 * The variables that give the runtimes these counts; a null is one to unset. What the
 * machine's environment has validly set is left alone, and nothing is set that would override it.
 */
struct tb_dict tb_settings(const struct tb_machine *machine, unsigned threads,
			   unsigned max_threads);
/* Gives `threads` to every runtime, whatever is set, but for those that read one of `spared`. */
void tb_force_threads(struct tb_strings *env, unsigned threads, const struct tb_dict *spared);
void tb_apply_settings(struct tb_strings *env, const struct tb_dict *settings);
/* A new string, with lines for a POSIX shell. */
char *tb_settings_script(const struct tb_dict *settings);
