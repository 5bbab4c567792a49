#include "report/account.h"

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

char *tb_place_in_words(const struct tb_place *place)
{
	struct tb_text text = { 0 };
	if (!place)
		return NULL;
	if (tb_after(place->function, "+0x"))
		tb_text_add(&text, "%s%s", tb_text_or(place->module, ""), place->function);
	else if (place->function)
		tb_text_add(&text, "%s (%s)", place->function, tb_text_or(place->module, "?"));
	else
		tb_text_add(&text, "thread %s", tb_text_or(place->thread, "?"));
	if (place->caller)
		tb_text_add(&text, " under %s", place->caller);
	return tb_text_take(&text);
}
