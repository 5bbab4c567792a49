/*
 * The two ways to see where another process's thread is: /proc for a sleeping one, and perf events
 * for a running one. The system may refuse either. No thread is ever stopped, since a stop cuts a
 * running read() short, and makes epoll_wait() fail.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TB_STACK_BYTES = 16384 };

/* A thread's registers, of which an unknown one is 0, and a copy of the top of its stack. */
struct tb_snapshot {
	uint64_t pc, stack_pointer, frame_pointer, link;
	size_t length;
	uint8_t stack[TB_STACK_BYTES];
};

/* Returns how many bytes it could read. */
size_t tb_read_memory(long pid, uint64_t address, void *into, size_t size);
/* 0 if it cannot be read. */
uint64_t tb_read_word(long pid, uint64_t address);

/* The id in the C library's record of a thread, which a pthread_t points to; or 0. */
long tb_thread_of_pthread(long pid, uint64_t pthread);
/* An address within that record, which lies above the thread's stack; or 0. */
uint64_t tb_thread_record(long thread);

enum tb_call_state { TB_CALL_REFUSED, TB_CALL_ENDED, TB_CALL_RUNNING, TB_CALL_ASLEEP };

/* What a sleeping thread has asked the kernel for. */
enum tb_call_class {
	TB_OTHER_SLEEP,
	TB_FAULT_SLEEP, /* it is in no call */
	TB_FUTEX_SLEEP,
	TB_FILE_SLEEP,
	TB_DESCRIPTOR_SLEEP, /* on its first argument: a file, a pipe or a socket */
	TB_FILE_LOCK_SLEEP,
	TB_MEMORY_SLEEP,
	TB_TIMER_SLEEP,
	TB_CHILD_SLEEP,
	TB_POLL_SLEEP,
	TB_SELECT_SLEEP,
	TB_EPOLL_SLEEP,
};

struct tb_system_call {
	enum tb_call_class class;
	bool is_write;
	uint64_t arguments[6], stack_pointer, pc;
};

enum tb_call_state tb_read_system_call(long pid, long thread, struct tb_system_call *call);

/* Samples a thread a hundred times in a second of its CPU time. NULL where that is refused. */
struct tb_perf_sampler *tb_perf_sampler_start(long thread);
/* False if it has no further sample. */
bool tb_perf_sampler_next(struct tb_perf_sampler *sampler, struct tb_snapshot *snapshot);
/* Accepts NULL. */
void tb_perf_sampler_end(struct tb_perf_sampler *sampler);
