#include "stack/goroutines.h"

#include "stack/scan.h"
#include "util/random.h"

/* The words of a goroutine's record. One of them points back to the record. */
enum { STACK_TOP = 1, MACHINE = 6, STACK_POINTER, PC, SELF, WORDS = 32 };
enum { WORD = sizeof(uint64_t), MOST_SEARCHED_BYTES = 4 << 20, MOST_GOROUTINES = 1 << 24 };

bool tb_read_goroutine(long pid, uint64_t address, struct tb_goroutine *goroutine)
{
	uint64_t words[WORDS];
	if (tb_read_memory(pid, address, words, sizeof(words)) != sizeof(words) ||
	    words[SELF] != address)
		return false;
	*goroutine = (struct tb_goroutine){ words[STACK_TOP], words[MACHINE], words[STACK_POINTER],
					    words[PC] };
	for (size_t i = 0; i < WORDS; i++) {
		uint64_t seed = goroutine->mark ^ words[i];
		goroutine->mark = tb_random(&seed);
	}
	return true;
}

uint64_t tb_find_goroutines(struct tb_space *space, const struct tb_mapping *program)
{
	enum { LEAST_ADDRESS = 1 << 20 };
	struct tb_symbol data = tb_elf_section(program->file->elf, ".bss");
	uint64_t start = program->bias + data.start, found = 0;
	uint64_t *words = tb_alloc(TB_MIN(data.size, MOST_SEARCHED_BYTES) / WORD + 1, WORD);
	size_t count =
		tb_read_memory(space->pid, start, words, TB_MIN(data.size, MOST_SEARCHED_BYTES)) /
		WORD;
	struct tb_goroutine first;
	for (size_t i = 0; !found && i + 2 < count; i++)
		if (words[i] >= LEAST_ADDRESS && words[i + 1] > 0 && words[i + 1] <= words[i + 2] &&
		    words[i + 2] < MOST_GOROUTINES &&
		    tb_read_goroutine(space->pid, tb_read_word(space->pid, words[i]), &first))
			found = start + i * WORD;
	free(words);
	return found;
}

void tb_goroutine_stack(struct tb_space *space, const struct tb_goroutine *goroutine,
			struct tb_stack *stack)
{
	if (!goroutine->stack_pointer) {
		tb_scan_stack(space, tb_find_root(space, goroutine->stack_top), stack);
		return;
	}
	struct tb_snapshot snapshot;
	snapshot.pc = goroutine->pc;
	snapshot.stack_pointer = goroutine->stack_pointer;
	snapshot.frame_pointer = snapshot.link = 0;
	snapshot.length = tb_read_memory(
		space->pid, snapshot.stack_pointer, snapshot.stack,
		TB_MIN(goroutine->stack_top - snapshot.stack_pointer, sizeof(snapshot.stack)));
	tb_unwind(space, &snapshot, stack);
}
