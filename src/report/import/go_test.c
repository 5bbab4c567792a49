/*
 * The output of `go test -bench`, as text or wrapped by -json. A line such as
 * "BenchmarkSort/size=64-8  1000  52.1 ns/op  16 B/op" adds a sample to a row for each unit.
 */
#include <ctype.h>
#include <math.h>

#include "report/id.h"
#include "report/import/rows.h"
#include "report/read.h"
#include "util/number.h"

#define NAME "go-test"
#define TIME_UNIT "ns/op"

enum {
	MOST_WORDS = 128,    /* of a line: enough for 63 units */
	MOST_AXES = 64,	     /* as in a run */
	MOST_THREADS = 4096, /* as in a run. A larger suffix is part of the name. */
};

struct words {
	const char *items[MOST_WORDS];
	size_t count;
};

/* Its constant strings point into the text that is being read. */
struct reader {
	struct tb_report *report;
	struct tb_index ids; /* numbered as the report's rows */
	const char *package, *cpu;
	char *running;	       /* the benchmark that has printed its name, but no result yet */
	double first_threads;  /* of the first result, or 0 */
	struct tb_dict better; /* by unit, from lines like "Unit hits better=higher" */
	/* Go names a package only once a benchmark of it has run, so these wait for its end. */
	struct tb_strings failed, skipped;
	bool is_go, package_has_results;
};

static struct words split_words(char *line)
{
	struct words words = { 0 };
	while (line && words.count < MOST_WORDS) {
		const char *word = strsep(&line, " \t");
		if (*word)
			words.items[words.count++] = word;
	}
	return words;
}

static bool is_benchmark_name(const char *word)
{
	const char *rest = tb_after(word, "Benchmark");
	return rest && !islower((unsigned char)*rest);
}

/* Cuts a suffix such as "-8" off the name, and returns its count. Go writes none for 1. */
static double cut_threads(char *name, double otherwise)
{
	char *dash = strrchr(name, '-');
	uint64_t threads;
	if (!dash || dash[1] == '0' || !tb_parse_whole(dash + 1, &threads))
		return otherwise;
	if (threads < 2 || threads > MOST_THREADS)
		return otherwise;
	*dash = '\0';
	return (double)threads;
}

/* By Go's convention, a part of a name such as "size=64" is a setting. */
static bool add_axis(struct tb_dict *axes, const char *part)
{
	size_t length = strcspn(part, "=");
	if (length == 0 || part[length] == '\0' || axes->count >= MOST_AXES)
		return false;
	char *name = tb_strndup(part, length);
	bool is_free = !tb_dict_find(axes, name) && !tb_equal(name, TB_METRIC);
	if (is_free)
		tb_dict_set_parsed(axes, name, part + length + 1);
	free(name);
	return is_free;
}

/* Fills in `axes`, and returns a new string with the package and the rest of the name. */
static char *split_name(const struct reader *reader, const char *printed, double default_threads,
			struct tb_dict *axes)
{
	char *copy = tb_strdup(printed);
	double threads = cut_threads(copy, default_threads);
	char *rest = copy;
	struct tb_text name = { 0 };
	if (reader->package)
		tb_text_add(&name, "%s.", reader->package);
	tb_text_add(&name, "%s", strsep(&rest, "/"));
	while (rest) {
		const char *part = strsep(&rest, "/");
		if (!add_axis(axes, part))
			tb_text_add(&name, "/%s", part);
	}
	/* A benchmark that names its own count of threads keeps that axis. */
	tb_dict_set_number(axes, tb_dict_find(axes, TB_THREADS) ? "gomaxprocs" : TB_THREADS,
			   threads);
	free(copy);
	return tb_text_take(&name);
}

/* Adds the row if it is new. */
static struct tb_row *row_for(struct reader *reader, const char *name, const struct tb_dict *axes,
			      const char *unit)
{
	bool is_time = tb_equal(unit, TIME_UNIT);
	struct tb_dict all_axes = tb_dict_copy(axes);
	if (!is_time)
		tb_dict_set_text(&all_axes, TB_METRIC, unit);
	char *id = tb_id_make(name, &all_axes);
	size_t number = tb_index_add(&reader->ids, id);
	if (number >= reader->report->results.count) {
		struct tb_row *row = tb_import_row(reader->report, id, NAME, is_time ? "ns" : unit);
		tb_replace(&row->metric, tb_strdup(is_time ? "time per operation" : unit));
		row->axes = tb_dict_copy(&all_axes);
	}
	free(id);
	tb_dict_free(&all_axes);
	return &reader->report->results.items[number];
}

/* Whether the words from `first` on are a count of iterations, then a figure and its unit. */
static bool has_figures(const struct words *words, size_t first)
{
	uint64_t iterations;
	double figure;
	return words->count >= first + 3 && tb_parse_whole(words->items[first], &iterations) &&
	       tb_parse_real(words->items[first + 1], &figure) &&
	       !tb_parse_real(words->items[first + 2], &figure);
}

