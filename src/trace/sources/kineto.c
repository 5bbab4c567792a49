/* What torch.profiler exports, through its library Kineto. */
#include <ctype.h>
#include <math.h>

#include "trace/parse.h"
#include "util/number.h"

#define SPACE " \t\r\n"

/* Keeps a start plus a duration, in nanoseconds, within 63 bits. */
#define LARGEST_NUMBER INT64_C(4000000000000000)
enum { NS_PER_US = 1000 };

/* An event as the file gives it. A number that it lacks is -1. */
struct raw_event {
	char phase[TB_EVENT_TEXT], category[TB_EVENT_TEXT], name[TB_EVENT_TEXT];
	char pid[TB_EVENT_TEXT], tid[TB_EVENT_TEXT];
	int64_t start, duration;
	const cJSON *args;
};

struct kineto {
	struct tb_events *events;
	bool is_tensorflows;
};

/* A number times `scale`, which is a power of ten; or -1. Plain digits are taken exactly. */
static int64_t scaled(const char *text, int64_t scale)
{
	char *rest;
	int64_t whole = strtoll(text, &rest, 10);
	if (!isdigit((unsigned char)*text) || whole > LARGEST_NUMBER)
		return -1;
	int64_t value = whole * scale, digit_worth = scale;
	if (*rest == '.') {
		for (rest++; isdigit((unsigned char)*rest); rest++) {
			digit_worth /= 10;
			value += (*rest - '0') * digit_worth;
		}
	}
	if (*rest != 'e' && *rest != 'E')
		return strchr(",}" SPACE, *rest) ? value : -1;
	double real = strtod(text, NULL);
	return real <= (double)LARGEST_NUMBER ? llround(real * (double)scale) : -1;
}

/* A number may be written as a string. -1 if it is neither. */
static int64_t whole_of(const cJSON *value)
{
	if (value && value->valuestring)
		return scaled(value->valuestring, 1);
	double number = cJSON_GetNumberValue(value);
	return number >= 0 && number <= (double)LARGEST_NUMBER ? (int64_t)number : -1;
}

/* A string, or else a number as it is `written`, since a pid may be either. */
static void copy_text(char *to, const cJSON *value, const char *written)
{
	const char *text = tb_text_or(value->valuestring, written);
	size_t length = value->valuestring ? strlen(text) : strspn(text, "-.0123456789");
	length = TB_MIN(length, TB_EVENT_TEXT - 1);
	memcpy(to, text, length);
	to[length] = '\0';
}

/* A time is read as it is `written`, since cJSON's double would lose its nanoseconds. */
static void read_member(struct raw_event *event, const cJSON *value, const char *written)
{
	if (tb_equal(value->string, "ph"))
		copy_text(event->phase, value, written);
	else if (tb_equal(value->string, "cat"))
		copy_text(event->category, value, written);
	else if (tb_equal(value->string, "name"))
		copy_text(event->name, value, written);
	else if (tb_equal(value->string, "pid"))
		copy_text(event->pid, value, written);
	else if (tb_equal(value->string, "tid"))
		copy_text(event->tid, value, written);
	else if (tb_equal(value->string, "ts"))
		event->start = scaled(tb_text_or(value->valuestring, written), NS_PER_US);
	else if (tb_equal(value->string, "dur"))
		event->duration = scaled(tb_text_or(value->valuestring, written), NS_PER_US);
	else if (tb_equal(value->string, "args"))
		event->args = value;
}

static int64_t argument(const struct raw_event *raw, const char *name)
{
	return whole_of(tb_json_member(raw->args, name));
}

/* A GPU's rows have its number as their pid, and the stream's as their tid. */
static int32_t given_or_row(int64_t given, const char *row)
{
	uint64_t number;
	if (given >= 0)
		return (int32_t)TB_MIN(given, INT32_MAX);
	row = tb_text_or(tb_after(row, "stream "), row);
	return tb_parse_whole(row, &number) && number <= INT32_MAX ? (int32_t)number : 0;
}

static struct tb_work work_of(const struct raw_event *raw)
{
	return (struct tb_work){ .start = raw->start,
				 .end = raw->start + raw->duration,
				 .correlation = argument(raw, "correlation"),
				 .stream = given_or_row(argument(raw, "stream"), raw->tid),
				 .device = given_or_row(argument(raw, "device"), raw->pid) };
}

static void add_kernel(struct tb_events *events, const struct raw_event *raw)
{
	struct tb_work work = work_of(raw);
	const cJSON *grid = tb_json_member(raw->args, "grid");
	const cJSON *group = tb_json_member(raw->args, "Process Group Name");
	double blocks = grid ? 1 : 0;
	TB_EACH_JSON(size, grid)
		blocks *= cJSON_GetNumberValue(size);
	if (group) {
		char *key = tb_format("%.40s %.100s", tb_text_or(group->valuestring, ""),
				      tb_json_text_or(raw->args, "Process Group Ranks", ""));
		work.group = 1 + (uint32_t)tb_index_take(&events->names, key);
	}
	tb_add_kernel(events, work, raw->name, blocks);
}

static void add_copy(struct tb_events *events, const struct raw_event *raw)
{
	struct tb_work work = work_of(raw);
	work.is_pageable = strstr(raw->name, "Pageable");
	if (tb_has_any(raw->name, "HtoD|HostToDevice"))
		work.direction = TB_UPLOAD;
	else if (tb_has_any(raw->name, "DtoH|DeviceToHost"))
		work.direction = TB_DOWNLOAD;
	tb_add_copy(events, work, argument(raw, "bytes"));
}

static void add_fill(struct tb_events *events, const struct raw_event *raw)
{
	tb_add_fill(events, work_of(raw));
}

