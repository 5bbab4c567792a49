/* A fixed team of threads that take on one job after another. */
#pragma once

#include <stdint.h>

#include "util/error.h"

struct tb_crew;
typedef bool tb_crew_job(void *context, unsigned member, struct tb_error *err);

struct tb_crew *tb_crew_start(unsigned size, const char *name, struct tb_error *err);
/* All members at once. Reports the first member's error that there is. */
bool tb_crew_run(struct tb_crew *crew, tb_crew_job *job, void *context, struct tb_error *err);
/* One member, while the others sleep. */
bool tb_crew_run_one(struct tb_crew *crew, unsigned member, tb_crew_job *job, void *context,
		     struct tb_error *err);
/* One member after another, until one fails. */
bool tb_crew_run_in_turn(struct tb_crew *crew, tb_crew_job *job, void *context,
			 struct tb_error *err);
/* Of the last tb_crew_run(): from the first start to the last end. */
int64_t tb_crew_elapsed_ns(const struct tb_crew *crew);
/* Accepts NULL. */
void tb_crew_end(struct tb_crew *crew);
