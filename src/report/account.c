#include "report/account.h"

#include <math.h>

#include "util/fields.h"

const char *const tb_use_names[] = { "work", "runtime",	  "system", "denied", "lock",	     "gil",
				     "io",   "imbalance", "serial", "idle",   "unexplained", NULL };

static const struct {
	const char *title, *words;
} uses[TB_USES] = {
	[TB_USE_WORK] = { "work", "was work" },
	[TB_USE_RUNTIME] = { "runtime overhead and spinning", "went to spinning and the runtime" },
	[TB_USE_SYSTEM] = { "system time", "went to the kernel" },
	[TB_USE_DENIED] = { "denied a CPU", "waited for a CPU" },
	[TB_USE_LOCK] = { "locks", "waited for a lock" },
	[TB_USE_GIL] = { "the GIL", "waited for the GIL" },
	[TB_USE_IO] = { "I/O", "waited for I/O" },
	[TB_USE_IMBALANCE] = { "imbalance", "waited for a thread with more work" },
	[TB_USE_SERIAL] = { "serial phases", "was left idle while one thread worked" },
	[TB_USE_IDLE] = { "idle", "had no work to do" },
	[TB_USE_UNEXPLAINED] = { "unexplained", "cannot be explained" },
};

static const struct {
	const char *name;
	enum tb_use use;
	const char *title, *words;
} parts[TB_PARTS] = {
	[TB_PART_SLOW_BLAS] = { "slow-blas", TB_USE_WORK, "the reference BLAS",
				"went to the reference BLAS" },
	[TB_PART_STARTUP] = { "start-up", TB_USE_WORK, "start-up and imports",
			      "went to starting up" },
	[TB_PART_GC] = { "gc", TB_USE_RUNTIME, "garbage collection", "went to garbage collection" },
	[TB_PART_SCHEDULER] = { "scheduler", TB_USE_RUNTIME, "scheduling tasks",
				"went to handing tasks out, and not to running them" },
	[TB_PART_PICKLING] = { "pickling", TB_USE_RUNTIME, "pickling for workers",
			       "went to pickling and sending data between processes" },
	[TB_PART_TURNS] = { "turns", TB_USE_LOCK, "taking turns",
			    "was unused because threads took turns, and hardly ever worked at "
			    "once" },
	[TB_PART_BOTTLENECK] = { "bottleneck", TB_USE_IMBALANCE, "a slow stage",
				 "waited for one stage that was always busy" },
	[TB_PART_SLEEP] = { "sleep", TB_USE_IDLE, "sleep", "was unused while the program slept" },
	[TB_PART_BLOCKED_LOOP] = { "blocked-loop", TB_USE_IDLE, "a sleeping event loop",
				   "was unused while a task put its whole event loop to sleep" },
};

static bool unless_approximate(const void *place)
{
	return !((const struct tb_place *)place)->approximate;
}

static const struct tb_type use_type = TB_ENUM_TYPE(tb_use_names, TB_USE_UNEXPLAINED);

#define TB_TABLES_OF "report/account.def"
#include "util/record_rows.h"

const char *tb_use_title(enum tb_use use)
{
	return uses[use].title;
}

const char *tb_use_in_words(enum tb_use use)
{
	return uses[use].words;
}

const char *tb_missing_title(const char *cause)
{
	int use = tb_index_of(tb_use_names, tb_text_or(cause, ""));
	if (use >= 0)
		return uses[use].title;
	return tb_equal(cause, TB_INFLATION) ? "more CPU time for the same work" : cause;
}

enum tb_use tb_largest_loss(const struct tb_time_facts *time)
{
	enum tb_use largest = TB_USE_RUNTIME;
	for (enum tb_use use = largest; use < TB_USES; use++)
		if (time->shares[use] > time->shares[largest])
			largest = use;
	return largest;
}

const struct tb_place *tb_top_place(const struct tb_places *places, enum tb_use cause)
{
	TB_EACH(place, places)
		if (place->cause == cause)
			return place;
	return NULL;
}

struct tb_portion_list tb_all_portions(void)
{
	struct tb_portion_list all = { 0 };
	for (enum tb_use use = 0; use < TB_USES; use++)
		for (enum tb_part part = TB_NO_PART; part < TB_PARTS; part++)
			if (part == TB_NO_PART || parts[part].use == use)
				*TB_PUSH(&all) = (struct tb_portion){ use, part };
	return all;
}

struct tb_portion tb_portion_of_part(enum tb_part part)
{
	return (struct tb_portion){ parts[part].use, part };
}

struct tb_portion tb_portion_named(enum tb_use use, const char *part)
{
	enum tb_part found = TB_PARTS - 1;
	while (found != TB_NO_PART && !tb_equal(parts[found].name, part))
		found--;
	return (struct tb_portion){ use, found };
}

const char *tb_part_name(enum tb_part part)
{
	return parts[part].name;
}

const char *tb_portion_title(struct tb_portion portion)
{
	return portion.part ? parts[portion.part].title : uses[portion.use].title;
}

const char *tb_portion_in_words(struct tb_portion portion)
{
	return portion.part ? parts[portion.part].words : uses[portion.use].words;
}

double tb_share_of(const struct tb_time_facts *time, const struct tb_account_facts *account,
		   struct tb_portion portion)
{
	if (portion.part)
		return fmax(tb_dict_number(&account->parts, parts[portion.part].name), 0);
	double share = time->shares[portion.use];
	for (enum tb_part part = TB_NO_PART + 1; part < TB_PARTS; part++)
		if (parts[part].use == portion.use)
			share -= tb_share_of(time, account, tb_portion_of_part(part));
	return share;
}

bool tb_is_place_of(const struct tb_place *place, struct tb_portion portion)
{
	return place->cause == portion.use &&
	       (portion.part ? tb_equal(place->part, parts[portion.part].name) : !place->part);
}

const struct tb_place *tb_top_place_of(const struct tb_places *places, struct tb_portion portion)
{
	TB_EACH(place, places)
		if (tb_is_place_of(place, portion))
			return place;
	return NULL;
}

char *tb_place_in_words(const struct tb_place *place)
{
	struct tb_text text = { 0 };
	if (!place)
		return NULL;
	if (tb_after(place->function, "+0x"))
		tb_text_add(&text, "%s%s", tb_text_or(place->module, ""), place->function);
	else if (place->function && place->file && place->line > 0)
		tb_text_add(&text, "%s (%s:%.0f)", place->function, place->file, place->line);
	else if (place->function)
		tb_text_add(&text, "%s (%s)", place->function, tb_text_or(place->module, "?"));
	else if (place->module && !tb_after(place->module, tb_text_or(place->thread, "")))
		tb_text_add(&text, "thread %s (%s)", place->thread, place->module);
	else
		tb_text_add(&text, "thread %s", tb_text_or(place->thread, "?"));
	if (place->caller)
		tb_text_add(&text, " under %s", place->caller);
	if (place->callee)
		tb_text_add(&text, ", calling %s (%s)", place->callee,
			    tb_text_or(place->library, "?"));
	return tb_text_take(&text);
}

char *tb_wait_in_words(const struct tb_wait *wait)
{
	return tb_place_in_words(&(struct tb_place){ .function = wait->function,
						     .module = wait->module,
						     .file = wait->file,
						     .line = wait->line,
						     .caller = wait->caller,
						     .library = wait->library,
						     .callee = wait->callee,
						     .thread = wait->thread });
}
