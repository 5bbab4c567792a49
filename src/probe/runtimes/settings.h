/*
 * What to set, so that the runtimes keep to a count of threads. Settings are a dict of variables,
 * in which a null is one to unset. For a variable that holds a list, such as JAVA_TOOL_OPTIONS,
 * they have only what to add, so that the user's own part is neither lost nor recorded.
 */
#pragma once

#include "probe/machine.h"
#include "probe/runtimes/runtimes.h"

/* Lists what tbench has set, as NAME=COUNT with commas between, to tell that from the user's. */
#define TB_OWN_SETTINGS "TBENCH_SETTINGS"

struct tb_wanted {
	unsigned threads, max_threads;
	bool is_exact; /* the user gave the count, or that of all processes: none is to divide it */
};

/*
 * Lowers each runtime whose default is above those counts. What the user has validly set is left
 * alone, and nothing is set that would override it. What tbench set earlier is not raised.
 */
struct tb_dict tb_settings(const struct tb_machine *machine, struct tb_wanted wanted);
/* Gives `threads` to every runtime, whatever is set, but for those that read one of `spared`. */
struct tb_dict tb_forced_settings(unsigned threads, const struct tb_dict *spared);
/* Adds one runtime's variable. */
void tb_set_count(struct tb_dict *settings, const struct tb_runtime *runtime, unsigned count);

void tb_apply_settings(struct tb_strings *env, const struct tb_dict *settings);
/* A new string with NAME=VALUE for a POSIX shell, which adds to a list. */
char *tb_setting_for_shell(const char *name, const char *value);
/* A new string, with lines for a POSIX shell. */
char *tb_settings_script(const struct tb_dict *settings);
