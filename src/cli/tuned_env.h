/* Which of a tuned report's variables may be applied. A file must not choose which code runs. */
#pragma once

/* A new string with as much of the value as can name no program or library; NULL if none. */
char *tb_plain_part(const char *name, const char *value);
