#include "stack/python.h"

#include "stack/python_layout.h"
#include "stack/snapshot.h"

static const struct {
	unsigned minor;
	struct tb_python_layout layout;
} releases[] = {
#define PYTHON(minor, ...) { minor, { __VA_ARGS__ } },
#include "stack/python_layouts.def"
#undef PYTHON
};

enum { FIRST_WITH_TABLE = 13, TABLE_BYTES = 2048, TABLE_VERSION = 8, TABLE_FREE_THREADED = 16 };
enum { MOST_THREADS = 512, MOST_LINE_TABLE_BYTES = 1 << 16 };
enum { CODE_BYTES = 256, FRAME_BYTES = 128, CACHED_CODES = 509 };

/* A freed code object's address may come back, so the cache also knows it by its parts. */
struct code {
	uint64_t address, name_at, path_at, table_at;
	const char *name, *path;
	uint8_t *table;
	size_t table_length;
};

struct tb_python {
	struct tb_space *space;
	uint64_t runtime, runtime_size, code_type;
	unsigned minor; /* 0 if the layout is not known */
	bool is_free_threaded;
	struct tb_python_layout layout;
	struct code codes[CACHED_CODES];
};

static uint64_t word_at(const struct tb_python *python, uint64_t address)
{
	return tb_read_word(python->space->pid, address);
}

/* 0 beyond the copy. */
static uint64_t word_in(const uint8_t *bytes, size_t length, uint64_t offset)
{
	uint64_t word = 0;
	if (length >= sizeof(word) && offset <= length - sizeof(word))
		memcpy(&word, bytes + offset, sizeof(word));
	return word;
}

static void take_layout(struct tb_python *python, unsigned minor)
{
	for (size_t i = 0; i < TB_COUNT(releases); i++) {
		if (releases[i].minor == minor) {
			python->minor = minor;
			python->layout = releases[i].layout;
		}
	}
}

static void find_layout(struct tb_python *python, const char *file_name)
{
	uint8_t table[TABLE_BYTES] = { 0 };
	uint64_t offsets[sizeof(python->layout) / sizeof(uint64_t)];
	size_t length = tb_read_memory(python->space->pid, python->runtime, table, sizeof(table));
	if (memcmp(table, "xdebugpy", strlen("xdebugpy")) != 0) {
		const char *digits = tb_after(strstr(file_name, "python3."), "python3.");
		unsigned long minor = digits ? strtoul(digits, NULL, 10) : 0;
		take_layout(python, minor < FIRST_WITH_TABLE ? (unsigned)minor : 0);
		return;
	}
	take_layout(python, word_in(table, length, TABLE_VERSION) >> 16 & 0xFF);
	python->is_free_threaded = word_in(table, length, TABLE_FREE_THREADED);
	memcpy(offsets, &python->layout, sizeof(offsets));
	for (size_t i = 0; i < TB_COUNT(offsets); i++)
		offsets[i] = offsets[i] ? word_in(table, length, offsets[i]) : 0;
	memcpy(&python->layout, offsets, sizeof(offsets));
}

struct tb_python *tb_python_find(struct tb_space *space)
{
	TB_EACH(each, &space->mappings) {
		const struct tb_mapping *mapping = tb_role_of_file(each->path) == TB_PYTHON_CODE
							   ? tb_space_mapping(space, each->start)
							   : NULL;
		struct tb_elf *elf = mapping ? mapping->file->elf : NULL;
		struct tb_symbol runtime = tb_elf_symbol_named(elf, "_PyRuntime");
		if (!mapping || !runtime.name)
			continue;
		struct tb_python *python = tb_alloc(1, sizeof(*python));
		python->space = space;
		python->runtime = mapping->bias + runtime.start;
		python->runtime_size = runtime.size;
		python->code_type = mapping->bias + tb_elf_symbol_named(elf, "PyCode_Type").start;
		find_layout(python, mapping->file->name);
		return python;
	}
	return NULL;
}

void tb_python_free(struct tb_python *python)
{
	for (size_t i = 0; python && i < CACHED_CODES; i++)
		free(python->codes[i].table);
	free(python);
}

bool tb_python_is_gil(const struct tb_python *python, uint64_t address)
{
	return address - python->runtime < python->runtime_size;
}

static uint64_t first_interpreter(const struct tb_python *python)
{
	return python->minor ? word_at(python, python->runtime + python->layout.first_interpreter)
			     : 0;
}

/* By the C library's record, since Python's own copy is missing before 3.11, and stale after a
 * fork. */
static long thread_of(const struct tb_python *python, uint64_t state)
{
	return tb_thread_of_pthread(python->space->pid,
				    word_at(python, state + python->layout.pthread));
}

long tb_python_gil_holder(const struct tb_python *python)
{
	uint64_t owner = python->minor >= 12 ? first_interpreter(python) : python->runtime;
	return python->minor ? thread_of(python, word_at(python, owner + python->layout.gil_holder))
			     : 0;
}

static bool has_collection(const struct tb_python *python)
{
	const struct tb_python_layout *layout = &python->layout;
	uint64_t flag = first_interpreter(python) + layout->collector + layout->is_collecting;
	return python->minor && (uint32_t)word_at(python, flag) == 1;
}

bool tb_python_is_stopped(const struct tb_python *python)
{
	return python->is_free_threaded && has_collection(python);
}

bool tb_python_is_collecting(const struct tb_python *python, long thread)
{
	return has_collection(python) &&
	       (python->is_free_threaded || tb_python_gil_holder(python) == thread);
}

