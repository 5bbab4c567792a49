/* The many ways in which runtimes read a thread count from a variable. */
#include <math.h>

#include "probe/runtimes/runtimes.h"
#include "util/number.h"

/* The number, if the value is digits alone and fits in an int; otherwise NAN. */
static double plain(const char *value)
{
	uint64_t count;
	if (!tb_parse_whole(value, &count) || count > INT32_MAX)
		return NAN;
	return (double)count;
}

static double or_else(double count, double otherwise)
{
	return count > 0 ? count : otherwise;
}

/* OpenMP takes a list, one count for each level of nesting. One bad count spoils them all. */
double tb_reads_like_gomp(const char *value)
{
	char *copy = tb_strdup(value);
	double first = NAN;
	for (char *rest = copy; rest;) {
		double count = tb_read_num_threads(strsep(&rest, ","));
		if (isnan(count) || count <= 0 || count > INT32_MAX) {
			first = TB_USE_DEFAULT;
			break;
		}
		if (isnan(first))
			first = count;
	}
	free(copy);
	return first;
}

double tb_reads_like_libomp(const char *value)
{
	if (plain(value) == 0)
		return 1;
	if (strchr(value, '+'))
		return TB_BREAKS;
	return or_else(tb_reads_like_gomp(value), TB_BREAKS);
}

double tb_reads_leading_digits(const char *value)
{
	return or_else(fmin((double)strtol(value, NULL, 10), INT32_MAX), TB_TRY_NEXT);
}

double tb_reads_like_mkl(const char *value)
{
	if (!*value || plain(value) == 0)
		return TB_TRY_NEXT;
	return or_else(plain(value), 1);
}

/* "MKL_DOMAIN_ALL=2, MKL_DOMAIN_BLAS=4" */
double tb_reads_mkl_domains(const char *value)
{
	const char *domain = strstr(value, "BLAS");
	if (!domain)
		domain = strstr(value, "ALL");
	if (!domain)
		return TB_TRY_NEXT;
	return tb_reads_leading_digits(domain + strcspn(domain, "0123456789"));
}

double tb_reads_whole(const char *value)
{
	return or_else(plain(value), TB_TRY_NEXT);
}

double tb_reads_zero_as_default(const char *value)
{
	return plain(value) == 0 ? TB_USE_DEFAULT : tb_reads_whole(value);
}

double tb_reads_zero_as_one(const char *value)
{
	return plain(value) == 0 ? 1 : tb_reads_whole(value);
}

double tb_reads_strictly(const char *value)
{
	if (!*value || tb_equal(value, "default"))
		return TB_USE_DEFAULT;
	return or_else(plain(value), TB_BREAKS);
}

double tb_reads_like_ort(const char *value)
{
	if (!*value)
		return TB_TRY_NEXT;
	double count = tb_read_num_threads(value);
	if (count == 0)
		return TB_USE_DEFAULT;
	return or_else(count, TB_BREAKS);
}

double tb_reads_like_loky(const char *value)
{
	double count = tb_read_num_threads(value);
	return isnan(count) ? TB_BREAKS : fmax(1, count);
}

/* nproc looks no further than the first comma. */
double tb_reads_like_nproc(const char *value)
{
	char *first = tb_trim(tb_strndup(value, strcspn(value, ",")));
	double count = tb_reads_whole(first);
	free(first);
	return count;
}

/* It keeps atoi()'s result as unsigned, and makes 0 into 1. */
double tb_reads_like_libuv(const char *value)
{
	long count = strtol(value, NULL, 10);
	return count < 0 ? INT32_MAX : fmin(fmax((double)count, 1), INT32_MAX);
}

double tb_reads_java_options(const char *value)
{
	static const char flag[] = "-XX:ActiveProcessorCount=";
	const char *last = NULL;
	for (const char *at = strstr(value, flag); at; at = strstr(at + 1, flag))
		last = at + strlen(flag);
	return last ? tb_reads_leading_digits(last) : TB_TRY_NEXT;
}
