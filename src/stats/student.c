#include "stats/student.h"

#include <float.h>
#include <math.h>

/* Enough halvings of a right angle to reach a double's precision. */
enum { HALVINGS = 60 };

/*
 * The chance of a value between -t and t, where t = tan(angle) * sqrt(freedom). For whole degrees
 * of freedom it is a finite series (Abramowitz and Stegun, 26.7.3 and 26.7.4).
 */
static double chance_within(double angle, size_t freedom)
{
	size_t odd = freedom % 2;
	double cosine = cos(angle);
	double term = odd ? cosine : 1;
	double sum = 0;
	for (size_t power = odd; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return odd ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum;
}

double tb_student_tail(double t, size_t freedom)
{
	if (freedom >= TB_NORMAL_FREEDOM)
		return erfc(t / M_SQRT2) / 2;
	return fmax(1 - chance_within(atan(t / sqrt((double)freedom)), freedom), 0) / 2;
}

double tb_student_bound(double tail, size_t freedom)
{
	/* Searching by angle gives a finite range for a value that has no limit. */
	double low = 0;
	double high = M_PI_2;
	for (int i = 0; i < HALVINGS; i++) {
		double middle = (low + high) / 2;
		if (tb_student_tail(tan(middle), freedom) > tail)
			low = middle;
		else
			high = middle;
	}
	return tan(high);
}

struct tb_mean tb_mean_of(const double *values, size_t count)
{
	double mean = 0;
	double squares = 0;
	for (size_t i = 0; i < count; i++)
		mean += values[i] / (double)count;
	for (size_t i = 0; i < count; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	double standard_error = sqrt(squares / (double)(count - 1) / (double)count);
	return (struct tb_mean){ mean, standard_error, count - 1 };
}

struct tb_shift tb_shift_by_t(struct tb_mean mean, double margin)
{
	/* A coarse clock can give a spread of exactly zero. */
	double error = fmax(mean.standard_error, DBL_EPSILON);
	double half_width = error * tb_student_bound(TB_INTERVAL_TAIL, mean.freedom);
	return (struct tb_shift){
		.estimate = mean.value,
		.interval = { mean.value - half_width, mean.value + half_width },
		.p_above = tb_student_tail((mean.value - margin) / error, mean.freedom),
		.p_below = tb_student_tail((-mean.value - margin) / error, mean.freedom),
	};
}
