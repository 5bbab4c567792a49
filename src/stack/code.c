#include "stack/code.h"

#include <ctype.h>
#include <unistd.h>

#include "os/file.h"

/* Each file holds a descriptor. */
enum { MOST_FILES = 256, MOST_PIECES = 100000, MOST_TEXTS = 65536 };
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
	return tb_after(name, "python") || tb_after(name, "libpython") ||
			       strstr(path, "/lib-dynload/")
		       ? TB_PYTHON_CODE
		       : TB_PROGRAM_CODE;
}

/* The reference BLAS needs only the libraries of its languages. */
static bool is_other_blas(const char *library)
{
	return tb_role_of_file(library) != TB_SYSTEM_CODE &&
	       !tb_has_any(library, "fortran|quadmath");
}

/* Optimised libraries answer to its name too, but they are much larger, or call one that is. */
static bool is_reference_blas(const struct tb_code_file *file)
{
	enum { MOST_CODE_BYTES = 2 << 20, LEAST_GEMM_BYTES = 1500, MOST_SYMBOLS = 1000 };
	return tb_after(file->name, "libblas.") && tb_elf_symbol_count(file->elf) < MOST_SYMBOLS &&
	       tb_elf_section(file->elf, ".text").size < MOST_CODE_BYTES &&
	       tb_elf_symbol_named(file->elf, "dgemm_").size >= LEAST_GEMM_BYTES &&
	       !tb_elf_needs(file->elf, is_other_blas);
}

/* NULL if the thread has ended, so that another process still gets to open the file. */
static struct tb_code_file *open_file(long pid, const char *path)
{
	/* The process may be in a container of its own. */
	char *root = tb_format("/proc/%ld/root", pid), *inside = tb_format("%s%s", root, path);
	struct tb_elf *elf = *path == '/' ? tb_elf_open(inside) : NULL;
	bool has_ended = !elf && access(root, F_OK) != 0;
	free(inside);
	free(root);
	if (has_ended)
		return NULL;
	struct tb_code_file *file = tb_alloc(1, sizeof(*file));
	*file = (struct tb_code_file){ tb_strdup(tb_base_name(path)), tb_role_of_file(path),
				       .elf = elf };
	if (is_reference_blas(file))
		file->role = TB_SLOW_BLAS_CODE;
	return file;
}

