/* Shell lines that start a program just as a case did. Each function returns a new string. */
#pragma once

#include "probe/machine.h"
#include "run/case.h"

/* With a server it is the server's, in which {port} is left for the user. */
char *tb_command_line(const struct tb_machine *machine, const struct tb_case *of);

/* NULL without a server. */
char *tb_load_line(const struct tb_machine *machine, const struct tb_case *of);

/* NULL if it had all that are allowed. */
char *tb_bound_cpus(const struct tb_machine *machine, const struct tb_case *of);
