/* Where CPython keeps what a stack is read from, in a 64-bit build. */
#pragma once

#include <stdint.h>

/*
 * Each is an offset in the struct that its comment names. From 3.13 on the runtime starts with a
 * table of its offsets, and a row of python_layouts.def then says where each is in that table.
 */
struct tb_python_layout {
	uint64_t first_interpreter;	      /* the runtime */
	uint64_t gil_holder;		      /* the runtime; from 3.12 on, an interpreter */
	uint64_t first_thread, collector;     /* an interpreter */
	uint64_t is_collecting;		      /* its collector */
	uint64_t next_thread, pthread, frame; /* a thread's state */
	uint64_t frame_within; /* in 3.11 and 3.12, the C frame that `frame` leads to */
	uint64_t previous_frame, code, instruction;				 /* a frame */
	uint64_t file_name, function_name, line_table, first_line, instructions; /* a code object */
	/* Without the GIL, from 3.14 on: each thread's copy of the instructions, and a frame's. */
	uint64_t own_instructions, own_index;
	uint64_t type; /* any object */
	uint64_t string_length, string_state, characters;
	uint64_t bytes_length, bytes;
};
