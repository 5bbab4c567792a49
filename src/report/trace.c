#include "report/trace.h"

#include "util/fields.h"

static const char *const cause_names[] = { "launch", "loader", "allocation", "sync", "pageable",
					   "stream", "queue",  "unknown",    NULL };

static const char *const causes_in_words[TB_IDLE_CAUSES] = {
	[TB_IDLE_LAUNCH] = "the host launching too slowly",
	[TB_IDLE_LOADER] = "the host waiting for the data loader",
	[TB_IDLE_ALLOCATION] = "the host allocating or freeing memory",
	[TB_IDLE_SYNC] = "the host blocked in a synchronising call",
	[TB_IDLE_PAGEABLE] = "the host blocked in a pageable copy",
	[TB_IDLE_STREAM] = "one stream waiting on another",
	[TB_IDLE_QUEUE] = "the GPU's own pauses between queued kernels",
	[TB_IDLE_UNKNOWN] = "something that the trace does not show",
};

static const struct tb_type cause_type = TB_ENUM_TYPE(cause_names, TB_IDLE_UNKNOWN);

#define TB_TABLES_OF "report/trace.def"
#include "util/record_rows.h"

const char *tb_idle_in_words(enum tb_idle_cause cause)
{
	return causes_in_words[cause];
}

const struct tb_idle_facts *tb_idle_of(const struct tb_device_facts *device,
				       enum tb_idle_cause cause)
{
	TB_EACH(idle, &device->steady.idle)
		if (idle->cause == cause)
			return idle;
	return NULL;
}

double tb_idle_share(const struct tb_device_facts *device, enum tb_idle_cause cause)
{
	const struct tb_idle_facts *idle = tb_idle_of(device, cause);
	return idle ? idle->share : 0;
}

char *tb_idle_place_in_words(const struct tb_idle_place *place)
{
	if (!place->operation && place->call)
		return tb_format("in %s", place->call);
	if (!place->operation)
		return tb_strdup("outside any operator");
	if (place->call)
		return tb_format("in %s (%s)", place->operation, place->call);
	return tb_format("%s %s", place->before ? "before" : "in", place->operation);
}

bool tb_can_judge_device(const struct tb_device_facts *device)
{
	return device->steady.works >= TB_FEWEST_WORKS;
}