/* The words from `first` on are figures and their units. */
static void add_figures(struct reader *reader, const char *printed, const struct words *words,
			size_t first)
{
	struct tb_dict axes = { 0 };
	char *name = split_name(reader, printed, 1, &axes);
	for (size_t i = first; i + 1 < words->count; i += 2) {
		double figure = NAN;
		bool is_number = tb_parse_real(words->items[i], &figure);
		if (!is_number && !tb_has_word("NaN +Inf -Inf", " ", words->items[i]))
			break;
		struct tb_row *row = row_for(reader, name, &axes, words->items[i + 1]);
		if (!is_number)
			tb_row_spoil(row, TB_FAILED, "its figure is not a finite number");
		else if (row->status == TB_OK)
			*TB_PUSH(&row->samples) = figure;
	}
	if (reader->first_threads == 0)
		reader->first_threads = fmax(1, tb_dict_number(&axes, TB_THREADS));
	reader->is_go = reader->package_has_results = true;
	tb_replace(&reader->running, NULL);
	free(name);
	tb_dict_free(&axes);
}

/* "--- FAIL: NAME" or "--- SKIP: NAME". After a benchmark's trial run, NAME has no suffix. */
static void read_outcome(struct reader *reader, const char *outcome, const char *printed)
{
	bool failed = tb_equal(outcome, "FAIL:");
	if (!is_benchmark_name(printed) || (!failed && !tb_equal(outcome, "SKIP:")))
		return;
	tb_strings_add(failed ? &reader->failed : &reader->skipped, printed);
	reader->is_go = true;
	tb_replace(&reader->running, NULL);
}

/* Empties `names`. */
static void spoil_rows(struct reader *reader, struct tb_strings *names, enum tb_status status,
		       const char *reason)
{
	TB_EACH(printed, names) {
		struct tb_dict axes = { 0 };
		char *name = split_name(reader, *printed, fmax(1, reader->first_threads), &axes);
		struct tb_row *row = row_for(reader, name, &axes, TIME_UNIT);
		if (row->status != TB_FAILED)
			tb_row_spoil(row, status, reason);
		free(name);
		tb_dict_free(&axes);
	}
	tb_strings_free(names);
	*names = (struct tb_strings){ 0 };
}

static void add_outcomes(struct reader *reader)
{
	spoil_rows(reader, &reader->failed, TB_FAILED, "the benchmark failed");
	spoil_rows(reader, &reader->skipped, TB_SKIPPED, "the benchmark skipped itself");
}

/* "ok PACKAGE 1.2s", "FAIL PACKAGE 1.2s" or "FAIL PACKAGE [build failed]". */
static bool ends_package(const struct words *words)
{
	if (words->count < 3 || !tb_has_word("ok FAIL", " ", words->items[0]))
		return false;
	const char *detail = words->items[2];
	return *detail == '[' || (isdigit((unsigned char)*detail) && tb_ends_with(detail, "s"));
}

/* A panic, a failed test or a failed build leaves benchmarks unrun, which only this line shows. */
static void end_package(struct reader *reader, const struct words *words)
{
	if (tb_equal(words->items[0], "FAIL") && reader->failed.count == 0)
		tb_row_spoil(row_for(reader, words->items[1], &(struct tb_dict){ 0 }, TIME_UNIT),
			     TB_FAILED, "go test failed in this package");
	if (!reader->package && !reader->package_has_results)
		reader->package = words->items[1];
	add_outcomes(reader);
	reader->package = NULL;
	reader->package_has_results = false;
	tb_replace(&reader->running, NULL);
}

/* A test binary that is run by itself prints no line at its end. */
static void start_package(struct reader *reader, const char *package)
{
	if (reader->package)
		add_outcomes(reader);
	reader->package = package;
}

static void read_unit_line(struct reader *reader, const struct words *words)
{
	for (size_t i = 2; i < words->count && reader->better.count < MOST_WORDS; i++) {
		const char *better = tb_after(words->items[i], "better=");
		if (better)
			tb_dict_set_text(&reader->better, words->items[1], better);
	}
}

static void read_words(struct reader *reader, const struct words *words)
{
	const char *first = words->items[0];
	if (is_benchmark_name(first))
		tb_replace(&reader->running, tb_strdup(first));
	for (size_t i = 0; i + 2 < words->count; i++)
		if (tb_equal(words->items[i], "---"))
			read_outcome(reader, words->items[i + 1], words->items[i + 2]);

	if (is_benchmark_name(first) && has_figures(words, 1))
		add_figures(reader, first, words, 2);
	/* A log viewer may have turned the tabs into spaces. */
	else if (reader->running && has_figures(words, 0) && tb_equal(words->items[2], TIME_UNIT))
		add_figures(reader, reader->running, words, 1);
	else if (ends_package(words))
		end_package(reader, words);
	else if (tb_equal(first, "pkg:") && words->count == 2)
		start_package(reader, words->items[1]);
	else if (tb_equal(first, "goos:"))
		reader->is_go = true;
	else if (tb_equal(first, "Unit"))
		read_unit_line(reader, words);
}

