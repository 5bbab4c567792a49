/* An environment as a list of NAME=VALUE strings: our own, a child's, or another process's. */
#pragma once

#include "util/text.h"

struct tb_strings tb_env_of_this_process(void);
/* NULL when unset. */
const char *tb_env_get(const struct tb_strings *env, const char *name);
void tb_env_set(struct tb_strings *env, const char *name, const char *value);
void tb_env_unset(struct tb_strings *env, const char *name);
