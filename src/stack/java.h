/*
 * Asks a HotSpot JVM for its threads' stacks, as jstack does. The JVM answers at a safepoint of its
 * own, so no call of the program's is cut short.
 */
#pragma once

#include "stack/code.h"

enum tb_java_state {
	TB_JAVA_RUNS, /* or is in native code */
	TB_JAVA_AWAITS_MONITOR,
	TB_JAVA_AWAITS_LOCK,
	TB_JAVA_WAITS,
	TB_JAVA_SLEEPS,
	TB_JAVA_STATES
};

struct tb_java_thread {
	long id;
	enum tb_java_state state;
	bool is_deadlocked;
	unsigned dump;				  /* its number, for the caller to set */
	TB_VECTOR(struct tb_source_frame) frames; /* the innermost first */
};

TB_NAMED_VECTOR(tb_java_threads, struct tb_java_thread);

/* In java_dump.c. The names are interned in `store`. */
struct tb_java_threads tb_parse_thread_dump(const char *text, struct tb_code_store *store);
void tb_java_threads_free(struct tb_java_threads *threads);

/* All zeros, but for the pid, is one that has not begun. */
struct tb_java_attachment {
	long pid;
	bool was_signalled, has_file, is_asking;
	int folder, socket; /* the first has the file that asks for the second */
	struct tb_text answer;
};

/* Waits for a few milliseconds at most. Returns a new string once a dump is whole, and else NULL.
 */
char *tb_java_ask_for_dump(struct tb_java_attachment *attachment);
void tb_java_detach(struct tb_java_attachment *attachment);