/* Go puts a tab after the name. What the trial run printed without a newline comes before it. */
static void note_name(struct reader *reader, const char *line)
{
	if (!strchr(line, '\t'))
		return;
	char *field = tb_trim(tb_strndup(line, strcspn(line, "\t")));
	const char *name = strstr(tb_text_or(strrchr(field, ' '), field), "Benchmark");
	if (name && is_benchmark_name(name))
		tb_replace(&reader->running, tb_strdup(name));
	free(field);
}

/* Whatever a benchmark has printed, its figures follow the count of iterations and a tab. */
static char *figures_in(char *line)
{
	for (char *tab = strchr(line, '\t'); tab; tab = strchr(tab + 1, '\t')) {
		char *figure = tab + 1 + strspn(tab + 1, " "), *unit;
		if (tab == line || !isdigit((unsigned char)tab[-1]) || *figure == '\t')
			continue;
		strtod(figure, &unit);
		if (unit > figure && unit[0] == ' ' && unit[1] && !strchr(" \t0123456789", unit[1]))
			return tab;
	}
	return NULL;
}

static void read_line(struct reader *reader, char *line)
{
	if (!reader->cpu && tb_after(line, "cpu: ")) {
		reader->cpu = tb_trim(line + strlen("cpu: "));
		return;
	}
	note_name(reader, line);
	char *figures = reader->running ? figures_in(line) : NULL;
	struct words words = split_words(figures ? figures : line);
	if (figures)
		add_figures(reader, reader->running, &words, 0);
	else if (words.count > 0)
		read_words(reader, &words);
}

/* Only the well-known units have one: errors/s and hits/op would be guessed backwards. */
static enum tb_better direction_of(const char *unit)
{
	static const char times[] = "ns us µs ms s sec second";
	static const char costs[] = "B KB MB bytes allocs cycles";
	static const char work[] =
		"B KB MB GB KiB MiB GiB bytes op ops req reqs requests items rows "
		"tokens msgs messages queries";
	const char *slash = strrchr(unit, '/');
	char *counted = tb_strndup(unit, strcspn(unit, "/"));
	/* Of a time, the last word tells, as in "p99-ns". */
	bool is_time = false;
	TB_EACH_PART(word, counted, "-_")
		is_time = tb_has_word(times, " ", word);
	enum tb_better better =
		is_time || tb_has_word(costs, " ", counted) ? TB_LOWER : TB_BAD_BETTER;
	if (slash && tb_has_word(times, " ", slash + 1))
		better = tb_has_word(work, " ", counted) ? TB_HIGHER : TB_BAD_BETTER;
	free(counted);
	return better;
}

static void set_direction(const struct reader *reader, struct tb_row *row)
{
	const char *stated = tb_text_or(tb_dict_text(&reader->better, row->unit), "");
	int position = tb_index_of(tb_better_names, stated);
	row->better = position >= 0 ? (enum tb_better)position : direction_of(row->unit);
	if (row->better != TB_BAD_BETTER || row->status != TB_OK)
		return;
	tb_row_spoil(row, TB_SKIPPED, "its unit does not show whether lower or higher is better");
	row->fix = tb_format("add the line \"Unit %s better=higher\" to the file, or better=lower",
			     row->unit);
}

static bool read_text(const char *text, struct tb_report *into)
{
	struct reader reader = { .report = into };
	char *copy = tb_strdup(text);
	/* The caller refuses a report with too many rows. */
	for (char *rest = copy; rest && into->results.count <= TB_MAX_ROWS;)
		read_line(&reader, strsep(&rest, "\r\n"));
	add_outcomes(&reader);
	TB_EACH(row, &into->results)
		set_direction(&reader, row);
	if (reader.cpu)
		tb_import_machine(into, NULL, reader.cpu, NAN, NULL);
	free(copy);
	free(reader.running);
	tb_dict_free(&reader.better);
	tb_index_free(&reader.ids);
	return reader.is_go;
}

static bool recognises(const cJSON *json)
{
	const cJSON *event = cJSON_IsArray(json) ? tb_json_first(json) : NULL;
	return tb_json_text(event, "Action") &&
	       (tb_json_at(event, "Package") || tb_json_at(event, "ImportPath"));
}

/* With -json, each event holds a piece of the text. */
static void read_events(const cJSON *json, struct tb_report *into)
{
	struct tb_text text = { 0 };
	TB_EACH_JSON(event, json)
		tb_text_add(&text, "%s", tb_json_text_or(event, "Output", ""));
	read_text(tb_text_or(text.data, ""), into);
	tb_import_date(into, tb_json_text(tb_json_first(json), "Time"));
	free(text.data);
}

const struct tb_importer tb_importer_go_test = { NAME, "go test -bench", recognises, read_events,
						 read_text };
