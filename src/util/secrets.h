/*
 * Secrets are found in two steps. First they are learnt, from where they stand: after a name such
 * as --auth-token, in a URL, or in a variable such as WANDB_API_KEY. Then their values are masked
 * wherever else they appear.
 */
#pragma once

#include "util/index.h"

/* Stands for the first secret that is masked. Later ones get a number, so that they stay apart. */
#define TB_MASK_WORD "REDACTED"

/* All zeros is none. */
struct tb_secrets {
	struct tb_index values;
	struct tb_numbers mask_numbers; /* for each value; 0 until it has been masked */
	unsigned masked;
};

/* From any text, such as a shell line or a program's output. */
void tb_learn_text(struct tb_secrets *secrets, const char *text);
/* From a command's words, each of which may have spaces. */
void tb_learn_command(struct tb_secrets *secrets, const struct tb_strings *words);
/* From a variable or an axis. `value` may be NULL. */
void tb_learn_named(struct tb_secrets *secrets, const char *name, const char *value);
/* From a list of NAME=VALUE. */
void tb_learn_environment(struct tb_secrets *secrets, const struct tb_strings *env);

/* Replaces *text, which may be NULL, if it holds any of them. */
void tb_mask(struct tb_secrets *secrets, char **text);
void tb_secrets_free(struct tb_secrets *secrets);