static uint64_t find_state(const struct tb_python *python, long thread)
{
	uint64_t state = word_at(python, first_interpreter(python) + python->layout.first_thread);
	for (int tried = 0; state && tried < MOST_THREADS; tried++) {
		if (thread_of(python, state) == thread)
			return state;
		state = word_at(python, state + python->layout.next_thread);
	}
	return 0;
}

/* A string has 1, 2 or 4 bytes for each character, and a longer header unless it is ASCII. */
static const char *read_string(const struct tb_python *python, uint64_t address)
{
	enum { KIND = 7, COMPACT = 8, ASCII = 16 };
	const struct tb_python_layout *layout = &python->layout;
	unsigned flags_at = python->is_free_threaded && python->minor >= 14 ? 8 : 2;
	uint64_t state = word_at(python, address + layout->string_state) >> flags_at;
	uint64_t length = word_at(python, address + layout->string_length), width = state & KIND;
	uint64_t rest_of_header =
		state & ASCII ? 0 : sizeof(uint64_t) * (python->minor >= 12 ? 2 : 3);
	return state & COMPACT
		       ? tb_space_text(python->space, address + layout->characters + rest_of_header,
				       length, width)
		       : NULL;
}

static void fill_code(const struct tb_python *python, struct code *code)
{
	const struct tb_python_layout *layout = &python->layout;
	size_t length = TB_MIN(word_at(python, code->table_at + layout->bytes_length),
			       MOST_LINE_TABLE_BYTES);
	code->name = read_string(python, code->name_at);
	code->path = read_string(python, code->path_at);
	code->table = tb_alloc(length + 1, 1);
	code->table_length = tb_read_memory(python->space->pid, code->table_at + layout->bytes,
					    code->table, length);
}

static const struct code *code_at(struct tb_python *python, uint64_t address, const uint8_t *bytes,
				  size_t length)
{
	const struct tb_python_layout *layout = &python->layout;
	struct code found = { address, word_in(bytes, length, layout->function_name),
			      word_in(bytes, length, layout->file_name),
			      word_in(bytes, length, layout->line_table) };
	struct code *cached = &python->codes[address % CACHED_CODES];
	if (memcmp(cached, &found, offsetof(struct code, name)) != 0) {
		free(cached->table);
		*cached = found;
		fill_code(python, cached);
	}
	return cached;
}

/* In bytes from the code's first instruction. */
static uint64_t offset_of(const struct tb_python *python, const uint8_t *frame, size_t length,
			  uint64_t code)
{
	const struct tb_python_layout *layout = &python->layout;
	uint64_t instruction = word_in(frame, length, layout->instruction);
	uint32_t copy = layout->own_index ? (uint32_t)word_in(frame, length, layout->own_index) : 0;
	if (python->minor <= 10)
		return (uint64_t)TB_MAX((int32_t)instruction, 0) * (python->minor == 10 ? 2 : 1);
	/* The array of copies starts with its length. */
	uint64_t first = copy ? word_at(python, word_at(python, code + layout->own_instructions) +
							sizeof(uint64_t) * (1 + (uint64_t)copy))
			      : code + layout->instructions;
	return instruction > first ? instruction - first : 0;
}

/* False for the frames that the interpreter puts between those of functions. */
static bool read_frame(struct tb_python *python, const uint8_t *frame, size_t frame_length,
		       struct tb_source_frame *into)
{
	enum { TAG_BITS = 3 };
	const struct tb_python_layout *layout = &python->layout;
	uint8_t bytes[CODE_BYTES];
	uint64_t address = word_in(frame, frame_length, layout->code) & ~(uint64_t)TAG_BITS;
	size_t length = tb_read_memory(python->space->pid, address, bytes, sizeof(bytes));
	if (word_in(bytes, length, layout->type) != python->code_type)
		return false;
	const struct code *code = code_at(python, address, bytes, length);
	int64_t line = (int64_t)(int32_t)word_in(bytes, length, layout->first_line) +
		       tb_python_line_at(python->minor, code->table, code->table_length,
					 offset_of(python, frame, frame_length, address));
	*into = (struct tb_source_frame){ code->name, code->path, (unsigned)TB_MAX(line, 0) };
	return code->name && code->path && !tb_equal(code->path, "<shim>") &&
	       !tb_equal(code->path, code->name);
}

/* Sets *is_torn if the thread has moved on meanwhile, so that a link led to no frame. */
static size_t read_frames(struct tb_python *python, uint64_t state, struct tb_source_frame *frames,
			  size_t most, bool *is_torn)
{
	const struct tb_python_layout *layout = &python->layout;
	uint64_t address = word_at(python, state + layout->frame);
	if (address && (python->minor == 11 || python->minor == 12))
		address = word_at(python, address + layout->frame_within);
	size_t count = 0;
	*is_torn = false;
	for (size_t tried = 0; address && count < most && tried < 2 * most; tried++) {
		uint8_t frame[FRAME_BYTES];
		size_t length = tb_read_memory(python->space->pid, address, frame, sizeof(frame));
		count += read_frame(python, frame, length, &frames[count]);
		address = word_in(frame, length, layout->previous_frame);
		*is_torn = length == 0 || (address && tried + 1 == 2 * most);
	}
	*is_torn |= count == 0;
	return count;
}

size_t tb_python_stack(struct tb_python *python, long thread, uint64_t *state,
		       struct tb_source_frame *frames, size_t most)
{
	enum { MOST_TRIES = 4 };
	if (!python->minor)
		return 0;
	if (!*state || thread_of(python, *state) != thread)
		*state = find_state(python, thread);
	size_t count = 0;
	bool is_torn = *state != 0;
	for (int tries = 0; is_torn && tries < MOST_TRIES; tries++)
		count = read_frames(python, *state, frames, most, &is_torn);
	return count;
}
