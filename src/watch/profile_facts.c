/* The evidence that a report keeps whatever the account says: the longest waits, and the stacks. */
#include <math.h>

#include "stats/summary.h"
#include "watch/places.h"
#include "watch/watch.h"

enum { MOST_WAITS = 20, NAMED_WAITS = 2000, MOST_STACKS = 1500 };
/* A shorter wait was seen at a poll or two. */
static const double LEAST_WAIT_SHARE = 0.01;

struct weighed {
	uint32_t stack;
	double ns;
	unsigned threads;
};

TB_NAMED_VECTOR(weighed_list, struct weighed);

static int heaviest_first(const void *a, const void *b)
{
	const struct weighed *x = a, *y = b;
	int order = tb_compare_doubles(y->ns, x->ns);
	return order ? order : TB_ORDER(x->stack, y->stack);
}

/* Those of one kind at one place, under their longest stack. */
static struct weighed_list gather_waits(const struct tb_watch *watch)
{
	const struct tb_account *account = &watch->account;
	struct weighed_list stacks = { 0 }, places = { 0 };
	struct tb_index keys = { 0 };
	for (uint32_t stack = 1; stack < account->profile.count; stack++) {
		const struct tb_stack_times *times = &account->profile.items[stack];
		if (times->wall_ns > 0)
			*TB_PUSH(&stacks) =
				(struct weighed){ stack, times->wall_ns, times->most_asleep };
	}
	TB_SORT(&stacks, heaviest_first);
	for (size_t i = 0; i < TB_MIN(stacks.count, NAMED_WAITS); i++) {
		const struct weighed *each = &stacks.items[i];
		char *key = tb_place_key(&watch->readers.stacks, each->stack);
		size_t number = tb_index_take(
			&keys,
			tb_format("%d %s", account->profile.items[each->stack].activity, key));
		free(key);
		if (number >= places.count)
			TB_PUSH(&places)->stack = each->stack;
		places.items[number].ns += each->ns;
		places.items[number].threads = TB_MAX(places.items[number].threads, each->threads);
	}
	TB_SORT(&places, heaviest_first);
	tb_index_free(&keys);
	free(stacks.items);
	return places;
}

static void add_waits(struct tb_watch_facts *facts, const struct tb_watch *watch)
{
	struct weighed_list places = gather_waits(watch);
	TB_EACH(each, &places) {
		if (facts->waits.count == MOST_WAITS ||
		    each->ns / 1e9 < LEAST_WAIT_SHARE * facts->seconds)
			break;
		struct tb_place place = tb_place_of(&watch->readers.stacks, each->stack, true);
		*TB_PUSH(&facts->waits) = (struct tb_wait){
			.kind = tb_strdup(
				tb_wait_name(watch->account.profile.items[each->stack].activity)),
			.seconds = fmin(each->ns / 1e9, facts->seconds),
			.threads = each->threads,
			.function = place.function,
			.module = place.module,
			.file = place.file,
			.line = place.line,
			.caller = place.caller,
			.library = place.library,
			.callee = place.callee,
			.thread = place.thread,
		};
	}
	free(places.items);
}

struct named_node {
	size_t parent, name; /* the first is a position plus one, or 0 */
	double cpu_ns, asleep_ns;
};

/* The stacks by their names, in which the lines of one function are one frame. */
struct named {
	struct tb_index names, keys;
	TB_VECTOR(struct named_node) nodes;
};

/* Returns its position plus one. Frames with no name in one file are one. */
static size_t add_named(struct named *named, size_t parent, const struct tb_stack_frame *frame)
{
	char *words = tb_frame_in_words(frame);
	bool is_nameless = *words == '(';
	size_t name = tb_index_take(&named->names, words);
	if (parent && is_nameless && named->nodes.items[parent - 1].name == name)
		return parent;
	size_t number = tb_index_take(&named->keys, tb_format("%zx %zx", parent, name));
	if (number == named->nodes.count)
		*TB_PUSH(&named->nodes) = (struct named_node){ parent, name };
	return number + 1;
}

static struct named name_stacks(const struct tb_watch *watch)
{
	const struct tb_stacks *stacks = &watch->readers.stacks;
	struct named named = { 0 };
	size_t *of_stack = tb_alloc(stacks->nodes.count + 1, sizeof(*of_stack));
	for (uint32_t stack = 1; stack <= stacks->nodes.count; stack++) {
		const struct tb_stack_node *node = tb_stack_node(stacks, stack);
		of_stack[stack] = add_named(&named, of_stack[node->parent], &node->frame);
		if (stack >= watch->account.profile.count || !named.nodes.items)
			continue;
		const struct tb_stack_times *times = &watch->account.profile.items[stack];
		/* A wait's own time in the kernel is that of the function which waits. */
		size_t runner = node->frame.kind == TB_WAIT_FRAME && node->parent
					? of_stack[node->parent]
					: of_stack[stack];
		named.nodes.items[runner - 1].cpu_ns += times->cpu_ns;
		named.nodes.items[of_stack[stack] - 1].asleep_ns += times->asleep_ns;
	}
	free(of_stack);
	return named;
}

/* Running time that is too little to keep goes to the caller. Such a wait is dropped. */
static void cut_rare_stacks(struct named *named)
{
	struct tb_numbers weights = { 0 };
	TB_EACH(node, &named->nodes)
		if (node->cpu_ns + node->asleep_ns > 0)
			*TB_PUSH(&weights) = node->cpu_ns + node->asleep_ns;
	double least = weights.count > MOST_STACKS
			       ? tb_quantile(weights.items, weights.count,
					     1 - MOST_STACKS / (double)weights.count)
			       : 0;
	for (size_t i = named->nodes.count; i-- > 0;) {
		struct named_node *node = &named->nodes.items[i];
		if (!node->parent || node->cpu_ns + node->asleep_ns > least)
			continue;
		named->nodes.items[node->parent - 1].cpu_ns += node->cpu_ns;
		node->cpu_ns = node->asleep_ns = 0;
	}
	free(weights.items);
}

static void add_stack(struct tb_profile *profile, struct tb_index *frames,
		      const struct named *named, const struct named_node *node)
{
	struct tb_profile_stack *stack = TB_PUSH(&profile->stacks);
	stack->waiting = node->asleep_ns > 0;
	stack->seconds = round((node->cpu_ns + node->asleep_ns) / 1e3) / 1e6;
	for (; node; node = node->parent ? &named->nodes.items[node->parent - 1] : NULL)
		*TB_PUSH(&stack->frames) =
			(double)tb_index_add(frames, named->names.keys.items[node->name]);
	double *numbers = stack->frames.items;
	for (size_t i = 0, j = stack->frames.count - 1; i < j; i++, j--) {
		double other = numbers[i];
		numbers[i] = numbers[j];
		numbers[j] = other;
	}
}

static void add_profile(struct tb_profile *profile, const struct tb_watch *watch)
{
	struct named named = name_stacks(watch);
	struct tb_index frames = { 0 };
	cut_rare_stacks(&named);
	*profile = (struct tb_profile){ 0 };
	TB_EACH(node, &named.nodes)
		if (node->cpu_ns + node->asleep_ns > 0)
			add_stack(profile, &frames, &named, node);
	profile->frames = tb_strings_copy(&frames.keys);
	tb_index_free(&frames);
	tb_index_free(&named.names);
	tb_index_free(&named.keys);
	free(named.nodes.items);
}

void tb_add_profile_facts(struct tb_watch_facts *facts, const struct tb_watch *watch)
{
	add_waits(facts, watch);
	if (!watch->options.is_summary)
		add_profile(&facts->profile, watch);
}
