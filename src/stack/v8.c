#include "stack/v8.h"

#include "os/file.h"
#include "stack/snapshot.h"

enum fact {
	FUNCTION_IN_FRAME,
	SHARED_IN_FUNCTION,
	TYPE_IN_MAP,
	NAME_IN_SCRIPT,
	LENGTH_IN_STRING,
	CHARACTERS_IN_STRING,
	LOCALS_IN_SCOPE,
	SHARED_TYPE,
	SCOPE_TYPE,
	SCRIPT_TYPE,
	FIRST_OTHER_THAN_STRING,
	FACTS
};

static const char *const symbols[FACTS] = {
	[FUNCTION_IN_FRAME] = "v8dbg_off_fp_function",
	[SHARED_IN_FUNCTION] = "v8dbg_class_JSFunction__shared__SharedFunctionInfo",
	[TYPE_IN_MAP] = "v8dbg_class_Map__instance_type__uint16_t",
	[NAME_IN_SCRIPT] = "v8dbg_class_Script__name__Object",
	[LENGTH_IN_STRING] = "v8dbg_class_String__length__int32_t",
	[CHARACTERS_IN_STRING] = "v8dbg_class_SeqOneByteString__chars__char",
	[LOCALS_IN_SCOPE] = "v8dbg_scopeinfo_idx_ncontextlocals",
	[SHARED_TYPE] = "v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE",
	[SCOPE_TYPE] = "v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE",
	[SCRIPT_TYPE] = "v8dbg_type_Script__SCRIPT_TYPE",
	[FIRST_OTHER_THAN_STRING] = "v8dbg_FirstNonstringType",
};

/* A pointer is an address plus one, and a small integer is in the upper half of its word. */
enum { WORD = sizeof(uint64_t), TAG = 1, SMALL_INTEGER_SHIFT = 32 };
/* The bits of a string's type. A joined or a thin one starts with a pointer to its text. */
enum { SHAPE = 7, IN_PLACE = 0, JOINED = 1, THIN = 5, ONE_BYTE = 8 };
/* The words that are searched. A scope with more variables keeps their names elsewhere. */
enum { SHARED_WORDS = 6, MOST_LOCALS = 74, OTHER_SCOPE_WORDS = 9, CACHED_FUNCTIONS = 1021 };

/* The collector moves objects, so what a record holds is part of its key. */
struct cached_function {
	uint64_t words[SHARED_WORDS];
	struct tb_source_frame frame;
};

struct tb_v8 {
	struct tb_space *space;
	int64_t facts[FACTS];
	struct cached_function cache[CACHED_FUNCTIONS];
};

static bool read_facts(struct tb_v8 *v8, const struct tb_mapping *mapping)
{
	for (size_t i = 0; i < FACTS; i++) {
		struct tb_symbol symbol = tb_elf_symbol_named(mapping->file->elf, symbols[i]);
		if (!symbol.name)
			return false;
		v8->facts[i] = (int32_t)tb_read_word(v8->space->pid, mapping->bias + symbol.start);
	}
	return true;
}

struct tb_v8 *tb_v8_find(struct tb_space *space)
{
	TB_EACH(each, &space->mappings) {
		const char *name = tb_base_name(each->path);
		const struct tb_mapping *mapping =
			tb_after(name, "node") || tb_after(name, "libnode.")
				? tb_space_mapping(space, each->start)
				: NULL;
		if (!mapping)
			continue;
		struct tb_v8 *v8 = tb_alloc(1, sizeof(*v8));
		v8->space = space;
		if (read_facts(v8, mapping))
			return v8;
		free(v8);
	}
	return NULL;
}

static uint64_t field_of(const struct tb_v8 *v8, uint64_t object, int64_t offset)
{
	return object & TAG ? tb_read_word(v8->space->pid, object - TAG + (uint64_t)offset) : 0;
}

