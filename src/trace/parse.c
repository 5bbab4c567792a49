/*
 * cJSON parses one event at a time. To find where each ends, this file follows only quotes,
 * brackets and commas. An event is dropped once it is read, so the text that is left at the end is
 * the trace with an empty list of events, which cJSON parses too.
 */
#include "trace/parse.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>

#include "util/json.h"
#include "util/number.h"
#include "util/unicode.h"

#define SPACE " \t\r\n"
#define RECORD_LESS "record fewer steps, with torch.profiler.schedule(active=3)"

/* Against a gzip bomb. docs/formats.md states each. */
#define MOST_BYTES (UINT64_C(16) << 30)
enum { MOST_KEPT = 30000000, MOST_DEPTH = 256 };
enum { MOST_BYTES_FOR_ONE_EVENT = 16 << 20, MOST_VALUES_FOR_ONE_EVENT = 1000000 };

/* Keeps a start plus a duration, in nanoseconds, within 63 bits. */
#define LARGEST_NUMBER INT64_C(4000000000000000)
enum { NS_PER_US = 1000, BLOCK_BYTES = 256 << 10 };

struct parser {
	struct tb_events *events;
	struct tb_text text; /* what has been read, less `dropped` bytes of events */
	/* Places in that text: the next byte, the last string, the first and the current event. */
	size_t at, string, list, event;
	TB_VECTOR(size_t) members; /* where each value of the current event starts, within it */
	size_t values;		   /* since the last event, at any depth */
	int depth, list_depth;	   /* the second is 0 outside the list of events */
	bool in_string;
	uint64_t dropped, end_of_last_event;
};

static bool has_key(const char *text, const char *quoted_key)
{
	for (const char *at = strstr(text, quoted_key); at; at = strstr(at + 1, quoted_key)) {
		const char *after = at + strlen(quoted_key);
		if (after[strspn(after, SPACE)] == ':')
			return true;
	}
	return false;
}

bool tb_is_trace(const char *start)
{
	start = tb_after_byte_order_mark(start);
	char first = start[strspn(start, SPACE)];
	if (first == '[')
		return has_key(start, "\"ph\"") && has_key(start, "\"ts\"");
	return first == '{' && !has_key(start, "\"format_version\"") &&
	       (has_key(start, "\"traceEvents\"") || has_key(start, "\"deviceProperties\""));
}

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
	if (cJSON_IsString(value))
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

static void read_argument(struct tb_raw_event *event, const cJSON *value)
{
	if (tb_equal(value->string, "device"))
		event->device = whole_of(value);
	else if (tb_equal(value->string, "stream"))
		event->stream = whole_of(value);
	else if (tb_equal(value->string, "correlation"))
		event->correlation = whole_of(value);
	else if (tb_equal(value->string, "bytes"))
		event->bytes = whole_of(value);
	else if (tb_equal(value->string, "External id"))
		event->serial = whole_of(value);
	else if (tb_equal(value->string, "name"))
		copy_text(event->given_name, value, "");
}

/* A time is read as it is `written`, since cJSON's double would lose its nanoseconds. */
static void read_member(struct tb_raw_event *event, const cJSON *value, const char *written)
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
		TB_EACH_JSON(argument, value)
			read_argument(event, argument);
}

static void add_event(struct parser *parser, const cJSON *json)
{
	struct tb_raw_event event = { .start = -1,
				      .duration = -1,
				      .device = -1,
				      .stream = -1,
				      .correlation = -1,
				      .bytes = -1,
				      .serial = -1 };
	const size_t *member = parser->members.items;
	TB_EACH_JSON(value, json) {
		const char *written = parser->text.data + parser->event + *member++;
		read_member(&event, value, written + strspn(written, SPACE));
	}
	tb_events_add(parser->events, &event);
	if (*event.phase)
		parser->end_of_last_event = parser->dropped + parser->at;
}

