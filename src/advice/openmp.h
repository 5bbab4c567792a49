/*
 * What watching shows of a process's OpenMP teams and idle threads. Some rules act on it, and one
 * says where it is not enough to judge by.
 */
#pragma once

#include "advice/rule.h"

/* The size of the teams that the process starts, by its variables. */
double tb_team_size(const struct tb_report *report, const struct tb_process_facts *process);
/* Its other threads were busy while the main one slept, but sampling could not see with what. */
bool tb_may_be_spinning(const struct tb_process_facts *process);
bool tb_was_told_to_spin(const struct tb_process_facts *process);
/* Adds a finding that it may be spinning, with the fix. */
void tb_found_possible_spinning(struct tb_finder *out, enum tb_severity severity,
				const struct tb_process_facts *process);
/* Adds to a fix the variables that make its runtimes' idle threads sleep. False if none does. */
bool tb_fix_spinning(struct tb_finder *out, const struct tb_process_facts *process);
