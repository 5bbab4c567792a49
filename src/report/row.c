#include "report/row.h"

#include <math.h>

#include "util/fields.h"

const char *const tb_status_names[] = { "ok", "skipped", "failed", NULL };
const char *const tb_better_names[] = { "lower", "higher", NULL };

/* Anything but a finite number reads as NAN, so that tb_row_accept() can say which one is bad. */
static bool read_sample(const struct tb_type *type, const cJSON *json, void *value)
{
	(void)type;
	*(double *)value = cJSON_GetNumberValue(json);
	return true;
}

static cJSON *write_sample(const struct tb_type *type, const void *value)
{
	(void)type;
	return cJSON_CreateNumber(*(const double *)value);
}

static const struct tb_type_ops sample_ops = { "number", .read = read_sample,
					       .write = write_sample };
static const struct tb_type sample_type = { &sample_ops, sizeof(double) };
static const struct tb_type samples_type = TB_LIST_TYPE(&sample_type);

/* The median is only written, for scripts. Its "member" is the whole row. */
static bool ignore_median(const struct tb_type *type, const cJSON *json, void *row)
{
	(void)type, (void)json, (void)row;
	return true;
}

static cJSON *write_median(const struct tb_type *type, const void *row)
{
	(void)type;
	return cJSON_CreateNumber(tb_row_median(row));
}

static bool has_median(const struct tb_type *type, const void *row)
{
	(void)type;
	return ((const struct tb_row *)row)->status == TB_OK;
}

static const struct tb_type_ops median_ops = { "number", .read = ignore_median,
					       .write = write_median, .is_known = has_median };
static const struct tb_type median_type = { &median_ops };

static bool when_ok(const void *row)
{
	return ((const struct tb_row *)row)->status == TB_OK;
}

static bool without_readings(const void *record)
{
	const struct tb_row *row = record;
	return row->status != TB_OK || !tb_has_readings(&row->readings);
}

static const struct tb_type status_type = TB_ENUM_TYPE(tb_status_names, TB_BAD_STATUS);
static const struct tb_type better_type = TB_ENUM_TYPE(tb_better_names, TB_BAD_BETTER);

#define TB_TABLES_OF "report/row.def"
#include "util/record_rows.h"

static bool check_row(const struct tb_row *row, struct tb_error *err)
{
	if (!row->id)
		return tb_fail(err, "it has no \"id\"");
	if (row->status == TB_BAD_STATUS)
		return tb_fail(err, "its \"status\" is not ok, skipped or failed");
	if (row->status == TB_OK && row->better == TB_BAD_BETTER)
		return tb_fail(err, "its \"better\" is not lower or higher");
	for (size_t i = 0; i < row->samples.count; i++)
		if (!isfinite(row->samples.items[i]))
			return tb_fail(err, "sample %zu is not a finite number", i + 1);
	if (row->status == TB_OK && row->samples.count == 0)
		return tb_fail(err, "it is ok but has no \"samples\"");
	return true;
}

bool tb_row_accept(struct tb_row *row, struct tb_error *err)
{
	if (!check_row(row, err))
		return false;
	tb_record_forget_file(&row->record);
	if (!row->benchmark)
		row->benchmark = tb_strndup(row->id, strcspn(row->id, "/"));
	if (!row->unit)
		row->unit = tb_strdup("");
	if (row->better == TB_BAD_BETTER)
		row->better = TB_LOWER;
	row->workload_version = fmax(1, row->workload_version);
	if (row->status == TB_OK) {
		tb_replace(&row->reason, NULL);
		tb_replace(&row->fix, NULL);
	} else if (!row->reason) {
		row->reason = tb_strdup("no reason was given");
	}
	return true;
}

void tb_row_spoil(struct tb_row *row, enum tb_status status, const char *reason)
{
	row->status = status;
	row->samples.count = 0;
	tb_replace(&row->reason, tb_strdup(reason));
}

struct tb_row tb_row_copy(const struct tb_row *row)
{
	struct tb_row copy;
	tb_record_copy(&tb_row_type, &copy, row);
	return copy;
}

void tb_row_free(struct tb_row *row)
{
	tb_record_free(&tb_row_type, row);
}

void tb_rows_free(struct tb_rows *rows)
{
	TB_EACH(row, rows)
		tb_row_free(row);
	free(rows->items);
	*rows = (struct tb_rows){ 0 };
}

double tb_row_median(const struct tb_row *row)
{
	if (!row || row->status != TB_OK)
		return NAN;
	return tb_median(row->samples.items, row->samples.count);
}

double tb_median_ratio(const struct tb_row *row, const struct tb_row *other)
{
	double ratio = tb_row_median(row) / tb_row_median(other);
	return row && row->better == TB_HIGHER ? ratio : 1 / ratio;
}

struct tb_interval tb_row_interval(const struct tb_row *row)
{
	return tb_median_interval(row->samples.items, row->samples.count);
}

double tb_row_spread(const struct tb_row *row)
{
	double median = tb_row_median(row);
	if (isnan(median))
		return NAN;
	struct tb_interval interval = tb_row_interval(row);
	return fmax(interval.high - median, median - interval.low) / fabs(median);
}

double tb_row_rounds(const struct tb_row *row)
{
	return (double)row->samples.count * fmax(tb_row_counter(row, TB_SUMMARY_ROUNDS), 1);
}

bool tb_row_ran_inline(const struct tb_row *row)
{
	const double notable = 0.1;
	return tb_row_counter(row, TB_INLINE_SHARE) > notable;
}

/* Beyond half way from the caller's fair share to all of it. */
bool tb_row_stayed_on_caller(const struct tb_row *row)
{
	double threads = tb_row_threads(row);
	double running = fmin(threads, fmax(2, round(tb_row_counter(row, TB_CPUS_USED))));
	return threads > 1 && tb_row_counter(row, TB_CALLER_SHARE) > (1 / running + 1) / 2;
}

size_t tb_matrix_size(const struct tb_row *row)
{
	size_t cpus = row->pair_cpus.count;
	return cpus > 1 && row->pair_medians.count == cpus * (cpus - 1) / 2 ? cpus : 0;
}

double tb_matrix_at(const struct tb_row *row, size_t first, size_t second)
{
	size_t later = TB_MAX(first, second);
	return row->pair_medians.items[later * (later - 1) / 2 + TB_MIN(first, second)];
}
