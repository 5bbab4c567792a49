#include "stats/groups.h"

#include <math.h>

#include "stats/student.h"
#include "stats/summary.h"

/* Fewer values than these are outliers, and no group. */
static const double LEAST_GROUP_SHARE = 0.2;
enum { FEWEST_IN_GROUP = 2 };
/* These three are in standard deviations. */
static const double LEAST_GAP = 3;
static const double LEAST_DISTANCE = 6; /* between the groups' middles */
static const double BEYOND_DOUBT = 14;	/* a distance that needs no test */
/* Cutting at the widest gap flatters a t test, so that its level must be this much lower. */
static const double ALLOWANCE_FOR_CHOICE = 0.005;

static double gap_before(const double *sorted, size_t position)
{
	return sorted[position] - sorted[position - 1];
}

/* The deviation within the runs of values that gaps of at least `wide` part. */
static double deviation_within(const double *sorted, size_t count, double wide, size_t *freedom)
{
	double squares = 0;
	size_t start = 0;
	*freedom = 0;
	for (size_t end = 1; end <= count; end++) {
		if (end < count && gap_before(sorted, end) < wide)
			continue;
		double middle = 0;
		for (size_t i = start; i < end; i++)
			middle += sorted[i] / (double)(end - start);
		*freedom += end - start - 1;
		for (; start < end; start++)
			squares += pow(sorted[start] - middle, 2);
	}
	return sqrt(squares / (double)*freedom);
}

size_t tb_lowest_group(const double *sorted, size_t count, double least_deviation, double level)
{
	size_t fewest = (size_t)fmax(LEAST_GROUP_SHARE * (double)count, FEWEST_IN_GROUP);
	double widest = 0;
	for (size_t cut = fewest; cut + fewest <= count; cut++)
		widest = fmax(widest, gap_before(sorted, cut));
	if (widest == 0)
		return count;
	/* There may be more than two groups, so every gap of half that width is a cut too. */
	size_t lowest = fewest;
	while (gap_before(sorted, lowest) < widest / 2)
		lowest++;
	size_t freedom;
	double own = deviation_within(sorted, count, widest / 2, &freedom);
	double deviation = fmax(own, least_deviation);
	if (2 * freedom < count || widest < LEAST_GAP * deviation)
		return count;

	size_t rest = count - lowest;
	double distance = tb_median(sorted + lowest, rest) - tb_median(sorted, lowest);
	double needed = tb_student_bound(ALLOWANCE_FOR_CHOICE * level, freedom) *
			sqrt(1 / (double)lowest + 1 / (double)rest);
	bool is_clear = distance > LEAST_DISTANCE * deviation &&
			distance > fmin(needed, BEYOND_DOUBT) * own;
	return is_clear ? lowest : count;
}
