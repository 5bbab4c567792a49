/* How to start a program just as a case did. */
#pragma once

#include "probe/machine.h"
#include "report/tuning.h"
#include "run/case.h"

/* Fills in the lines and their parts. `code_files` are those that the program was seen to have. */
void tb_add_start(struct tb_tuning *tuning, const struct tb_machine *machine,
		  const struct tb_case *of, const struct tb_strings *code_files);
