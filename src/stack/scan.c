#include "stack/scan.h"

#include "stack/x86.h"

enum { WORD = sizeof(uint64_t), PAGE_BYTES = 4096, CHUNK_BYTES = 2 * PAGE_BYTES };
/* A thread's own variables lie between its record and its stack. */
enum { MOST_BYTES_TO_ROOT = 1 << 20, USUAL_FRAME = 4 << 10, LARGEST_FRAME = 160 << 10 };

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

static struct tb_call_site *call_before(struct tb_space *space, uint64_t return_address)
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

bool tb_follows_call(struct tb_space *space, uint64_t address)
{
	return tb_space_has_code(space, address) && call_before(space, address)->is_call;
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
		/* Go makes up the return address at the root of a goroutine. */
		if (tb_space_has_code(space, word) && is_root(space, word) &&
		    (call_before(space, word)->is_call ||
		     tb_elf_is_go(tb_space_code(space, word - 1)->file->elf)))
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
	struct tb_symbol extent = tb_space_extent(space, target);
	if (!code->knows_jumps) {
		uint8_t bytes[SEARCHED_BYTES];
		size_t length = tb_read_memory(space->pid, target, bytes,
					       TB_MIN(extent.size, sizeof(bytes)));
		code->may_jump_on = extent.size == 0 || code->file->role == TB_PYTHON_CODE ||
				    (!tb_elf_is_go(code->file->elf) &&
				     tb_x86_may_jump_out(bytes, length, extent.size));
		code->knows_jumps = true;
	}
	return (struct callee){ extent.start, extent.size, code->may_jump_on };
}

enum fit { NO_FIT, MAY_HAVE_GROWN, HAS_ITS_FIRST_SIZE, FITS };

/* How surely a frame with that return address at `slot` reaches up to the one at `parent`. */
static enum fit fit_of(struct view *view, uint64_t slot, uint64_t word, uint64_t parent)
{
	const struct tb_code *code = tb_space_code(view->space, word - 1);
	uint64_t saved = 0;
	if (!code || code->rule.base == TB_LAST_FRAME)
		return NO_FIT;
	bool has_size = slot + tb_space_frame_size(view->space, word) == parent;
	if (code->rule.base == TB_BASE_STACK_POINTER)
		return has_size ? FITS : NO_FIT;
	/* What it calls may have saved its frame pointer. */
	if (read_slot(view, slot - WORD, &saved) && saved == parent - WORD)
		return FITS;
	if (has_size)
		return HAS_ITS_FIRST_SIZE;
	return code->rule.base == TB_BASE_FRAME_POINTER ? MAY_HAVE_GROWN : NO_FIT;
}

/* Whether the function with that return address names the other one in any of its calls. */
static bool calls_by_name(struct tb_space *space, uint64_t caller, uint64_t callee)
{
	enum { SEARCHED_BYTES = 8192 };
	struct tb_call_site *site = call_before(space, caller);
	if (site->last_callee != callee) {
		uint8_t code[SEARCHED_BYTES];
		struct tb_symbol from = tb_space_extent(space, caller - 1);
		size_t length = tb_read_memory(space->pid, from.start, code,
					       TB_MIN(from.size, sizeof(code)));
		site->last_callee = callee;
		site->names_last_callee = tb_x86_has_call(
			code, length,
			(int64_t)(tb_space_extent(space, callee - 1).start - from.start));
	}
	return site->names_last_callee;
}

/* A return address, and where it lies. */
struct link {
	uint64_t slot, word;
};

/*
 * The next one inwards, between those distances; its slot is 0 if there is none. After a call
 * through a pointer, what the caller's other calls have left behind fits too, and is passed over.
 */
static struct link search(struct view *view, struct link parent, uint64_t nearest,
			  uint64_t furthest)
{
	struct callee callee = callee_at(view->space, tb_call_target(view->space, parent.word));
	struct link found = { 0 };
	enum fit best = NO_FIT;
	uint64_t word;
	for (uint64_t slot = parent.slot - nearest;
	     best != FITS && parent.slot - slot <= furthest && read_slot(view, slot, &word);
	     slot -= WORD) {
		bool is_callee = word - callee.start - 1 < callee.size;
		if (!is_callee && !(callee.may_jump_on && tb_space_has_code(view->space, word)))
			continue;
		enum fit fit = fit_of(view, slot, word, parent.slot);
		if (fit > best && tb_follows_call(view->space, word) &&
		    (is_callee ||
		     (fit > MAY_HAVE_GROWN && !calls_by_name(view->space, parent.word, word)))) {
			best = fit;
			found = (struct link){ slot, word };
		}
	}
	return found;
}

/* Every scan ends in a search that fails, so one for a large frame is made only now and then. */
static struct link find_child(struct view *view, struct link parent)
{
	enum { MISSES_PER_LONG_SEARCH = 32 };
	struct tb_call_site site = *call_before(view->space, parent.word);
	struct link child = search(view, parent, WORD, USUAL_FRAME);
	if (!child.slot && site.large_frame)
		child = search(view, parent, site.large_frame, site.large_frame);
	if (child.slot)
		return child;
	if (call_before(view->space, parent.word)->misses++ % MISSES_PER_LONG_SEARCH == 0)
		child = search(view, parent, USUAL_FRAME + WORD, LARGEST_FRAME);
	if (child.slot)
		call_before(view->space, parent.word)->large_frame = parent.slot - child.slot;
	return child;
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

void tb_scan_stack(struct tb_space *space, uint64_t root, struct tb_stack *stack)
{
	struct view view = { space };
	struct link links[TB_MOST_FRAMES], next = { root };
	size_t count = 0;
	stack->count = 0;
	stack->is_whole = TB_RUNS_X86 && root && read_slot(&view, root, &next.word) &&
			  is_root(space, next.word);
	if (!stack->is_whole)
		return;
	for (; next.slot && count + 1 < TB_MOST_FRAMES; next = find_child(&view, next))
		links[count++] = next;
	uint64_t target = tb_call_target(space, links[count - 1].word);
	stack->last_frame_pointer = links[count - 1].slot - WORD;
	if (target)
		add_frame(space, stack, target, target, links[count - 1].slot);
	while (count-- > 0)
		add_frame(space, stack, links[count].word, links[count].word - 1,
			  links[count ? count - 1 : 0].slot);
}
