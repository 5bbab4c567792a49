/*
 * The files that watched processes run, and the pieces of code that were seen in them. Processes
 * share them, and what is learnt of a piece is kept, so that walking a stack takes microseconds.
 */
#pragma once

#include "stack/elf.h"
#include "util/index.h"

enum tb_code_role {
	TB_PROGRAM_CODE,
	TB_SYSTEM_CODE, /* the C and C++ libraries, which only do what their caller asks */
	TB_OPENMP_CODE,
	TB_PYTHON_CODE, /* the interpreter, and its own modules */
	TB_SLOW_BLAS_CODE,
};

/* What a function is for, by its name. */
enum tb_purpose {
	TB_UNASKED,
	TB_NO_PURPOSE,
	TB_TAKES_LOCK,
	TB_RELEASES_LOCK,
	TB_SOUNDS_LIKE_LOCK, /* which counts only where it makes the futex call itself */
	TB_AWAITS_SIGNAL,    /* a condition variable, a channel, or a thread that parks */
	TB_JOINS_BARRIER,
	TB_YIELDS,
	TB_POOL_IDLES,
	TB_SENDS, /* on a channel */
	TB_STARTS_THREADS,
	TB_RAW_CALL
};

struct tb_code_file {
	char *name; /* without its folder */
	enum tb_code_role role;
	const struct tb_runtime *runtime;   /* that it holds, or NULL */
	struct tb_elf *elf;		    /* NULL for generated code, and if it cannot be read */
	TB_VECTOR(struct tb_code *) pieces; /* by address */
};

/* A stretch of one function in which the way to its caller stays the same. */
struct tb_code {
	struct tb_code_file *file;
	uint64_t address; /* the first that was seen in it */
	struct tb_frame_rule rule;
	enum tb_purpose purpose;
	bool is_searched, has_pause;   /* the second only once the first is set */
	bool knows_jumps, may_jump_on; /* likewise; of a function, at its first piece */
	bool knows_prologue;
	uint32_t first_frame_size;
};

/* A frame of an interpreted or just-in-time compiled language. Its texts are interned. */
struct tb_source_frame {
	const char *function, *path;
	unsigned line;
};

/* All zeros is an empty one. */
struct tb_code_store {
	struct tb_index keys, texts;
	TB_VECTOR(struct tb_code_file *) files;
	size_t pieces;
	/* If set, called for each new file, to give it its runtime and that runtime's role. */
	void (*recognise)(struct tb_code_file *file);
};

enum tb_code_role tb_role_of_file(const char *path);
/* `identity` tells files of one path apart. NULL if the store is full or the thread gone. */
struct tb_code_file *tb_code_file(struct tb_code_store *store, long pid, const char *path,
				  const char *identity);
/* NULL once the store is full. */
struct tb_code *tb_code_at(struct tb_code_store *store, struct tb_code_file *file,
			   uint64_t address);
/* The one copy of that text, which lasts as long as the store. NULL once the store is full. */
const char *tb_intern(struct tb_code_store *store, const char *text);
void tb_code_store_free(struct tb_code_store *store);

/* NULL if it has none. */
const char *tb_code_symbol(const struct tb_code *code);
enum tb_purpose tb_purpose_of_name(const char *symbol);
enum tb_purpose tb_code_purpose(struct tb_code *code);
