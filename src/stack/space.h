/* The address space of a watched process: which file's code is where, and its memory. */
#pragma once

#include "stack/code.h"

struct tb_mapping {
	uint64_t start, end, offset;
	char *path, *identity;
	struct tb_code_file *file; /* NULL until its code has been seen */
	uint64_t bias;		   /* what is added to the file's addresses */
};

enum { TB_CACHED_CALLS = 1021 };

struct tb_call_site {
	uint64_t return_address, target; /* the second is 0 if a register says which */
	uint64_t last_callee;		 /* a return address that was last found below this one */
	uint64_t large_frame;		 /* the size of one that was found below it, or 0 */
	unsigned misses;
	bool is_call, names_last_callee;
};

struct tb_space {
	long pid; /* or the id of any live thread, since the main one may end first */
	struct tb_code_store *store;
	TB_VECTOR(struct tb_mapping) mappings; /* of code, by address */
	int64_t read_at_ns;
	struct tb_call_site *calls; /* a cache, or NULL */
};

/* From the text of /proc/PID/maps. */
void tb_space_take_maps(struct tb_space *space, const char *maps);
/* Reads the maps again if no code is known at the address, unless it has just done so. */
void tb_space_expect_code(struct tb_space *space, uint64_t address);
void tb_space_free(struct tb_space *space);

bool tb_space_has_code(const struct tb_space *space, uint64_t address);
/* With its file opened. NULL if no code is there. */
const struct tb_mapping *tb_space_mapping(struct tb_space *space, uint64_t address);
struct tb_code *tb_space_code(struct tb_space *space, uint64_t address);
/* The function at that address, without its name; all zeros if none is known. */
struct tb_symbol tb_space_extent(struct tb_space *space, uint64_t address);
/*
 * The bytes from the stack pointer to the caller's, in the function with that return address. If
 * it keeps a frame pointer, this is what it starts with, and it may have taken more. 0 if unknown.
 */
uint64_t tb_space_frame_size(struct tb_space *space, uint64_t return_address);
/* An interpreter's string, of characters `width` bytes wide, interned. NULL if it is none. */
const char *tb_space_text(struct tb_space *space, uint64_t address, uint64_t length,
			  uint64_t width);