static bool refuse_damage(const struct parser *parser, const char *where, struct tb_error *err)
{
	size_t place = (size_t)(where - parser->text.data);
	uint64_t offset = place + (place >= parser->list ? parser->dropped : 0);
	tb_error_cause(err, "the trace is not valid JSON near byte %llu, after %zu events",
		       (unsigned long long)offset, parser->events->seen);
	return tb_fail_fix(err, "export it again, and give each rank a file of its own");
}

/* At the comma or the bracket after it. */
static bool end_event(struct parser *parser, struct tb_error *err)
{
	const char *start = parser->text.data + parser->event, *parsed = start;
	const char *end = parser->text.data + parser->at;
	cJSON *json = tb_json_parse_next(start, (size_t)(end - start), &parsed);
	bool is_empty_list = *end == ']' && parser->events->seen == 0;
	bool is_valid = json ? parsed + strspn(parsed, SPACE) == end
			     : is_empty_list && start + strspn(start, SPACE) == end;
	if (is_valid && cJSON_IsObject(json))
		add_event(parser, json);
	cJSON_Delete(json);
	parser->members.count = parser->values = 0;
	parser->event = parser->at + (*end == ',');
	return is_valid || refuse_damage(parser, parsed, err);
}

static bool open_bracket(struct parser *parser, const char *bracket, struct tb_error *err)
{
	parser->values++;
	if (++parser->depth > MOST_DEPTH) {
		tb_error_cause(err, "the trace is nested deeper than the limit of %d", MOST_DEPTH);
		return tb_fail_fix(err, "check that it is a trace from torch.profiler");
	}
	if (parser->depth == 1 && parser->list)
		return refuse_damage(parser, bracket, err);
	/* The file may be the list of events, with no object around it. */
	const char *key = parser->text.data + parser->string;
	if (*bracket != '[' || parser->list_depth || parser->depth > 2 ||
	    (parser->depth == 2 && !tb_after(key, "\"traceEvents\"")))
		return true;
	if (parser->list)
		return refuse_damage(parser, key, err);
	parser->list_depth = parser->depth;
	parser->list = parser->event = parser->at + 1;
	return true;
}

/* Follows the one byte at `mark`, which is a quote, a bracket, a comma or a colon. */
static bool follow(struct parser *parser, const char *mark, struct tb_error *err)
{
	bool in_list = parser->list_depth && parser->depth == parser->list_depth;
	switch (*mark) {
	case '"':
		parser->in_string = !parser->in_string;
		if (parser->in_string)
			parser->string = parser->at;
		return true;
	case ':':
		/* Valid JSON has no more members than values, and the limit on those bounds the
		 * list. */
		if (parser->list_depth && parser->depth == parser->list_depth + 1 &&
		    parser->members.count < parser->values)
			*TB_PUSH(&parser->members) = parser->at + 1 - parser->event;
		return true;
	case ',':
		parser->values++;
		return !in_list || end_event(parser, err);
	case '[':
	case '{':
		return open_bracket(parser, mark, err);
	default:
		if (--parser->depth < 0)
			return refuse_damage(parser, mark, err);
		if (in_list)
			parser->list_depth = 0;
		return !in_list || end_event(parser, err);
	}
}

/* As strcspn() would find it, which is slower on such short runs. */
static const char *next_mark(const char *text, bool in_string)
{
	static const bool is_mark[2][UCHAR_MAX + 1] = {
		{ [0] = 1,
		  ['"'] = 1,
		  ['['] = 1,
		  [']'] = 1,
		  ['{'] = 1,
		  ['}'] = 1,
		  [','] = 1,
		  [':'] = 1 },
		{ [0] = 1, ['"'] = 1, ['\\'] = 1 },
	};
	while (!is_mark[in_string][(unsigned char)*text])
		text++;
	return text;
}

static bool scan(struct parser *parser, struct tb_error *err)
{
	for (;; parser->at++) {
		const char *mark = next_mark(parser->text.data + parser->at, parser->in_string);
		parser->at = (size_t)(mark - parser->text.data);
		if (!*mark)
			return parser->at == parser->text.length ||
			       refuse_damage(parser, mark, err);
		if (*mark == '\\' && parser->at + 1 == parser->text.length)
			return true;
		if (*mark == '\\')
			parser->at++;
		else if (!follow(parser, mark, err))
			return false;
	}
}

