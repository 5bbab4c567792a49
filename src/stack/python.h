/*
 * Reads a running CPython from outside. Nothing is stopped, so a read can be torn; each step is
 * checked, and then gives no answer rather than a wrong one.
 */
#pragma once

#include "stack/space.h"

struct tb_python;

/* NULL if the process is no CPython. */
struct tb_python *tb_python_find(struct tb_space *space);
void tb_python_free(struct tb_python *python);

/* Whether a thread that sleeps on that futex waits for the GIL. */
bool tb_python_is_gil(const struct tb_python *python, uint64_t address);
/* The thread that has the GIL or had it last, or 0. */
long tb_python_gil_holder(const struct tb_python *python);
/* Whether a collection has stopped all threads, as it does only where there is no GIL. */
bool tb_python_is_stopped(const struct tb_python *python);
/* Whether that thread runs the garbage collector. */
bool tb_python_is_collecting(const struct tb_python *python, long thread);
/*
 * Returns how many frames it found, the innermost first: none for a thread that is not Python's, or
 * for an unknown release. *state is the thread's, kept between calls, and 0 at first.
 */
size_t tb_python_stack(struct tb_python *python, long thread, uint64_t *state,
		       struct tb_source_frame *frames, size_t most);

/* In python_lines.c: the line of the instruction at that offset in bytes, less the first line. */
int tb_python_line_at(unsigned minor, const uint8_t *table, size_t length, uint64_t offset);
