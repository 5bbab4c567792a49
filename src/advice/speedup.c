#include "advice/speedup.h"

#include <math.h>

#include "report/choice.h"

static const double POOR_EFFICIENCY = 0.8;
/* A shorter run is sampled too seldom for its count of threads to be trusted. */
static const double SHORTEST_SAMPLED_NS = 2e7;
/* A case may use this many times the CPUs that it was asked to, as for a helper thread. */
static const double TOLERATED_USE = 1.15;
/* Clocks and shared caches alone make work this much costlier. */
static const double NOTABLE_INFLATION = 1.4;
/* Of the ideal speed-up. A smaller part is left out. */
static const double LEAST_PART = 0.02;

static double ideal_speedup(const struct tb_series *curve, const struct tb_row *row)
{
	return tb_row_threads(row) / tb_row_threads(tb_series_first(curve));
}

bool tb_scales_poorly(const struct tb_series *curve, const struct tb_row *row)
{
	return tb_median_ratio(row, tb_series_first(curve)) <
	       POOR_EFFICIENCY * ideal_speedup(curve, row);
}

const struct tb_row *tb_row_to_diagnose(const struct tb_series *curve)
{
	TB_EACH(row, &curve->rows)
		if (tb_scales_poorly(curve, *row))
			return *row;
	return tb_series_last(curve);
}

bool tb_ignores_threads(const struct tb_series *curve)
{
	const struct tb_row *first = tb_series_first(curve);
	if (curve->rows.count < 2 || !first->traits.is_users_program)
		return false;
	TB_EACH(row, &curve->rows)
		if (tb_row_counter(*row, TB_THREADS_SEEN) !=
			    tb_row_counter(first, TB_THREADS_SEEN) ||
		    !(tb_row_counter(*row, TB_WALL_NS) >= SHORTEST_SAMPLED_NS))
			return false;
	return true;
}

static double cpus_asked(const struct tb_row *row)
{
	return tb_row_threads(row) * fmax(1, tb_dict_number(&row->axes, TB_WORKERS));
}

/* Whether its figure is the time or rate of a fixed work, done by just the threads asked for. */
static bool shows_speedup(const struct tb_series *curve)
{
	const struct tb_row *first = tb_series_first(curve);
	/* The user's own cost may be a latency, which threads do not divide. */
	bool may_be_latency = first->better == TB_LOWER && !tb_equal(first->metric, TB_WALL_TIME);
	return !may_be_latency && !tb_ignores_threads(curve) &&
	       !(tb_row_counter(first, TB_CPUS_USED) > TOLERATED_USE * cpus_asked(first));
}

static const struct tb_watch_facts *diagnosis_of(const struct tb_report *report,
						 const struct tb_row *row)
{
	TB_EACH(diagnosis, &report->diagnoses)
		if (tb_strings_has(&diagnosis->rows, row->id))
			return &diagnosis->watch;
	return NULL;
}

/* The last part is the inflation. */
struct parts {
	double missing[TB_USES + 1];
	double ideal, speedup, growth;
	const struct tb_watch_facts *wide;
};

/* What the smallest count loses too, such as its I/O, takes nothing from the speed-up. */
static bool find_parts(const struct tb_report *report, const struct tb_series *curve,
		       struct parts *parts)
{
	const struct tb_row *first = tb_series_first(curve), *row = tb_row_to_diagnose(curve);
	const struct tb_watch_facts *narrow = diagnosis_of(report, first);
	const struct tb_watch_facts *wide = diagnosis_of(report, row);
	if (!narrow || !wide || row == first || !shows_speedup(curve))
		return false;
	*parts = (struct parts){ .ideal = ideal_speedup(curve, row),
				 .speedup = tb_median_ratio(row, first),
				 .wide = wide };
	double available = wide->account.cpus / narrow->account.cpus;
	for (enum tb_use use = 0; use < TB_USES; use++)
		parts->missing[use == TB_USE_WORK ? TB_USES : use] =
			fmax(0, available * wide->time.shares[use] -
					parts->speedup * narrow->time.shares[use]);
	parts->missing[TB_USE_DENIED] += fmax(0, parts->ideal - available);
	parts->growth = available * wide->time.shares[TB_USE_WORK] /
			(parts->speedup * narrow->time.shares[TB_USE_WORK]);
	/* Without stacks, spinning looks like work. */
	if (!wide->account.stacks) {
		parts->missing[TB_USE_UNEXPLAINED] += parts->missing[TB_USES];
		parts->missing[TB_USES] = 0;
	}
	return isfinite(parts->speedup);
}

