/* The p-values are from SciPy 1.10.1: mannwhitneyu() and wilcoxon(), one-sided. */
#include <math.h>

#include "stats/rank.h"
#include "stats/student.h"
#include "unit.h"

static const double base[] = { 21.0, 21.4, 20.8, 22.9, 21.7, 20.1, 23.5, 21.2, 22.2, 20.6 };
static const double other[] = {
	23.03, 22.51, 24.87, 21.95, 25.62, 23.38, 22.74, 24.16, 26.49, 21.33
};

#define ASSERT_NEAR(got, wanted) ck_assert_double_eq_tol(got, wanted, 1e-9 * fabs(wanted))

START_TEST(summaries_match_scipy)
{
	ASSERT_NEAR(tb_median(base, 10), 21.3);
	ASSERT_NEAR(tb_quantile(base, 10, 0.99), 23.446);
	ASSERT_NEAR(tb_robust_deviation(base, 10), 0.889561331103);
	ASSERT_NEAR(tb_trimmed_mean(base, 10), 21.38333333333); /* trim_mean(base, 0.2) */
	/* binom.ppf(0.025, 10, 0.5) is 2: the second sample from each end. */
	ASSERT_NEAR(tb_median_interval(base, 10).low, 20.6);
	ASSERT_NEAR(tb_median_interval(base, 10).high, 22.9);
	ASSERT_NEAR(tb_median_interval(base, TB_FEWEST_FOR_INTERVAL).low, 20.1);
	ck_assert_double_nan(tb_median_interval(base, TB_FEWEST_FOR_INTERVAL - 1).low);
}
END_TEST

static const struct {
	double samples[16];
	size_t count;
	double low, high; /* 0 where there are no two peaks */
} peak_cases[] = {
	{ { 10, 10, 10, 12.1, 12.1, 12.1 }, 6, 10, 12.1 },
	/* Too narrow a gap; too few in a cluster; too small a share; too wide a cluster. */
	{ { 10, 10, 10, 11.9, 11.9, 11.9 }, 6 },
	{ { 10, 10, 10, 10, 20, 20 }, 6 },
	{ { 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 20, 20, 20 }, 13 },
	{ { 4, 7, 10, 20, 20, 20 }, 6 },
	{ { 10, 10, 10, 10, 10, 10, 10, 10, 10, 20, 20, 20 }, 12, 10, 20 },
};

START_TEST(two_peaks_need_a_wide_gap_between_large_clusters)
{
	struct tb_interval peaks = tb_two_peaks(peak_cases[_i].samples, peak_cases[_i].count);
	if (peak_cases[_i].low == 0) {
		ck_assert_double_nan(peaks.low);
		return;
	}
	ASSERT_NEAR(peaks.low, peak_cases[_i].low);
	ASSERT_NEAR(peaks.high, peak_cases[_i].high);
}
END_TEST

START_TEST(mann_whitney_matches_scipy)
{
	struct tb_shift shift = tb_shift_unpaired(base, 10, other, 10, 0.5);
	ASSERT_NEAR(shift.estimate, 1.95);
	ASSERT_NEAR(shift.p_above, 0.0116153196649);
	ASSERT_NEAR(shift.p_below, 0.999837623677);
	ASSERT_NEAR(shift.least_p, 1.0 / 184756);
	/* The tables' critical value for ten a side is 23: the 24th difference from each end. */
	ASSERT_NEAR(shift.interval.low, 0.66);
	ASSERT_NEAR(shift.interval.high, 3.47);
}
END_TEST

START_TEST(wilcoxon_matches_scipy)
{
	double differences[10];
	for (int i = 0; i < 10; i++)
		differences[i] = other[i] - base[i];
	struct tb_shift shift = tb_shift_paired(differences, 10, 0.5);
	ASSERT_NEAR(shift.estimate, 2.035);
	ASSERT_NEAR(shift.p_above, 0.0185546875);
	ASSERT_NEAR(shift.least_p, 1.0 / 1024);
	/* The critical value for ten pairs is 8. */
	ASSERT_NEAR(shift.interval.low, 0.635);
	ASSERT_NEAR(shift.interval.high, 3.625);
}
END_TEST

START_TEST(long_series_match_scipy)
{
	double a[300], b[200], differences[300];
	for (int i = 0; i < 300; i++) {
		a[i] = i * 7919 % 1009 / 100.0;
		differences[i] = a[i] - 4.0003;
	}
	for (int i = 0; i < 200; i++)
		b[i] = i * 104729 % 1013 / 100.0 + 0.505;
	ASSERT_NEAR(tb_shift_unpaired(a, 300, b, 200, 0).p_above, 0.0372154782067);
	ASSERT_NEAR(tb_shift_paired(differences, 300, 0).p_above, 1.31509711952e-08);
}
END_TEST

START_TEST(ties_count_against_a_claim)
{
	const double same[] = { 3, 3, 3, 3, 3, 3, 3, 3 };
	struct tb_shift shift = tb_shift_unpaired(same, 8, same, 8, 0);
	ck_assert_double_eq(shift.estimate, 0);
	ck_assert_double_eq(shift.p_above, 1);
	ck_assert_double_eq(shift.p_below, 1);
}
END_TEST

START_TEST(holm_steps_down_and_never_falls)
{
	double p[] = { 0.04, 0.01, 0.03, 0.005, 0.9 };
	const double adjusted[] = { 0.09, 0.04, 0.09, 0.025, 0.9 };
	tb_holm_adjust(p, 5);
	for (int i = 0; i < 5; i++)
		ASSERT_NEAR(p[i], adjusted[i]);
}
END_TEST

/* t.sf(), t.isf() and norm.isf(). */
START_TEST(student_matches_scipy)
{
	ASSERT_NEAR(tb_student_tail(2, 1), 0.14758361765);
	ASSERT_NEAR(tb_student_tail(2, 2), 0.0917517095361);
	ASSERT_NEAR(tb_student_tail(-1, 4), 0.81304951685);
	ASSERT_NEAR(tb_student_tail(3, 7), 0.009971063066);
	ASSERT_NEAR(tb_student_tail(2.5, 30), 0.00905782453403);
	ASSERT_NEAR(tb_student_bound(0.025, 5), 2.5705818366);
	ASSERT_NEAR(tb_student_bound(0.025, TB_NORMAL_FREEDOM), 1.95996398454);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, summaries_match_scipy);
	ADD_TABLE(tests, two_peaks_need_a_wide_gap_between_large_clusters, peak_cases);
	tcase_add_test(tests, mann_whitney_matches_scipy);
	tcase_add_test(tests, wilcoxon_matches_scipy);
	tcase_add_test(tests, long_series_match_scipy);
	tcase_add_test(tests, ties_count_against_a_claim);
	tcase_add_test(tests, holm_steps_down_and_never_falls);
	tcase_add_test(tests, student_matches_scipy);
}
