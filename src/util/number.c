#include "util/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "util/text.h"

/* Outside these sizes, a number without an exponent is too long to read. */
static const double SMALLEST_PLAIN = 1e-6;
static const double LARGEST_PLAIN = 1e15;
/* With three significant digits, these are the least numbers that round up to 100 and to 1000. */
static const double ROUNDS_TO_100 = 99.95;
static const double ROUNDS_TO_1000 = 999.5;
/* Half a unit of the third digit: it lifts 9.995, which is shown as 10.0, past 10. */
static const double ROUNDING_LIFT = 1.0005;

static const char *const byte_units[] = { "B", "KiB", "MiB", "GiB", "TiB" };

/* Returns what follows the digits, or NULL if there are none or they overflow. */
static const char *read_digits(const char *text, uint64_t *value)
{
	if (!text || *text < '0' || *text > '9')
		return NULL;
	for (*value = 0; *text >= '0' && *text <= '9'; text++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *text - '0', value))
			return NULL;
	return text;
}

bool tb_parse_whole(const char *text, uint64_t *value)
{
	return tb_equal(read_digits(text, value), "");
}

bool tb_parse_size(const char *text, uint64_t *value)
{
	static const char *const suffixes[] = { "", "Ki", "Mi", "Gi", NULL };
	int power = tb_index_of(suffixes, read_digits(text, value));
	if (power < 0)
		return false;
	uint64_t multiplier = UINT64_C(1) << (10 * power);
	return !__builtin_mul_overflow(*value, multiplier, value);
}

bool tb_parse_real(const char *text, double *value)
{
	char *end;
	if (!text || !*text || text[strspn(text, "0123456789.eE+-")] != '\0')
		return false;
	*value = strtod(text, &end);
	return *end == '\0' && isfinite(*value);
}

double tb_read_num_threads(const char *given)
{
	if (!given)
		return NAN;
	char *text = tb_trim(tb_strdup(given));
	const char *digits = text + (*text == '-' || *text == '+');
	bool whole = *digits && digits[strspn(digits, "0123456789")] == '\0';
	double count = whole ? strtod(text, NULL) : NAN;
	free(text);
	return count;
}

double tb_leading_number(const char *text)
{
	char *end;
	if (!text)
		return NAN;
	double value = strtod(text, &end);
	return end != text && isfinite(value) ? value : NAN;
}

struct tb_shown tb_show_number(double value)
{
	struct tb_shown shown = { "-" };
	double size = fabs(value);
	if (!isfinite(value))
		return shown;
	if (size >= LARGEST_PLAIN || (size > 0 && size < SMALLEST_PLAIN)) {
		snprintf(shown.text, sizeof(shown.text), "%.3g", value);
		return shown;
	}
	int decimals = 0;
	if (size > 0 && size < ROUNDS_TO_100)
		decimals = 2 - (int)floor(log10(size * ROUNDING_LIFT));
	snprintf(shown.text, sizeof(shown.text), "%.*f", decimals, value);
	return shown;
}

static struct tb_shown with_unit(struct tb_shown number, const char *unit)
{
	struct tb_shown shown;
	snprintf(shown.text, sizeof(shown.text), "%.24s%s%.36s", number.text, *unit ? " " : "",
		 unit);
	return shown;
}

double tb_unit_nanoseconds(const char *unit)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };
	int power = tb_index_of(units, unit);
	return power < 0 ? NAN : pow(1000, power);
}

bool tb_is_time_unit(const char *unit)
{
	return !isnan(tb_unit_nanoseconds(unit));
}

/* Units like GB/s and MFLOP/s carry a prefix already, and start with a capital. */
static bool counts_things(const char *unit)
{
	return *unit >= 'a' && *unit <= 'z' && tb_ends_with(unit, "s/s");
}

enum { POWERS = 4 };

/* Divides by 1000 until three digits are left, and names the power from `units`. */
static struct tb_shown show_scaled(double value, const char *const units[POWERS])
{
	size_t power = 0;
	for (; fabs(value) >= ROUNDS_TO_1000 && power + 1 < POWERS; power++)
		value /= 1000;
	return with_unit(tb_show_number(value), units[power]);
}

struct tb_shown tb_show_quantity(double value, const char *unit)
{
	static const char *const times[POWERS] = { "ns", "µs", "ms", "s" };
	static const char *const prefixes[POWERS] = { "", "k", "M", "G" };
	enum { FIRST_IN_TERA = 10000 };
	if (!isfinite(value))
		return tb_show_number(NAN);
	if (tb_equal(unit, "GFLOP/s") && value >= FIRST_IN_TERA)
		return with_unit(tb_show_number(value / 1000), "TFLOP/s");
	if (unit && counts_things(unit))
		return with_unit(show_scaled(value, prefixes), unit);
	if (!tb_is_time_unit(unit))
		return with_unit(tb_show_number(value), unit ? unit : "");
	return show_scaled(value * tb_unit_nanoseconds(unit), times);
}

struct tb_shown tb_show_bytes(double bytes)
{
	size_t power = 0;
	if (!isfinite(bytes))
		return tb_show_number(NAN);
	for (; fabs(bytes) >= 1024 && power + 1 < TB_COUNT(byte_units); power++)
		bytes /= 1024;
	return with_unit(bytes == floor(bytes) ? tb_show_exact(bytes) : tb_show_number(bytes),
			 byte_units[power]);
}

struct tb_shown tb_show_size(double bytes)
{
	size_t power = 0;
	for (; bytes >= 1024 && fmod(bytes, 1024) == 0 && power + 1 < TB_COUNT(byte_units); power++)
		bytes /= 1024;
	return with_unit(tb_show_exact(bytes), byte_units[power]);
}

struct tb_shown tb_show_share(double fraction)
{
	struct tb_shown shown = { "-" };
	if (isfinite(fraction))
		snprintf(shown.text, sizeof(shown.text), "%.0f%%",
			 fmin(100 * fraction, LARGEST_PLAIN));
	return shown;
}

struct tb_shown tb_show_spread(double fraction)
{
	const double rounds_to_one_percent = 0.0095;
	struct tb_shown shown = { "" };
	int decimals = fraction < rounds_to_one_percent ? 1 : 0;
	if (isfinite(fraction))
		snprintf(shown.text, sizeof(shown.text), "±%.*f%%", decimals,
			 fmin(100 * fraction, 1e15));
	return shown;
}

struct tb_shown tb_show_exact(double value)
{
	struct tb_shown shown = { "-" };
	if (!isfinite(value))
		return shown;
	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(shown.text, sizeof(shown.text), "%.*g", digits, value);
		if (strtod(shown.text, NULL) == value)
			break;
	}
	return shown;
}
