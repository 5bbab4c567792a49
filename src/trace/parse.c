/*
 * cJSON parses one event at a time. To find where each ends, this file follows only quotes,
 * brackets and commas. An event is dropped once it is read, so the text that is left at the end is
 * the trace with an empty list of events, which cJSON parses too.
 */
#include "trace/parse.h"

#include <limits.h>

#include "util/number.h"
#include "util/unicode.h"

#define SPACE " \t\r\n"

/* Against a gzip bomb. docs/formats.md states each. */
#define MOST_BYTES (UINT64_C(16) << 30)
enum { MOST_DEPTH = 256 };
enum { MOST_BYTES_FOR_ONE_EVENT = 16 << 20, MOST_VALUES_FOR_ONE_EVENT = 1000000 };

enum { BLOCK_BYTES = 256 << 10 };

struct parser {
	struct tb_events *events;
	tb_json_event_fn *take;
	void *context;
	struct tb_text text; /* what has been read, less `dropped` bytes of events */
	/* Places in that text: the next byte, the last string, the first and the current event. */
	size_t at, string, list, event;
	TB_VECTOR(size_t) members; /* where each value of the current event starts, within it */
	size_t values;		   /* since the last event, at any depth */
	int depth, list_depth;	   /* the second is 0 outside the list of events */
	bool in_string;
	size_t damage; /* within the current event, plus one, while the next is searched for */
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

bool tb_is_chrome_trace(const char *start)
{
	start = tb_after_byte_order_mark(start);
	char first = start[strspn(start, SPACE)];
	if (first == '[')
		return has_key(start, "\"ph\"") && has_key(start, "\"ts\"");
	return first == '{' && !has_key(start, "\"format_version\"") &&
	       (has_key(start, "\"traceEvents\"") || has_key(start, "\"deviceProperties\""));
}

static bool refuse_damage(const struct parser *parser, const char *where, struct tb_error *err)
{
	size_t place = (size_t)(where - parser->text.data);
	uint64_t offset = place + (place >= parser->list ? parser->dropped : 0);
	tb_error_cause(err, "the trace is not valid JSON near byte %llu, after %zu events",
		       (unsigned long long)offset, parser->events->seen);
	return tb_fail_fix(err, "export it again, and give each rank a file of its own");
}

static void start_event(struct parser *parser, size_t place)
{
	parser->members.count = parser->values = parser->damage = 0;
	parser->event = place;
}

/* Whether one of Kineto's events starts at that bracket, right after another. */
static bool starts_event(const char *bracket, const char *earliest)
{
	const char *key = bracket + 1 + strspn(bracket + 1, SPACE), *before = bracket;
	for (const char *wanted = ",}"; *wanted; wanted++) {
		do
			before--;
		while (before >= earliest && strchr(SPACE, *before));
		if (before < earliest || *before != *wanted)
			return false;
	}
	return tb_after(key, "\"ph\"") || tb_after(key, "\"name\"");
}

/* Gives up the current event for the next that starts before `end`. False if there is none. */
static bool skip_to_next_event(struct parser *parser, size_t end)
{
	const char *start = parser->text.data + parser->event, *last = parser->text.data + end;
	const char *next = start;
	while ((next = memchr(next, '{', (size_t)(last - next))) && !starts_event(next, start))
		next++;
	if (!next)
		return false;
	parser->events->skipped++;
	parser->depth = parser->list_depth;
	parser->in_string = false;
	parser->at = (size_t)(next - parser->text.data);
	start_event(parser, parser->at);
	return true;
}

/* At the comma or the bracket after it. */
static bool end_event(struct parser *parser, struct tb_error *err)
{
	const char *start = parser->text.data + parser->event, *parsed = start;
	const char *end = parser->text.data + parser->at;
	cJSON *json = tb_json_parse_next(start, (size_t)(end - start), &parsed);
	bool is_blank = start + strspn(start, SPACE) == end;
	bool is_valid = json && parsed + strspn(parsed, SPACE) == end;
	bool is_first = parser->events->seen + parser->events->skipped == 0;
	if (is_valid && cJSON_IsObject(json)) {
		parser->events->seen++;
		if (parser->take(parser->context,
				 &(struct tb_json_event){ json, start, parser->members.items }))
			parser->end_of_last_event = parser->dropped + parser->at;
	}
	cJSON_Delete(json);
	if (is_blank && !(*end == ']' && is_first))
		return refuse_damage(parser, end, err);
	/* A lost bracket joins an event to those after it, which are then read again. */
	if (!is_valid && !is_blank && skip_to_next_event(parser, parser->at)) {
		parser->at--;
		return true;
	}
	parser->events->skipped += !is_valid && !is_blank;
	parser->list_depth = *end == ',' ? parser->list_depth : 0;
	start_event(parser, parser->at + (*end == ','));
	return true;
}

/* Kineto does not escape the quotes in a name, and what follows such a one gives it away. */
static void follow_quote(struct parser *parser, const char *quote)
{
	parser->in_string = !parser->in_string;
	if (parser->in_string)
		parser->string = parser->at;
	else if (parser->list_depth && parser->depth > parser->list_depth &&
		 !strchr(",:}]" SPACE, quote[1]))
		parser->damage = parser->at - parser->event + 1;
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
		follow_quote(parser, mark);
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
		if (parser->damage && !skip_to_next_event(parser, parser->text.length))
			return true;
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
	if (parser->damage)
		return refuse_damage(parser, end + parser->event + parser->damage, err);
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
		return tb_fail_fix(err, "%s", parser->events->record_less);
	}
	return tb_events_fit(parser->events, err);
}

static bool feed(struct parser *parser, const char *bytes, size_t length, struct tb_error *err)
{
	tb_text_bytes(&parser->text, bytes, length);
	if (!scan(parser, err))
		return false;
	drop_read_events(parser);
	return check_limits(parser, err);
}

static cJSON *finish(struct parser *parser, struct tb_error *err)
{
	cJSON *rest = cJSON_ParseWithOpts(parser->text.data, NULL, true);
	if (!rest) {
		tb_error_cause(err, "the trace is cut short, after %zu events",
			       parser->events->seen);
		tb_error_fix(err, "export it again, and let the job finish writing it");
		prefer_damage(parser, err);
	} else if (!parser->list) {
		tb_error_cause(err, "the trace has no list called \"traceEvents\"");
		tb_error_fix(err, "give the file that export_chrome_trace() wrote");
		cJSON_Delete(rest);
		return NULL;
	}
	return rest;
}

cJSON *tb_read_chrome_trace(const struct tb_trace_file *file, struct tb_events *events,
			    tb_json_event_fn *take, void *context, struct tb_error *err)
{
	struct parser parser = { events, take, context };
	const char *text = file->text;
	ssize_t length = 0;
	bool ok;
	do {
		text += length;
		length = file->input ? tb_input_next(file->input, &text, err)
				     : (ssize_t)strnlen(text, BLOCK_BYTES);
		ok = length >= 0 && feed(&parser, text, (size_t)length, err);
	} while (ok && length > 0);
	cJSON *rest = ok ? finish(&parser, err) : NULL;
	free(parser.text.data);
	free(parser.members.items);
	return rest;
}