/* -1 if it is no object. */
static int type_of(const struct tb_v8 *v8, uint64_t object)
{
	uint64_t map = field_of(v8, object, 0);
	return map & TAG ? (uint16_t)field_of(v8, map, v8->facts[TYPE_IN_MAP]) : -1;
}

static bool is_string(const struct tb_v8 *v8, int type)
{
	return type >= 0 && type < v8->facts[FIRST_OTHER_THAN_STRING];
}

/* NULL if it is empty, or no string that can be read. */
static const char *text_of(const struct tb_v8 *v8, uint64_t string)
{
	int type = type_of(v8, string);
	if (is_string(v8, type) && ((type & SHAPE) == JOINED || (type & SHAPE) == THIN)) {
		string = field_of(v8, string, v8->facts[CHARACTERS_IN_STRING]);
		type = type_of(v8, string);
	}
	uint32_t length = (uint32_t)field_of(v8, string, v8->facts[LENGTH_IN_STRING]);
	if (!is_string(v8, type) || (type & SHAPE) != IN_PLACE || length == 0)
		return NULL;
	return tb_space_text(v8->space, string - TAG + (uint64_t)v8->facts[CHARACTERS_IN_STRING],
			     length, type & ONE_BYTE ? 1 : 2);
}

/* The names of its variables come first, then the function's own, then one that V8 has inferred. */
static const char *name_in_scope(const struct tb_v8 *v8, uint64_t scope)
{
	uint64_t locals =
		field_of(v8, scope, WORD * (1 + v8->facts[LOCALS_IN_SCOPE])) >> SMALL_INTEGER_SHIFT;
	uint64_t strings = 0;
	for (uint64_t i = 1; locals <= MOST_LOCALS && i < 2 * locals + OTHER_SCOPE_WORDS; i++) {
		uint64_t word = field_of(v8, scope, (int64_t)(i * WORD));
		if (!is_string(v8, type_of(v8, word)) || strings++ < locals)
			continue;
		const char *name = text_of(v8, word);
		if (name || strings == locals + 2)
			return name;
	}
	return NULL;
}

/* The members of a function's shared record have moved between releases, but not their types. */
static struct tb_source_frame frame_of(const struct tb_v8 *v8, const uint64_t words[SHARED_WORDS])
{
	const char *name = NULL, *path = NULL;
	bool has_script = false;
	for (size_t i = 1; i < SHARED_WORDS; i++) {
		int type = type_of(v8, words[i]);
		if (type == v8->facts[SCRIPT_TYPE]) {
			path = text_of(v8, field_of(v8, words[i], v8->facts[NAME_IN_SCRIPT]));
			has_script = true;
		} else if (!name && !has_script) {
			name = type == v8->facts[SCOPE_TYPE] ? name_in_scope(v8, words[i])
							     : text_of(v8, words[i]);
		}
	}
	return (struct tb_source_frame){ tb_text_or(name, "(anonymous)"),
					 tb_text_or(path, "node:builtin") };
}

struct tb_source_frame tb_v8_frame(struct tb_v8 *v8, uint64_t frame_pointer)
{
	long pid = v8->space->pid;
	uint64_t function =
		tb_read_word(pid, frame_pointer + (uint64_t)v8->facts[FUNCTION_IN_FRAME]);
	uint64_t shared = field_of(v8, function, v8->facts[SHARED_IN_FUNCTION]),
		 words[SHARED_WORDS];
	if (!(shared & TAG) ||
	    tb_read_memory(pid, shared - TAG, words, sizeof(words)) != sizeof(words))
		return (struct tb_source_frame){ 0 };
	struct cached_function *cached = &v8->cache[shared % CACHED_FUNCTIONS];
	if (memcmp(cached->words, words, sizeof(words)) != 0) {
		memcpy(cached->words, words, sizeof(words));
		cached->frame = type_of(v8, shared) == v8->facts[SHARED_TYPE]
					? frame_of(v8, words)
					: (struct tb_source_frame){ 0 };
	}
	return cached->frame;
}
