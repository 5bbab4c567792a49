/* The many ways in which runtimes read a thread count from a variable. */
#include <math.h>

#include "probe/runtimes/runtimes.h"
#include "util/number.h"

/* Digits and nothing else; otherwise NAN. */
static double plain(const char *value)
{
	uint64_t count;
	return tb_parse_whole(value, &count) && count <= INT32_MAX ? (double)count : NAN;
}

static double or_else(double count, double otherwise)
{
	return count > 0 ? count : otherwise;
}

/* OpenMP takes a list, one count for each level of nesting. */
double tb_reads_like_gomp(const char *value)
{
	char *copy = tb_strdup(value), *rest = copy;
	double first = NAN;
	for (const char *item; !(first < 0) && (item = strsep(&rest, ","));) {
		double count = tb_read_num_threads(item);
		first = !(count > 0 && count <= INT32_MAX) ? TB_USE_DEFAULT
			: isnan(first)			   ? count
							   : first;
	}
	free(copy);
	return first;
}

double tb_reads_like_libomp(const char *value)
{
	return plain(value) == 0 ? 1 : or_else(tb_reads_like_gomp(value), TB_BREAKS);
}

double tb_reads_leading_digits(const char *value)
{
	return or_else(fmin((double)strtol(value, NULL, 10), INT32_MAX), TB_TRY_NEXT);
}

double tb_reads_like_mkl(const char *value)
{
	return !*value || plain(value) == 0 ? TB_TRY_NEXT : or_else(plain(value), 1);
}

/* "MKL_DOMAIN_ALL=2, MKL_DOMAIN_BLAS=4" */
double tb_reads_mkl_domains(const char *value)
{
	const char *domain = strstr(value, "BLAS") ? strstr(value, "BLAS") : strstr(value, "ALL");
	return domain ? tb_reads_leading_digits(domain + strcspn(domain, "0123456789"))
		      : TB_TRY_NEXT;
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
	return !*value || tb_equal(value, "default") ? TB_USE_DEFAULT
						     : or_else(plain(value), TB_BREAKS);
}

double tb_reads_like_ort(const char *value)
{
	double count = tb_read_num_threads(value);
	return !*value ? TB_TRY_NEXT : count == 0 ? TB_USE_DEFAULT : or_else(count, TB_BREAKS);
}

double tb_reads_like_loky(const char *value)
{
	double count = tb_read_num_threads(value);
	return isnan(count) ? TB_BREAKS : fmax(1, count);
}

/* It looks no further than the first comma. */
double tb_reads_like_nproc(const char *value)
{
	char *first = tb_trim(tb_strndup(value, strcspn(value, ",")));
	double count = tb_reads_whole(first);
	free(first);
	return count;
}

double tb_reads_java_options(const char *value)
{
	static const char flag[] = "-XX:ActiveProcessorCount=";
	const char *last = NULL;
	for (const char *at = value; (at = strstr(at, flag)); at++)
		last = at + strlen(flag);
	return last ? tb_reads_leading_digits(last) : TB_TRY_NEXT;
}
