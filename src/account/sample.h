/*
 * What the readers of a watch hand to the account. These are plain values, so that a written
 * timeline can stand in for a program.
 */
#pragma once

#include <stdint.h>

#include "util/alloc.h"

enum tb_activity {
	TB_UNSEEN, /* it has not been read yet, or may not be */
	/* Of a running thread. */
	TB_WORKING,
	TB_WORKING_OR_SPINNING, /* its last call was to wait, and may have returned */
	TB_SPINNING,
	TB_FORKING, /* in an OpenMP runtime, other than waiting */
	TB_COLLECTING,
	TB_SCHEDULING,
	TB_PICKLING,
	TB_IMPORTING_MODULE,
	TB_IN_SLOW_BLAS,
	/* Running or asleep. */
	TB_AT_TEAM_BARRIER,
	TB_ON_LOCK,
	/* Asleep. */
	TB_ON_GIL,
	TB_AT_BARRIER,
	TB_ON_QUEUE, /* or on any condition that another thread signals */
	TB_ON_JOIN,  /* of a thread or a process */
	TB_ON_DISK,
	TB_ON_PIPE,
	TB_ON_SOCKET,
	TB_ON_MEMORY_MAP,
	TB_ON_TIMER,
	TB_ON_SAFEPOINT, /* its virtual machine has stopped it */
	TB_IDLE,	 /* such as a runtime's own pool, or a server with no request */
	TB_ACTIVITIES
};

/* What one thread was doing at one moment. */
struct tb_sample {
	long pid,
		thread; /* the second is 0 for a task that has no thread now, such as a goroutine */
	bool is_running; /* or ready to */
	enum tb_activity activity;
	uint32_t stack; /* a number that the reader can name; 0 is none */

	/* The thread that has its lock or that it joins; for a stream or a child, the process. */
	long holder;
	bool holder_is_process;
	bool has_peer;	    /* the other end of its stream is in the watched tree */
	bool is_held_back;  /* it waits to hand its result on, and not for input */
	bool may_end_alone; /* by a timeout, or by something outside the watched tree */
	bool ticks;	    /* it wakes up now and then, only to wait on */
	bool is_private;    /* only a thread of its own process can wake it */
	bool is_in_event_loop;

	unsigned family; /* the same for threads of one parent whose names differ only in digits */
	unsigned led_family; /* of a main thread: that of the threads of its name that it starts */
	unsigned pool;	     /* the same for those of a family that started in one function */
	bool is_worker;	     /* a runtime's pool started it */
	bool in_region;	     /* of OpenMP, or not surely outside one */
	bool at_kernel;	     /* a profiler found it just back from a system call */
	bool last_called_lock;	/* by a scan: it took or released one, and may be doing so still */
	bool may_spin_for_lock; /* the same, in a function that spins for it */
	bool is_profiled;	/* its running samples come from a profiler, and not from polls */
	bool is_forked;		/* its process has started no other program since */
	bool uses_gpu;		/* its process does, so that running may be waiting for that */
};

/* All the threads at one moment. */
struct tb_poll {
	int64_t now_ns;
	struct tb_sample *items;
	size_t count;
};

/* The kernel's exact counts for one thread, within one window. */
struct tb_thread_times {
	long pid, thread;
	const char *name;
	double cpu_ns, waiting_ns; /* the second is for a CPU */
	double system_ns;	   /* it comes in ticks, which may be more than fits the window */
	double faults, wakeups, io_calls;
	double yielding_share; /* of its CPU time, by spinning.c */
	bool is_new, is_new_process;
};

struct tb_window {
	int64_t end_ns;
	struct tb_thread_times *items; /* every thread that is alive at its end */
	size_t count;
	/* Of the whole tree, with the threads and processes that were never seen. */
	double user_ns, system_ns, children_faults;
	double stolen_ns; /* by the hypervisor; NAN if that was not read anew */
	unsigned runnable;
};

/* A thread counts as busy each time that it has used this much CPU: three of the kernel's ticks. */
enum { TB_BUSY_NS = 30000000 };
/* A thread that used less than this in a window has hardly run. */
enum { TB_HARDLY_RAN_NS = 2000000 };

/* What happened longer ago than this says nothing of the present. */
static inline bool tb_was_lately(int64_t then_ns, int64_t now_ns)
{
	return then_ns && now_ns - then_ns < INT64_C(1000000000);
}