static void drop_read_events(struct parser *parser)
{
	size_t length = parser->event - parser->list;
	memmove(parser->text.data + parser->list, parser->text.data + parser->event,
		parser->text.length - parser->event + 1);
	parser->text.length -= length;
	parser->dropped += length;
	parser->at -= length;
	parser->string = parser->string >= parser->event ? parser->string - length
							 : TB_MIN(parser->string, parser->list);
	parser->event = parser->list;
}

/*
 * A lost quote or bracket looks like an event without an end. If the text that is held goes wrong
 * before its last string, that is the cause, and it replaces the one in `err`.
 */
static bool prefer_damage(const struct parser *parser, struct tb_error *err)
{
	const char *end = parser->text.data;
	cJSON_Delete(cJSON_ParseWithOpts(parser->text.data, &end, true));
	if (end < parser->text.data + parser->string || (parser->depth == 0 && *end))
		refuse_damage(parser, end, err);
	return false;
}

static bool check_limits(const struct parser *parser, struct tb_error *err)
{
	uint64_t bytes = parser->dropped + parser->text.length;
	if (bytes - parser->end_of_last_event > MOST_BYTES_FOR_ONE_EVENT ||
	    parser->values > MOST_VALUES_FOR_ONE_EVENT) {
		tb_error_cause(
			err,
			"it runs on for more than the limit of %s or %d values without an event",
			tb_show_size(MOST_BYTES_FOR_ONE_EVENT).text, MOST_VALUES_FOR_ONE_EVENT);
		tb_error_fix(err, "check that it is a trace from torch.profiler");
		return prefer_damage(parser, err);
	}
	if (bytes > MOST_BYTES) {
		tb_error_cause(err, "unpacked, it is larger than the limit of %s",
			       tb_show_size((double)MOST_BYTES).text);
		return tb_fail_fix(err, RECORD_LESS);
	}
	if (tb_events_kept(parser->events) > MOST_KEPT) {
		tb_error_cause(err, "it has more kernels, calls and operators than the limit of %d",
			       MOST_KEPT);
		return tb_fail_fix(err, RECORD_LESS);
	}
	return true;
}

static bool feed(struct parser *parser, const char *bytes, size_t length, struct tb_error *err)
{
	tb_text_bytes(&parser->text, bytes, length);
	if (!scan(parser, err))
		return false;
	drop_read_events(parser);
	return check_limits(parser, err);
}

static bool finish(struct parser *parser, struct tb_error *err)
{
	cJSON *rest = cJSON_ParseWithOpts(parser->text.data, NULL, true);
	if (!rest) {
		tb_error_cause(err, "the trace is cut short, after %zu events",
			       parser->events->seen);
		tb_error_fix(err, "export it again, and let the job finish writing it");
		return prefer_damage(parser, err);
	}
	TB_EACH_JSON(device, tb_json_member(rest, "deviceProperties"))
		if (*tb_json_text_or(device, "name", ""))
			*TB_PUSH(&parser->events->device_names) =
				(struct tb_device_name){ whole_of(tb_json_member(device, "id")),
							 tb_strndup(tb_json_text(device, "name"),
								    TB_EVENT_TEXT - 1) };
	cJSON_Delete(rest);
	if (parser->list)
		return true;
	tb_error_cause(err, "the trace has no list called \"traceEvents\"");
	return tb_fail_fix(err, "give the file that export_chrome_trace() wrote");
}

bool tb_read_events(struct tb_input *input, const char *text, struct tb_events *events,
		    struct tb_error *err)
{
	struct parser parser = { .events = events };
	ssize_t length = 0;
	bool ok;
	do {
		text += length;
		length = input ? tb_input_next(input, &text, err)
			       : (ssize_t)strnlen(text, BLOCK_BYTES);
		ok = length >= 0 && feed(&parser, text, (size_t)length, err);
	} while (ok && length > 0);
	ok = ok && finish(&parser, err);
	free(parser.text.data);
	free(parser.members.items);
	return ok;
}