static void add_call(struct tb_events *events, const struct raw_event *raw)
{
	tb_add_call(events,
		    (struct tb_call){ raw->start, raw->start + raw->duration,
				      argument(raw, "correlation"),
				      tb_events_thread(events, raw->pid, raw->tid) },
		    raw->name);
}

static void add_range(struct tb_events *events, const struct raw_event *raw)
{
	tb_add_range(events,
		     (struct tb_op){ raw->start, raw->start + raw->duration,
				     tb_events_thread(events, raw->pid, raw->tid),
				     .serial = (uint32_t)argument(raw, "External id") },
		     raw->name);
}

static void add_sync(struct tb_events *events, const struct raw_event *raw)
{
	if (tb_equal(raw->name, "Stream Wait Event"))
		*TB_PUSH(&events->stream_waits) =
			(struct tb_stream_moment){ work_of(raw).stream, raw->start };
}

static void add_overhead(struct tb_events *events, const struct raw_event *raw)
{
	if (strstr(raw->name, "Loading"))
		*TB_PUSH(&events->loadings) =
			(struct tb_stretch){ raw->start, raw->start + raw->duration };
}

/* Those with a capital are older releases' spellings. */
static const struct {
	const char *name;
	void (*add)(struct tb_events *events, const struct raw_event *raw);
} categories[] = {
	{ "cpu_op", add_range },      { "user_annotation", add_range }, { "Operator", add_range },
	{ "cuda_runtime", add_call }, { "cuda_driver", add_call },	{ "Runtime", add_call },
	{ "kernel", add_kernel },     { "Kernel", add_kernel },		{ "gpu_memcpy", add_copy },
	{ "Memcpy", add_copy },	      { "gpu_memset", add_fill },	{ "Memset", add_fill },
	{ "cuda_sync", add_sync },    { "overhead", add_overhead },
};

static void add_name(struct kineto *kineto, const struct raw_event *raw)
{
	char name[TB_EVENT_TEXT] = "";
	if (tb_json_member(raw->args, "name"))
		copy_text(name, tb_json_member(raw->args, "name"), "");
	if (tb_equal(raw->name, "thread_name"))
		tb_name_thread(kineto->events, raw->pid, raw->tid, name);
	else if (tb_equal(raw->name, "process_name"))
		kineto->is_tensorflows |= tb_has_any(name, "/device:|/host:");
}

static bool take_event(void *context, const struct tb_json_event *event)
{
	struct kineto *kineto = context;
	struct raw_event raw = { .start = -1, .duration = -1 };
	const size_t *member = event->members;
	TB_EACH_JSON(value, event->json) {
		const char *written = event->text + *member++;
		read_member(&raw, value, written + strspn(written, SPACE));
	}
	if (tb_equal(raw.phase, "M"))
		add_name(kineto, &raw);
	bool is_whole = tb_equal(raw.phase, "X") && raw.start >= 0 && raw.duration >= 0;
	for (size_t i = 0; is_whole && i < TB_COUNT(categories); i++)
		if (tb_equal(raw.category, categories[i].name))
			categories[i].add(kineto->events, &raw);
	return *raw.phase;
}

/* Where the GPU's record has no time, Kineto writes 0, though its clock has run for days. */
static void drop_work_without_a_time(struct tb_events *events)
{
	const int64_t hour_ns = INT64_C(3600000000000);
	int64_t first = INT64_MAX;
	TB_EACH(work, &events->works)
		if (work->start > 0)
			first = TB_MIN(first, work->start);
	if (first < hour_ns || first == INT64_MAX)
		return;
	size_t kept = 0;
	TB_EACH(work, &events->works)
		if (work->start > 0)
			events->works.items[kept++] = *work;
	events->skipped += events->works.count - kept;
	events->works.count = kept;
}

static void read_header(struct tb_events *events, const cJSON *header)
{
	const double latest_ns = 4e18;
	double origin = tb_json_number(header, "baseTimeNanoseconds");
	TB_EACH_JSON(device, tb_json_member(header, "deviceProperties"))
		*TB_PUSH(&events->gpus) = (struct tb_traced_gpu){
			whole_of(tb_json_member(device, "id")),
			*tb_json_text_or(device, "name", "")
				? tb_strndup(tb_json_text(device, "name"), TB_EVENT_TEXT - 1)
				: NULL,
			TB_MAX(whole_of(tb_json_member(device, "numSms")), 0)
		};
	events->origin = origin > 0 && origin < latest_ns ? (int64_t)origin : 0;
	events->rank = whole_of(tb_json_at(header, "distributedInfo.rank"));
	if (events->rank >= 0)
		events->world_size =
			TB_MAX(whole_of(tb_json_at(header, "distributedInfo.world_size")), 0);
}

static bool read_trace(const struct tb_trace_file *file, struct tb_events *events,
		       struct tb_error *err)
{
	struct kineto kineto = { events };
	events->is_pytorch = true;
	events->record_less = "record fewer steps, with torch.profiler.schedule(active=3)";
	cJSON *header = tb_read_chrome_trace(file, events, take_event, &kineto, err);
	if (!header)
		return false;
	read_header(events, header);
	cJSON_Delete(header);
	drop_work_without_a_time(events);
	if (!kineto.is_tensorflows || events->works.count > 0)
		return true;
	tb_error_cause(err, "it is a trace from TensorFlow or JAX, which tbench does not read");
	return tb_fail_fix(err, "record the job with nsys profile --export sqlite, and show that");
}

static bool is_its(const struct tb_trace_file *file)
{
	return tb_is_chrome_trace(file->text);
}

const struct tb_trace_source tb_source_kineto = { is_its, read_trace };