static int largest_first(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct tb_missing_speedup *)b)->speedup,
				  ((const struct tb_missing_speedup *)a)->speedup);
}

/* The runs that were watched are not those that were timed, so the parts are scaled to fit. */
static void add_missing(struct tb_speedup_stack *stack, const struct parts *parts)
{
	double sum = 0, shortfall = parts->ideal - parts->speedup;
	for (size_t i = 0; i <= TB_USES; i++)
		sum += parts->missing[i] >= LEAST_PART * parts->ideal ? parts->missing[i] : 0;
	for (size_t i = 0; i <= TB_USES && shortfall > 0; i++) {
		if (!(parts->missing[i] >= LEAST_PART * parts->ideal))
			continue;
		*TB_PUSH(&stack->missing) = (struct tb_missing_speedup){
			.cause = tb_strdup(tb_text_or(tb_use_names[i], TB_INFLATION)),
			.speedup = shortfall * parts->missing[i] / sum,
			.place = tb_place_in_words(tb_top_place(&parts->wide->places, i)),
		};
	}
	TB_SORT(&stack->missing, largest_first);
}

struct tb_speedup_stack tb_speedup_stack_of(const struct tb_report *report,
					    const struct tb_series *curve)
{
	struct parts parts;
	struct tb_speedup_stack stack;
	tb_record_start(&tb_speedup_stack_type, &stack);
	stack.record.absent = !find_parts(report, curve, &parts);
	if (stack.record.absent)
		return stack;
	stack.threads = tb_row_threads(tb_row_to_diagnose(curve));
	stack.ideal = parts.ideal;
	stack.speedup = parts.speedup;
	add_missing(&stack, &parts);
	return stack;
}

double tb_work_inflation(const struct tb_report *report, const struct tb_series *curve)
{
	struct parts parts;
	if (!find_parts(report, curve, &parts) || !parts.wide->account.stacks)
		return NAN;
	/* It must hold even for the highest speed-up that the rounds allow. */
	struct tb_gain gain = tb_gain_of(tb_row_to_diagnose(curve), tb_series_first(curve));
	bool is_sure = parts.growth * parts.speedup / gain.interval.high > 1;
	bool matters = parts.missing[TB_USES] >= (1 - POOR_EFFICIENCY) * parts.ideal;
	return is_sure && matters && parts.growth >= NOTABLE_INFLATION ? parts.growth : NAN;
}

/* Amdahl's law by least squares: cost(n) / cost(1) - 1/n = f (1 - 1/n), for counts that fit. */
double tb_serial_fraction(const struct tb_series *curve, double cpus)
{
	const struct tb_row *one = tb_series_first(curve);
	double workers = fmax(1, tb_dict_number(&one->axes, TB_WORKERS));
	double products = 0;
	double squares = 0;
	if (tb_row_threads(one) != 1 || !shows_speedup(curve))
		return NAN;
	TB_EACH(row, &curve->rows) {
		double threads = tb_row_threads(*row);
		if (threads * workers > cpus)
			break;
		double parallel = 1 - 1 / threads;
		products += (tb_median_ratio(one, *row) - 1 / threads) * parallel;
		squares += parallel * parallel;
	}
	if (squares == 0)
		return NAN;
	return fmin(fmax(products / squares, 0), 1);
}
