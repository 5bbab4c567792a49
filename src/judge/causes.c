#include "judge/causes.h"

#include <math.h>

#include "util/number.h"

enum cause { CPU_TIME, CPUS_USED, SWITCHES, FAULTS, MEMORY };

/* A counter has moved if it has changed by both of these, and by more than its runs differ. */
static const struct watched {
	enum tb_counter counter;
	const char *words;
	double least_ratio, least_change;
} WATCHED[TB_CAUSE_COUNTERS] = {
	[CPU_TIME] = { TB_CPU_NS, "CPU time", 1.08, 1e5 },
	[CPUS_USED] = { TB_CPUS_USED, "CPUs used", 1.08, 0.01 },
	[SWITCHES] = { TB_CONTEXT_SWITCHES, "context switches", 2, 50 },
	[FAULTS] = { TB_PAGE_FAULTS, "page faults", 1.2, 50 },
	[MEMORY] = { TB_PEAK_RSS_BYTES, "memory", 1.1, 1 << 20 },
};

static const double CLEAR_DEVIATIONS = 3;
/* CPU time or parallelism is named as the cause if it makes up this share of the two changes. */
static const double LEAST_SHARE = 0.3;
/* A program that used no more CPUs than this had no parallelism to lose. */
static const double ONE_CPU = 1.05;
enum { FEWEST_FOR_NOISE = 3 };

void tb_pool_counters(struct tb_row *row, const struct tb_row_runs *runs)
{
	for (size_t i = 0; i < TB_CAUSE_COUNTERS && row->traits.is_users_program; i++) {
		struct tb_numbers values = { 0 };
		TB_EACH(run, runs)
			if (tb_row_counter(*run, WATCHED[i].counter) >= 0)
				*TB_PUSH(&values) = tb_row_counter(*run, WATCHED[i].counter);
		double median = tb_median(values.items, values.count);
		tb_set_counter(&row->counters, WATCHED[i].counter, median);
		if (values.count >= FEWEST_FOR_NOISE && median > 0)
			row->origin.counter_noise[i] =
				tb_robust_deviation(values.items, values.count) / median;
		free(values.items);
	}
}

/* The log of its ratio; 0 if it has not moved. */
static double move_of(const struct tb_row *base, const struct tb_row *row, enum cause cause)
{
	const struct watched *watched = &WATCHED[cause];
	double before = tb_row_counter(base, watched->counter),
	       after = tb_row_counter(row, watched->counter);
	if (!(fabs(after - before) >= watched->least_change && fmin(before, after) >= 0))
		return 0;
	double move = log(fmax(after, watched->least_change / 2) /
			  fmax(before, watched->least_change / 2));
	double noise = fmax(log(watched->least_ratio),
			    CLEAR_DEVIATIONS * base->origin.counter_noise[cause]);
	return fabs(move) > noise ? move : 0;
}

static const char *of_parallelism(const struct tb_row *base, const struct tb_row *row, double move)
{
	if (fmax(tb_row_counter(base, TB_CPUS_USED), tb_row_counter(row, TB_CPUS_USED)) <= ONE_CPU)
		return move < 0 ? "waits more" : "waits less";
	return move < 0 ? "has lost parallelism" : "has gained parallelism";
}

static void add_headline(struct tb_text *text, const struct tb_row *base, const struct tb_row *row,
			 const double *moves)
{
	double slower = moves[CPU_TIME] - moves[CPUS_USED];
	bool by_work = !row->traits.is_size && moves[CPU_TIME] / slower >= LEAST_SHARE;
	bool by_cpus = !row->traits.is_size && -moves[CPUS_USED] / slower >= LEAST_SHARE;
	if (by_work)
		tb_text_add(text, "it does %s work", moves[CPU_TIME] > 0 ? "more" : "less");
	if (by_cpus)
		tb_text_add(text, "%s %s", by_work ? " and" : "it",
			    of_parallelism(base, row, moves[CPUS_USED]));
	if (row->traits.is_size && moves[MEMORY] != 0)
		tb_text_add(text, "it uses %s memory", moves[MEMORY] > 0 ? "more" : "less");
}

static struct tb_shown show_counter(enum tb_counter counter, double value)
{
	enum tb_counter_unit unit = tb_counter_table[counter].unit;
	if (unit == TB_NANOSECONDS)
		return tb_show_quantity(value, "ns");
	if (unit == TB_WHOLE)
		return tb_show_exact(round(value));
	return unit == TB_BYTES ? tb_show_bytes(value) : tb_show_number(value);
}

static enum cause largest_of(const double *moves)
{
	enum cause largest = CPU_TIME;
	for (enum cause cause = CPU_TIME; cause <= MEMORY; cause++)
		if (fabs(moves[cause]) > fabs(moves[largest]))
			largest = cause;
	return largest;
}

char *tb_find_cause(const struct tb_row *base, const struct tb_row *row, struct tb_moves *moved)
{
	double moves[TB_CAUSE_COUNTERS];
	struct tb_text text = { 0 };
	if (!row->traits.is_users_program)
		return NULL;
	for (enum cause cause = CPU_TIME; cause <= MEMORY; cause++)
		moves[cause] = move_of(base, row, cause);
	add_headline(&text, base, row, moves);
	for (enum cause cause = largest_of(moves); moves[cause] != 0; cause = largest_of(moves)) {
		enum tb_counter counter = WATCHED[cause].counter;
		struct tb_move move = { .counter = tb_strdup(tb_counter_table[counter].key),
					.base = tb_row_counter(base, counter),
					.new = tb_row_counter(row, counter) };
		tb_text_separate(&text, moved->count ? ", " : ": ");
		tb_text_add(&text, "%s %s %s to %s", WATCHED[cause].words,
			    moved->count ? "from" : "went from",
			    show_counter(counter, move.base).text,
			    show_counter(counter, move.new).text);
		*TB_PUSH(moved) = move;
		moves[cause] = 0;
	}
	return text.data;
}
