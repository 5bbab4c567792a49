/* Recognises a command that starts several copies of a program, such as torchrun or mpirun. */
#pragma once

#include "util/text.h"

struct tb_launch_command {
	const char *name; /* NULL if it is no launcher */
	double copies;	  /* NAN unless it is certain, and all of them are on this host */
	bool one_per_gpu; /* that is then the count */
	bool one_per_cpu;
	bool binds;	/* a copy may get fewer CPUs than its share */
	bool is_server; /* it forks its copies, so no command can be put in front of each */
};

struct tb_launch_command tb_launch_command_of(const struct tb_strings *command,
					      const struct tb_strings *env);
