#include "report/trace.h"

#include <math.h>
#include <stdio.h>

#include "util/fields.h"

const char *const tb_idle_cause_names[] = { "launch",	"loader", "allocation", "loading", "sync",
					    "pageable", "stream", "queue",	"unknown", NULL };
const char *const tb_hold_reason_names[] = { "default-stream", "event",	   "copy-engine",
					     "pageable",       "full-gpu", "sync",
					     "launch",	       "unknown",  NULL };

static const char *const holds_in_words[TB_HOLD_REASONS] = {
	[TB_HELD_BY_DEFAULT_STREAM] = "the legacy default stream",
	[TB_HELD_BY_EVENT] = "an event of another stream",
	[TB_HELD_BY_COPY_ENGINE] = "the copy engine's queue",
	[TB_HELD_BY_PAGEABLE] = "a blocking copy, as with pageable memory",
	[TB_HELD_BY_FULL_GPU] = "a kernel that fills the GPU",
	[TB_HELD_BY_SYNC] = "a synchronising call",
	[TB_HELD_BY_LAUNCH] = "a host that launches too slowly",
	[TB_HELD_UNKNOWN] = "something that the trace does not show",
};

static const char *const causes_in_words[TB_IDLE_CAUSES] = {
	[TB_IDLE_LAUNCH] = "the host launching too slowly",
	[TB_IDLE_LOADER] = "the host waiting for the data loader",
	[TB_IDLE_ALLOCATION] = "the host allocating or freeing memory",
	[TB_IDLE_LOADING] = "the host loading kernels at their first use",
	[TB_IDLE_SYNC] = "the host blocked in a synchronising call",
	[TB_IDLE_PAGEABLE] = "the host blocked in a copy",
	[TB_IDLE_STREAM] = "one stream waiting on another",
	[TB_IDLE_QUEUE] = "the GPU's own pauses between queued kernels",
	[TB_IDLE_UNKNOWN] = "something that the trace does not show",
};

static const struct tb_type cause_type = TB_ENUM_TYPE(tb_idle_cause_names, TB_IDLE_UNKNOWN);
static const struct tb_type reason_type = TB_ENUM_TYPE(tb_hold_reason_names, TB_HELD_UNKNOWN);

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

double tb_exposed_share(const struct tb_device_facts *device)
{
	return device->steady.communication_share * (1 - device->steady.hidden_share);
}

struct tb_shown tb_show_device(const struct tb_device_facts *device)
{
	struct tb_shown shown;
	bool has_rank = !isnan(device->rank);
	snprintf(shown.text, sizeof(shown.text), has_rank ? "the GPU of rank %.10g" : "GPU %.10g",
		 has_rank ? device->rank : device->device);
	return shown;
}

const char *tb_hold_in_words(enum tb_hold_reason reason)
{
	return holds_in_words[reason];
}

const char *tb_lane_hold_in_words(const struct tb_stream_facts *lane)
{
	int reason = tb_index_of(tb_hold_reason_names, tb_text_or(lane->held_by, ""));
	return reason < 0 ? NULL : holds_in_words[reason];
}

char *tb_short_kernel_name(const char *name)
{
	const char *unnamed = "(anonymous namespace)::";
	const char *inner = strstr(tb_text_or(name, "?"), unnamed);
	name = tb_text_or(name, "?");
	if (inner && (size_t)(inner - name) == strcspn(name, "<("))
		name = inner + strlen(unnamed);
	return tb_strndup(name, 1 + strcspn(name + (*name != '\0'), "<("));
}

char *tb_hold_example(const struct tb_hold_facts *hold)
{
	char *text = tb_short_kernel_name(hold->work), *behind = tb_short_kernel_name(hold->behind);
	if (hold->behind)
		tb_replace(&text, tb_format("%s behind %s", text, behind));
	if (hold->call)
		tb_replace(&text, tb_format("%s, with the host in %s", text, hold->call));
	free(behind);
	return text;
}

const struct tb_device_facts *tb_straggler_of(const struct tb_trace_facts *trace)
{
	TB_EACH(device, &trace->devices)
		if (device->rank == trace->straggler)
			return device;
	return NULL;
}
