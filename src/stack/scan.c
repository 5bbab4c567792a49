#include "stack/scan.h"

#include "stack/x86.h"

enum { WORD = sizeof(uint64_t), PAGE_BYTES = 4096, CHUNK_BYTES = 2 * PAGE_BYTES };
/* A thread's own variables lie between its record and its stack. */
enum { MOST_BYTES_TO_ROOT = 1 << 20, LARGEST_FRAME = 12 << 10 };

/* A part of the stack, which is read as the search moves down. */
struct view {
	struct tb_space *space;
	uint64_t start, end;
	uint8_t bytes[CHUNK_BYTES];
};

/* False where the stack ends. */
static bool read_slot(struct view *view, uint64_t slot, uint64_t *word)
{
	if (slot < view->start || slot + WORD > view->end) {
		view->end = (slot | (PAGE_BYTES - 1)) + 1;
		view->start = view->end - CHUNK_BYTES;
		if (tb_read_memory(view->space->pid, view->start, view->bytes, CHUNK_BYTES) !=
		    CHUNK_BYTES) {
			view->start += PAGE_BYTES;
			if (tb_read_memory(view->space->pid, view->start, view->bytes,
					   PAGE_BYTES) != PAGE_BYTES) {
				view->end = 0;
				return false;
			}
		}
	}
	memcpy(word, view->bytes + (slot - view->start), WORD);
	return true;
}

static uint64_t through_linker_table(long pid, uint64_t address)
{
	uint8_t jump[TB_JUMP_BYTES];
	struct tb_x86_target target;
	if (tb_read_memory(pid, address, jump, sizeof(jump)) && tb_x86_read_jump(jump, &target))
		return tb_read_word(pid, address + (uint64_t)target.distance);
	return address;
}

static const struct tb_call_site *call_before(struct tb_space *space, uint64_t return_address)
{
	if (!space->calls)
		space->calls = tb_alloc(TB_CACHED_CALLS, sizeof(*space->calls));
	struct tb_call_site *site = &space->calls[return_address % TB_CACHED_CALLS];
	if (site->return_address == return_address)
		return site;
	uint8_t code[TB_LONGEST_CALL] = { 0 };
	struct tb_x86_target target;
	tb_read_memory(space->pid, return_address - sizeof(code), code, sizeof(code));
	*site = (struct tb_call_site){ return_address };
	if (TB_RUNS_X86 && tb_x86_read_call(code + sizeof(code) - TB_CALL_BYTES, &target)) {
		uint64_t address = return_address + (uint64_t)target.distance;
		address = target.is_pointer ? tb_read_word(space->pid, address) : address;
		site->target = tb_space_mapping(space, address)
				       ? through_linker_table(space->pid, address)
				       : 0;
	}
	site->is_call = site->target || (TB_RUNS_X86 && tb_x86_ends_in_indirect_call(code));
	return site;
}

uint64_t tb_call_target(struct tb_space *space, uint64_t return_address)
{
	return call_before(space, return_address)->target;
}

static bool is_root(struct tb_space *space, uint64_t word)
{
	const struct tb_code *code = tb_space_code(space, word - 1);
	return code && code->rule.base == TB_LAST_FRAME;
}

uint64_t tb_find_root(struct tb_space *space, uint64_t top)
{
	struct view view = { space };
	uint64_t word;
	top -= top % WORD;
	for (uint64_t slot = top - WORD;
	     TB_RUNS_X86 && top - slot < MOST_BYTES_TO_ROOT && read_slot(&view, slot, &word);
	     slot -= WORD)
		if (tb_space_has_code(space, word) && call_before(space, word)->is_call &&
		    is_root(space, word))
			return slot;
	return 0;
}

/* What is known of the function that a frame has called. */
struct callee {
	uint64_t start, size; /* both 0 if it may be any */
	bool may_jump_on;     /* to another function, which then takes its frame */
};

static struct callee callee_at(struct tb_space *space, uint64_t target)
{
	enum { SEARCHED_BYTES = 2048 };
	struct tb_code *code = target ? tb_space_code(space, target) : NULL;
	if (!code)
		return (struct callee){ .may_jump_on = true };
	uint64_t bias = tb_space_mapping(space, target)->bias;
	struct tb_symbol extent = tb_elf_extent_at(code->file->elf, target - bias);
	if (!code->knows_jumps) {
		uint8_t bytes[SEARCHED_BYTES];
		size_t length = tb_read_memory(space->pid, target, bytes,
					       TB_MIN(extent.size, sizeof(bytes)));
		code->may_jump_on = extent.size == 0 || code->file->role == TB_PYTHON_CODE ||
				    (!tb_elf_is_go(code->file->elf) &&
				     tb_x86_may_jump_out(bytes, length, extent.size));
		code->knows_jumps = true;
	}
	return (struct callee){ extent.start + bias, extent.size, code->may_jump_on };
}

/* Whether a frame with that return address at `slot` reaches up to the one at `parent`. */
static bool fits(struct view *view, uint64_t slot, uint64_t word, uint64_t parent, bool is_callee)
{
	const struct tb_code *code = tb_space_code(view->space, word - 1);
	uint64_t saved = 0;
	if (!code || code->rule.base == TB_LAST_FRAME)
		return false;
	if (code->rule.base == TB_BASE_STACK_POINTER)
		return slot + (uint64_t)code->rule.size == parent;
	/* Its size is not known, but what it calls may have saved its frame pointer. */
	return (is_callee && code->rule.base == TB_BASE_FRAME_POINTER) ||
	       (read_slot(view, slot - WORD, &saved) && saved == parent - WORD);
}

/* The slot of the next return address inwards, or 0. */
static uint64_t find_child(struct view *view, uint64_t parent, uint64_t target, uint64_t *word)
{
	struct callee callee = callee_at(view->space, target);
	for (uint64_t slot = parent - WORD;
	     parent - slot < LARGEST_FRAME && read_slot(view, slot, word); slot -= WORD) {
		bool is_callee = *word - callee.start - 1 < callee.size;
		if ((is_callee || (callee.may_jump_on && tb_space_has_code(view->space, *word))) &&
		    fits(view, slot, *word, parent, is_callee) &&
		    call_before(view->space, *word)->is_call)
			return slot;
	}
	return 0;
}

static void add_frame(struct tb_space *space, struct tb_stack *stack, uint64_t pc, uint64_t inside,
		      uint64_t parent)
{
	struct tb_code *code = tb_space_code(space, inside);
	if (code)
		stack->items[stack->count++] =
			(struct tb_frame){ code, pc, tb_space_mapping(space, inside)->bias,
					   parent - WORD, pc == inside };
}

static void reverse(struct tb_stack *stack)
{
	for (size_t i = 0; i < stack->count / 2; i++) {
		struct tb_frame other = stack->items[stack->count - 1 - i];
		stack->items[stack->count - 1 - i] = stack->items[i];
		stack->items[i] = other;
	}
}

void tb_scan_stack(struct tb_space *space, uint64_t root, struct tb_stack *stack)
{
	struct view view = { space };
	uint64_t word, slot = root, parent = root, target = 0;
	stack->count = 0;
	stack->is_whole =
		TB_RUNS_X86 && root && read_slot(&view, root, &word) && is_root(space, word);
	while (stack->is_whole && slot && stack->count + 1 < TB_MOST_FRAMES) {
		add_frame(space, stack, word, word - 1, parent);
		parent = slot;
		target = tb_call_target(space, word);
		slot = find_child(&view, parent, target, &word);
	}
	if (target)
		add_frame(space, stack, target, target, parent);
	reverse(stack);
}
