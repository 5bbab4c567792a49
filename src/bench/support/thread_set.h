/*
 * A thread set is a fixed number of threads, its members, that sleep between jobs. A job is a
 * function that each member calls with its own number.
 */
#pragma once

#include <stdint.h>

#include "util/alloc.h"

struct tb_thread_set;
typedef bool tb_thread_fn(void *context, unsigned member, struct tb_error *err);

/* NULL on failure. The caller calls tb_thread_set_end(). */
struct tb_thread_set *tb_thread_set_start(unsigned size, const char *name, struct tb_error *err);
/* Runs the job on all members at once. If several fail, the error is the first member's. */
bool tb_thread_set_run(struct tb_thread_set *set, tb_thread_fn *job, void *context,
		       struct tb_error *err);
/* Runs the job on one member after another, until one fails. */
bool tb_thread_set_run_in_turn(struct tb_thread_set *set, tb_thread_fn *job, void *context,
			       struct tb_error *err);
/* How long the last tb_thread_set_run() took, from the first start to the last end. */
int64_t tb_thread_set_elapsed_ns(const struct tb_thread_set *set);
/* Joins the threads and frees the set. Accepts NULL. */
void tb_thread_set_end(struct tb_thread_set *set);

/* Where a member's part of `count` doubles starts. No two parts share a cache line. */
static inline size_t tb_start_of_part(size_t count, unsigned members, unsigned member)
{
	const size_t line = TB_CACHE_LINE / sizeof(double);
	return member == members ? count : count / members * member / line * line;
}
