/* Tells from a name, and from the look of its value, whether that value is a secret. */
#pragma once

#include <stdbool.h>

/* A shorter value would be masked all over a report, and protects nothing. */
enum { TB_SHORTEST_SECRET = 4 };

/* `name` is that of a variable, an option or a field, in any case and with any separators. */
bool tb_is_named_secret(const char *name, const char *value);
/* Whether the word starts as the tokens of a known service do. */
bool tb_is_known_token(const char *word);
/* The option that takes a password in that program, although its name does not say so; or NULL. */
const char *tb_password_option_of(const char *program);
