#include "watch/stacks.h"

#include "util/random.h"

/* Past the first limit only the frames that end a stack are added, so that waits keep their kind.
 */
enum { MOST_INNER_NODES = 100000, MOST_NODES = 120000, SLOTS = 1 << 18 };

static bool is_same(const struct tb_stack_node *a, const struct tb_stack_node *b)
{
	const struct tb_stack_frame *x = &a->frame, *y = &b->frame;
	return a->parent == b->parent && x->code == y->code && x->address == y->address &&
	       x->is_scanned == y->is_scanned && x->source.function == y->source.function &&
	       x->source.path == y->source.path && x->source.line == y->source.line;
}

static size_t first_slot(const struct tb_stack_node *node)
{
	const struct tb_stack_frame *frame = &node->frame;
	uint64_t seed = ((uint64_t)node->parent << 32 | frame->source.line) ^ frame->address << 8 ^
			(uintptr_t)frame->code ^ (uintptr_t)frame->source.function;
	return tb_random(&seed) % SLOTS;
}

uint32_t tb_stack_push(struct tb_stacks *stacks, uint32_t parent, struct tb_stack_frame frame)
{
	struct tb_stack_node node = { parent, frame };
	if (!stacks->slots)
		stacks->slots = tb_alloc(SLOTS, sizeof(*stacks->slots));
	size_t slot = first_slot(&node);
	for (; stacks->slots[slot]; slot = (slot + 1) % SLOTS)
		if (is_same(tb_stack_node(stacks, stacks->slots[slot]), &node))
			return stacks->slots[slot];
	if (stacks->nodes.count >= (frame.kind == TB_WAIT_FRAME ? MOST_NODES : MOST_INNER_NODES))
		return parent;
	*TB_PUSH(&stacks->nodes) = node;
	stacks->slots[slot] = (uint32_t)stacks->nodes.count;
	return stacks->slots[slot];
}

void tb_stacks_free(struct tb_stacks *stacks)
{
	free(stacks->nodes.items);
	free(stacks->slots);
}