struct tb_code_file *tb_code_file(struct tb_code_store *store, long pid, const char *path,
				  const char *identity)
{
	char *key = tb_format("%s %s", identity, path);
	size_t number = tb_index_find(&store->keys, key);
	struct tb_code_file *file = number == TB_NOT_FOUND ? NULL : store->files.items[number];
	if (!file && store->files.count < MOST_FILES && (file = open_file(pid, path))) {
		tb_index_add(&store->keys, key);
		*TB_PUSH(&store->files) = file;
		if (store->recognise)
			store->recognise(file);
	}
	free(key);
	return file;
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

/* A block ends early where the next function starts, which may have a rule again. */
static struct tb_frame_rule no_rule_at(struct tb_elf *elf, uint64_t address)
{
	struct tb_symbol extent = tb_elf_extent_at(elf, address);
	uint64_t end = (address | (BLOCK_BYTES - 1)) + 1, next = extent.start + extent.size;
	return (struct tb_frame_rule){ .start = address,
				       .end = next > address ? TB_MIN(end, next) : address + 1 };
}

static struct tb_code *new_piece(struct tb_code_file *file, uint64_t address, uint64_t lowest)
{
	struct tb_code *code = tb_alloc(1, sizeof(*code));
	*code = (struct tb_code){ .file = file, .address = address };
	if (!file->elf)
		code->rule = (struct tb_frame_rule){ .end = UINT64_MAX };
	else if (!tb_elf_frame_rule(file->elf, address, &code->rule))
		code->rule = no_rule_at(file->elf, address);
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

const char *tb_intern(struct tb_code_store *store, const char *text)
{
	size_t number = store->texts.keys.count < MOST_TEXTS ? tb_index_add(&store->texts, text)
							     : tb_index_find(&store->texts, text);
	return number == TB_NOT_FOUND ? NULL : store->texts.keys.items[number];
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
	tb_index_free(&store->texts);
}

const char *tb_code_symbol(const struct tb_code *code)
{
	return tb_elf_function_at(code->file->elf, code->address).name;
}

/* Whether "lock" or "mutex" is a word of it, as in heap_lock or RawMutex, and not in block. */
static bool names_lock(const char *symbol)
{
	if (strcasestr(symbol, "lockfree"))
		return false;
	for (const char *at = strcasestr(symbol, "lock"); at; at = strcasestr(at + 1, "lock"))
		if (*at == 'L' || at == symbol || !isalpha((unsigned char)at[-1]))
			return true;
	return strcasestr(symbol, "mutex") || strcasestr(symbol, "rwlock") ||
	       strcasestr(symbol, "spinlock");
}

enum tb_purpose tb_purpose_of_name(const char *symbol)
{
	/* Parts of names as the linker has them. The first that matches counts. */
	static const struct {
		const char *part;
		enum tb_purpose purpose;
	} known[] = {
		{ "pthread_barrier_wait", TB_JOINS_BARRIER },
		{ "7Barrier4wait", TB_JOINS_BARRIER },
		{ "sched_yield", TB_YIELDS },
		{ "rayon_core5sleep", TB_POOL_IDLES },
		{ "WaitForWork", TB_POOL_IDLES },
		{ "Sender$LT$T$GT$4send", TB_SENDS },
		{ "Channel$LT$T$GT$4send", TB_SENDS },
		{ "Packet$LT$T$GT$4send", TB_SENDS },
		{ "6Thread3new12thread_start", TB_STARTS_THREADS },
		{ "execute_native_thread_routine", TB_STARTS_THREADS },
		{ "start_thread", TB_STARTS_THREADS },
		{ "cond_wait", TB_AWAITS_SIGNAL },
		{ "cond_timedwait", TB_AWAITS_SIGNAL },
		{ "cond_clockwait", TB_AWAITS_SIGNAL },
		{ "condition_variable", TB_AWAITS_SIGNAL },
		{ "Condvar", TB_AWAITS_SIGNAL },
		{ "CondVar", TB_AWAITS_SIGNAL },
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
		{ "13ObjectMonitor14enter_internal", TB_TAKES_LOCK },
		{ "13ObjectMonitor7TrySpin", TB_TAKES_LOCK },
		{ "13ObjectMonitor8try_spin", TB_TAKES_LOCK },
		/* Rust's, its parking_lot's, and those of a CPython without the GIL. */
		{ "lock_contended", TB_TAKES_LOCK },
		{ "read_contended", TB_TAKES_LOCK },
		{ "write_contended", TB_TAKES_LOCK },
		{ "RawMutex9lock_slow", TB_TAKES_LOCK },
		{ "9RawRwLock", TB_TAKES_LOCK },
		{ "PyCriticalSection", TB_TAKES_LOCK },
		{ "unlock", TB_RELEASES_LOCK },
		{ "Unlock", TB_RELEASES_LOCK },
		{ "__lll_lock_wake", TB_RELEASES_LOCK },
		{ "5Mutex4wake", TB_RELEASES_LOCK },
	};
	for (size_t i = 0; i < TB_COUNT(known); i++)
		if (strstr(symbol, known[i].part))
			return known[i].purpose;
	if (tb_equal(symbol, "syscall"))
		return TB_RAW_CALL;
	return names_lock(symbol) ? TB_SOUNDS_LIKE_LOCK : TB_NO_PURPOSE;
}

enum tb_purpose tb_code_purpose(struct tb_code *code)
{
	if (code->purpose == TB_UNASKED) {
		bool is_quick = tb_elf_symbol_count(code->file->elf) <= MOST_SYMBOLS_AT_ONCE;
		code->purpose =
			tb_purpose_of_name(tb_text_or(is_quick ? tb_code_symbol(code) : NULL, ""));
	}
	return code->purpose;
}
