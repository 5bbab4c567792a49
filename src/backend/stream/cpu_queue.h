/*
 * A stream of the CPU back end. It is a queue of jobs that a thread of its own runs in order.
 */
#pragma once

#include "backend/stream/device.h"

struct tb_cpu_queue;

/* A point in a queue: reached when that many of its jobs are done. */
struct tb_cpu_mark {
	struct tb_cpu_queue *queue;
	uint64_t jobs;
};

struct tb_cpu_job {
	void (*run)(const struct tb_cpu_job *job);
	struct tb_device *device;
	struct tb_stamp *stamp; /* filled around `run`, if not NULL */
	union {
		struct tb_step step;
		struct tb_product product;
		struct tb_cpu_mark mark;
		unsigned cpu;
		struct {
			void *to;
			const void *from;
			size_t bytes;
		} copy;
	};
};

/* `number` is how many were started before. */
struct tb_cpu_queue *tb_cpu_queue_start(unsigned number, struct tb_error *err);
void tb_cpu_queue_push(struct tb_cpu_queue *queue, const struct tb_cpu_job *job);
/* The end of what has been pushed so far. */
struct tb_cpu_mark tb_cpu_queue_mark(struct tb_cpu_queue *queue);
void tb_cpu_queue_await(struct tb_cpu_mark mark);
/* Finishes its jobs, and frees it. */
void tb_cpu_queue_end(struct tb_cpu_queue *queue);
