#include "report/interval.h"

#include <math.h>

#include "util/fields.h"

static void init_interval(const struct tb_type *type, void *value)
{
	(void)type;
	*(struct tb_interval *)value = (struct tb_interval){ NAN, NAN };
}

static bool interval_is_known(const struct tb_type *type, const void *value)
{
	(void)type;
	const struct tb_interval *interval = value;
	return isfinite(interval->low) && isfinite(interval->high);
}

static bool read_interval(const struct tb_type *type, const cJSON *json, void *value)
{
	if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != 2)
		return cJSON_IsNull(json);
	struct tb_interval interval = { cJSON_GetNumberValue(json->child),
					cJSON_GetNumberValue(json->child->next) };
	if (!interval_is_known(type, &interval))
		return false;
	*(struct tb_interval *)value = interval;
	return true;
}

static cJSON *write_interval(const struct tb_type *type, const void *value)
{
	const struct tb_interval *interval = value;
	if (!interval_is_known(type, interval))
		return cJSON_CreateNull();
	return cJSON_CreateDoubleArray((double[]){ interval->low, interval->high }, 2);
}

static const struct tb_type_ops interval_ops = { "array", init_interval, read_interval,
						 write_interval, interval_is_known };
const struct tb_type tb_interval_type = { &interval_ops, sizeof(struct tb_interval),
					  .item = &tb_number_type };
