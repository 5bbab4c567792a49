/* The parser for /proc/PID/stat. It takes text and opens no file, so it works on any system. */
#pragma once

#include <stdint.h>

#include "util/text.h"

struct tb_proc_stat {
	char name[32];
	char state;
	long parent, threads;
	int cpu; /* the one that it ran on last */
	double user_ticks, system_ticks, minor_faults, major_faults, started_ticks, rss_pages;
	double children_user_ticks, children_system_ticks; /* of those that it has waited for */
	double children_faults;
	uint64_t stack_start; /* of the main thread; 0 if it may not be read */
	bool is_forked;	      /* and has started no other program since */
};

/* False if `line` is NULL or is cut short before the state. The name may hold any byte. */
bool tb_parse_proc_stat(const char *line, struct tb_proc_stat *stat);
/* Converts a time from that file. */
double tb_ticks_to_ns(double ticks);
