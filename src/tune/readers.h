/* Which of a case's variables its program reads. A count of threads sets those of every runtime. */
#pragma once

#include "probe/machine.h"
#include "run/case.h"

/*
 * A new dict with the case's settings, less the counts whose variable is named nowhere in the
 * program's command, its scripts or `code_files`. If no code file was seen, it has them all.
 */
struct tb_dict tb_settings_that_are_read(const struct tb_machine *machine, const struct tb_case *of,
					 const struct tb_strings *code_files);
