#include "stack/unwind.h"

#include "stack/scan.h"

enum { WORD = sizeof(uint64_t) };

/* Code without a rule is taken to keep a frame pointer, as the vDSO, Go and most of Java do. */
static const struct tb_frame_rule with_frame_pointer = { .base = TB_BASE_FRAME_POINTER,
							 .size = 2 * WORD,
							 .return_offset = -WORD,
							 .frame_pointer_offset = -2 * WORD };

struct registers {
	uint64_t pc, stack_pointer, frame_pointer, link;
};

/* 0 beyond the copy. */
static uint64_t word_at(const struct tb_snapshot *snapshot, uint64_t address)
{
	uint64_t word = 0, offset = address - snapshot->stack_pointer;
	if (snapshot->length >= WORD && offset <= snapshot->length - WORD)
		memcpy(&word, snapshot->stack + offset, WORD);
	return word;
}

/*
 * It lies below the function's return address, where its first instructions have put it. If the
 * frame has grown since, it is a pointer up the stack with a return address beside it.
 */
static uint64_t guess_frame_pointer(struct tb_space *space, const struct tb_snapshot *snapshot,
				    const struct registers *from)
{
	enum { SEARCHED_BYTES = 1024, LARGEST_FRAME = 1 << 20 };
	uint64_t size = tb_space_frame_size(space, from->pc);
	uint64_t first = from->stack_pointer + (size ? size - 2 * (uint64_t)WORD : 0);
	if (size && tb_follows_call(space, word_at(snapshot, first + WORD)))
		return first;
	for (uint64_t at = first; at - first < SEARCHED_BYTES; at += WORD) {
		uint64_t next = word_at(snapshot, at);
		if (next > at && next - at < LARGEST_FRAME &&
		    tb_space_mapping(space, word_at(snapshot, at + WORD)))
			return at;
	}
	return 0;
}

static bool step_to_caller(struct tb_space *space, const struct tb_snapshot *snapshot,
			   const struct tb_frame_rule *rule, struct registers *at)
{
	if (rule->base == TB_BASE_UNKNOWN)
		rule = &with_frame_pointer;
	else if (rule->base == TB_BASE_FRAME_POINTER && !at->frame_pointer)
		at->frame_pointer = guess_frame_pointer(space, snapshot, at);
	uint64_t base = rule->base == TB_BASE_FRAME_POINTER ? at->frame_pointer : at->stack_pointer;
	uint64_t top = base + (uint64_t)(int64_t)rule->size;
	if (top < at->stack_pointer)
		return false;
	at->pc = rule->return_offset
			 ? word_at(snapshot, top + (uint64_t)(int64_t)rule->return_offset)
			 : at->link;
	if (rule->frame_pointer_offset)
		at->frame_pointer =
			word_at(snapshot, top + (uint64_t)(int64_t)rule->frame_pointer_offset);
	at->stack_pointer = top;
	at->link = 0;
	return at->pc != 0;
}

/* A guessed frame can yield a pointer to a function, which has only padding before it. */
static bool is_entry(struct tb_space *space, const struct tb_code *before, uint64_t address)
{
	if (before->rule.base != TB_BASE_UNKNOWN)
		return false;
	const struct tb_code *code = tb_space_code(space, address);
	return code && code->rule.base != TB_BASE_UNKNOWN;
}

void tb_unwind(struct tb_space *space, const struct tb_snapshot *snapshot, struct tb_stack *stack)
{
	struct registers at = { snapshot->pc, snapshot->stack_pointer, snapshot->frame_pointer,
				snapshot->link };
	stack->count = 0;
	stack->is_whole = false;
	tb_space_expect_code(space, at.pc);
	while (stack->count < TB_MOST_FRAMES) {
		/* A call may end its function, so that its return address lies beyond. */
		uint64_t inside = stack->count ? at.pc - 1 : at.pc;
		struct tb_code *code = tb_space_code(space, inside);
		if (!code) {
			/* It may be in a library that was loaded since, for the next time. */
			tb_space_expect_code(space, inside);
			return;
		}
		if (stack->count && is_entry(space, code, at.pc))
			return;
		stack->items[stack->count++] =
			(struct tb_frame){ code, at.pc, tb_space_mapping(space, inside)->bias,
					   at.frame_pointer };
		stack->root = at.stack_pointer - WORD;
		stack->is_whole = code->rule.base == TB_LAST_FRAME;
		if (stack->is_whole || !step_to_caller(space, snapshot, &code->rule, &at))
			return;
	}
}
