/*
 * A reading turns what the system shows of one thread into a sample. Its native stack and its
 * system call come first, and the row of its process's language then adds what only that knows.
 */
#pragma once

#include "account/sample.h"
#include "process/tree.h"
#include "stack/unwind.h"
#include "watch/stacks.h"
#include "watch/stream_ends.h"

/* What the readers of all processes share. All zeros, but for the first, is an empty one. */
struct tb_readers {
	const struct tb_tree *tree;
	struct tb_code_store code;
	struct tb_stacks stacks;
	struct tb_streams *streams;
	struct tb_sources *sources;
	const char *collector_fix; /* of the language that was last seen collecting */
};

/* A futex that may be a lock, though nothing names it so. */
struct tb_suspect_futex {
	uint64_t address;
	uint32_t expected;
	long last_thread;
	unsigned changes; /* of the thread that sleeps on it */
};

struct tb_process_reader {
	struct tb_readers *shared;
	long pid;
	struct tb_space space;
	uint64_t stack_start;		    /* of the program that the language was found for */
	const struct tb_language *language; /* or NULL */
	void *language_state;
	struct tb_strings at_work; /* the names of the runtimes' files that were seen working */
	struct tb_suspect_futex suspect;
	int64_t read_pages_at_ns; /* when it last had to fetch pages from a disk */
	int64_t changed_at_ns; /* when its language last learnt more of threads that have not moved
				*/
	bool has_openmp, waits_passively, uses_gpu;
	bool was_seen_running; /* by a thread's stack */
};

/* What readings have taught of a thread. */
struct tb_thread_reader {
	uint64_t root;		      /* where its outermost return address lies, or 0 */
	unsigned searches;	      /* for that */
	uint64_t start;		      /* stands for the function that it started in, or 0 */
	uint64_t yields_from;	      /* the address of its loop around sched_yield() */
	bool is_worker, is_no_worker; /* a runtime's pool started it, or something else did */
	bool is_team_worker;	      /* that runtime is OpenMP */
	bool calls_yield;	      /* by its last scan */
	/* Its language's own. */
	uint64_t language_state;
	double in_polling_loop, at_its_poll;
};

struct tb_reading {
	struct tb_process_reader *process;
	const struct tb_live_process *live_process;
	struct tb_thread_reader *thread;
	const char *thread_name;
	int64_t now_ns;
	const struct tb_system_call *call; /* NULL unless it sleeps */
	struct tb_sample sample;

	struct tb_stack native;
	bool is_scanned;
	struct tb_source_frame frames[TB_MOST_FRAMES]; /* the innermost first */
	size_t frame_count;
};

/* languages.def lists them. */
struct tb_language {
	/* Returns its state for the process, or NULL if that is in another language. */
	void *(*find)(struct tb_process_reader *process);
	void (*free)(void *state);
	/* After the threads are read; or NULL. It may add samples of tasks that have no thread. */
	void (*end_poll)(void *state, const struct tb_live_process *process, struct tb_poll *poll);
	void (*describe)(void *state, struct tb_reading *reading);
	bool (*is_library)(const struct tb_source_frame *frame);
	const char *collector_fix; /* how to give its garbage collector more room */
	bool has_own_stacks;	   /* so that scanning the thread's shows nothing */
};

#define LANGUAGE(name) extern const struct tb_language tb_language_##name;
#include "watch/languages.def"
#undef LANGUAGE

/* In reading.c. Looks for the process's language, unless it has one. */
void tb_find_language(struct tb_process_reader *process);
/* Before it becomes another program, and at its end. */
void tb_forget_language(struct tb_process_reader *process);
void tb_readers_free(struct tb_readers *readers);
/* Sets all but the call. */
void tb_start_reading(struct tb_reading *reading, struct tb_process_reader *process,
		      const struct tb_live_process *live_process, struct tb_thread_reader *thread,
		      const struct tb_live_thread *live_thread);
/* Gives the sample its stack, family and pool. */
void tb_finish_reading(struct tb_reading *reading);
/* As a report's waits name it; NULL if it is no wait that is worth listing. */
const char *tb_wait_name(enum tb_activity activity);
/* NULL if the process has no such thread. */
const struct tb_live_thread *tb_thread_in(const struct tb_live_process *process, long id);

/* Each sets the native stack and the activity. In sleeper.c: */
void tb_read_sleeper(struct tb_reading *reading);
/* In runner.c: from a profiler's snapshot, and without one. */
void tb_read_snapshot(struct tb_reading *reading, const struct tb_snapshot *snapshot);
void tb_read_runner(struct tb_reading *reading, uint64_t stack_top);

/* In streams.c: sets the activity and the holder for a sleep on descriptors. */
void tb_read_streams(struct tb_reading *reading);
