#include "stack/code.h"

#include "os/file.h"

/* Each file holds a descriptor. */
enum { MOST_FILES = 256, MOST_PIECES = 100000 };
/* Code that has no rule is taken in blocks of this size. */
enum { BLOCK_BYTES = 256 };
/* Sorting more symbols than this takes too long to do while the program runs. */
enum { MOST_SYMBOLS_AT_ONCE = 100000 };

enum tb_code_role tb_role_of_file(const char *path)
{
	static const char *const system[] = { "libc.so",   "libc-2",   "libpthread", "libstdc++",
					      "libc++",	   "libgcc_s", "libm.so",    "ld-",
					      "libc.musl", "[vdso]" };
	const char *name = tb_base_name(path);
	for (size_t i = 0; i < TB_COUNT(system); i++)
		if (tb_after(name, system[i]))
			return TB_SYSTEM_CODE;
	return tb_after(name, "python") || tb_after(name, "libpython") ? TB_PYTHON_CODE
								       : TB_PROGRAM_CODE;
}

static struct tb_code_file *open_file(long pid, const char *path)
{
	struct tb_code_file *file = tb_alloc(1, sizeof(*file));
	file->name = tb_strdup(tb_base_name(path));
	file->role = tb_role_of_file(path);
	if (*path == '/') {
		/* The process may be in a container of its own. */
		char *inside = tb_format("/proc/%ld/root%s", pid, path);
		file->elf = tb_elf_open(inside);
		free(inside);
	}
	return file;
}

struct tb_code_file *tb_code_file(struct tb_code_store *store, long pid, const char *path,
				  const char *identity)
{
	char *key = tb_format("%s %s", identity, path);
	size_t number = tb_index_find(&store->keys, key);
	if (number == TB_NOT_FOUND && store->files.count < MOST_FILES) {
		number = tb_index_add(&store->keys, key);
		*TB_PUSH(&store->files) = open_file(pid, path);
		if (store->recognise)
			store->recognise(store->files.items[number]);
	}
	free(key);
	return number == TB_NOT_FOUND ? NULL : store->files.items[number];
}

/* How many pieces start at the address or below it. */
static size_t pieces_up_to(const struct tb_code_file *file, uint64_t address)
{
	size_t low = 0, high = file->pieces.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (file->pieces.items[middle]->rule.start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct tb_code *new_piece(struct tb_code_file *file, uint64_t address, uint64_t lowest)
{
	struct tb_code *code = tb_alloc(1, sizeof(*code));
	*code = (struct tb_code){ .file = file, .address = address };
	if (!file->elf)
		code->rule = (struct tb_frame_rule){ .end = UINT64_MAX };
	else if (!tb_elf_frame_rule(file->elf, address, &code->rule))
		code->rule = (struct tb_frame_rule){ .start = address,
						     .end = (address | (BLOCK_BYTES - 1)) + 1 };
	code->rule.start = TB_MAX(code->rule.start, lowest);
	return code;
}

struct tb_code *tb_code_at(struct tb_code_store *store, struct tb_code_file *file, uint64_t address)
{
	size_t place = pieces_up_to(file, address);
	uint64_t lowest = place ? file->pieces.items[place - 1]->rule.end : 0;
	if (address < lowest)
		return file->pieces.items[place - 1];
	if (store->pieces == MOST_PIECES)
		return NULL;
	store->pieces++;
	*TB_PUSH(&file->pieces) = NULL;
	struct tb_code **slot = &file->pieces.items[place];
	memmove(slot + 1, slot, (file->pieces.count - 1 - place) * sizeof(*slot));
	*slot = new_piece(file, address, lowest);
	return *slot;
}

void tb_code_store_free(struct tb_code_store *store)
{
	TB_EACH(file, &store->files) {
		TB_EACH(piece, &(*file)->pieces)
			free(*piece);
		free((*file)->pieces.items);
		tb_elf_close((*file)->elf);
		free((*file)->name);
		free(*file);
	}
	free(store->files.items);
	tb_index_free(&store->keys);
}

const char *tb_code_symbol(const struct tb_code *code)
{
	const struct tb_symbol *symbol = tb_elf_function_at(code->file->elf, code->address);
	return symbol ? symbol->name : NULL;
}

static enum tb_purpose purpose_of(const char *symbol)
{
	/* Parts of names as the linker has them. */
	static const struct {
		const char *part;
		enum tb_purpose purpose;
	} known[] = {
		{ "pthread_mutex_", TB_TAKES_LOCK },
		{ "pthread_rwlock_", TB_TAKES_LOCK },
		{ "pthread_spin_lock", TB_TAKES_LOCK },
		{ "__lll_lock_wait", TB_TAKES_LOCK },
		{ "GOMP_critical_", TB_TAKES_LOCK },
		{ "GOMP_atomic_", TB_TAKES_LOCK },
		{ "__kmpc_critical", TB_TAKES_LOCK },
		{ "omp_set_lock", TB_TAKES_LOCK },
		{ "omp_set_nest_lock", TB_TAKES_LOCK },
		{ "__kmpc_set_lock", TB_TAKES_LOCK },
		{ "13ObjectMonitor5enter", TB_TAKES_LOCK },
		{ "13ObjectMonitor6EnterI", TB_TAKES_LOCK },
		{ "13ObjectMonitor7TrySpin", TB_TAKES_LOCK },
		{ "lock_contended", TB_TAKES_LOCK }, /* Rust's */
		{ "pthread_barrier_wait", TB_JOINS_BARRIER },
		{ "sched_yield", TB_YIELDS },
	};
	for (size_t i = 0; i < TB_COUNT(known); i++)
		if (strstr(symbol, known[i].part))
			return known[i].purpose;
	return tb_equal(symbol, "syscall") ? TB_RAW_CALL : TB_NO_PURPOSE;
}

enum tb_purpose tb_code_purpose(struct tb_code *code)
{
	if (code->purpose == TB_UNASKED) {
		bool is_quick = tb_elf_symbol_count(code->file->elf) <= MOST_SYMBOLS_AT_ONCE;
		code->purpose = purpose_of(tb_text_or(is_quick ? tb_code_symbol(code) : NULL, ""));
	}
	return code->purpose;
}
