/* A fixed team of threads that take on one job after another. */
#pragma once

#include <stdint.h>

#include "util/error.h"

struct tb_thread_set;
typedef bool tb_thread_fn(void *context, unsigned member, struct tb_error *err);

struct tb_thread_set *tb_thread_set_start(unsigned size, const char *name, struct tb_error *err);
/* All members at once. Reports the first member's error that there is. */
bool tb_thread_set_run(struct tb_thread_set *thread_set, tb_thread_fn *job, void *context,
		       struct tb_error *err);
/* One member, while the others sleep. */
bool tb_thread_set_run_one(struct tb_thread_set *thread_set, unsigned member, tb_thread_fn *job,
			   void *context, struct tb_error *err);
/* One member after another, until one fails. */
bool tb_thread_set_run_in_turn(struct tb_thread_set *thread_set, tb_thread_fn *job, void *context,
			       struct tb_error *err);
/* Of the last tb_thread_set_run(): from the first start to the last end. */
int64_t tb_thread_set_elapsed_ns(const struct tb_thread_set *thread_set);
/* Accepts NULL. */
void tb_thread_set_end(struct tb_thread_set *thread_set);
