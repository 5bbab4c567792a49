/* Google Benchmark's JSON: a row for each benchmark, with a sample for each repetition. */
#include <math.h>

#include "report/import/rows.h"
#include "util/number.h"

#define NAME "gbench"

/* What is known of a row while its entries are read. */
struct benchmark {
	size_t row;
	char *name;
	double family, instance; /* its place among the program's benchmarks; 0 in old files */
	struct tb_import_summary summary;
	bool has_aggregate;
};

struct reader {
	const cJSON *json;
	struct tb_report *report;
	struct tb_index entry_names;
	TB_VECTOR(struct benchmark) benchmarks; /* one for each row */
	struct tb_index keys;			/* of a name and a place */
	TB_VECTOR(size_t) latest;		/* for each key, the last benchmark that had it */
};

static const char *name_of(const cJSON *entry)
{
	return tb_json_text_or(entry, "run_name", tb_json_text(entry, "name"));
}

static bool is_result(const cJSON *entry)
{
	return name_of(entry) && (tb_json_at(entry, "real_time") || tb_json_at(entry, "run_type") ||
				  tb_json_at(entry, "error_occurred"));
}

static bool recognises(const cJSON *json)
{
	return tb_import_lists(tb_json_at(json, "benchmarks"), is_result);
}

static bool has_entry(const struct reader *reader, const char *stem, const char *aggregate)
{
	char *name = tb_format("%s_%s", stem, aggregate);
	bool found = tb_index_find(&reader->entry_names, name) != TB_NOT_FOUND;
	free(name);
	return found;
}

/*
 * The name of an entry's aggregate, such as "mean", or NULL for one repetition. Before 1.5 only a
 * suffix of the name marks an aggregate, and this cuts that suffix off `name`.
 */
static const char *split_aggregate(const struct reader *reader, const cJSON *entry, char *name)
{
	const char *type = tb_json_text(entry, "run_type");
	if (tb_equal(type, "aggregate"))
		return tb_json_text_or(entry, "aggregate_name", "");
	char *suffix = strrchr(name, '_');
	if (type || !suffix || !tb_has_word("mean median stddev", " ", suffix + 1))
		return NULL;
	*suffix = '\0';
	if (has_entry(reader, name, "mean") && has_entry(reader, name, "stddev"))
		return suffix + 1;
	*suffix = '_';
	return NULL;
}

/* Before 1.9.0 the time of a threaded benchmark was divided by its threads. */
static double workload_version(const cJSON *json, const cJSON *entry)
{
	const char *version = tb_json_text_or(json, "context.library_version", "0");
	if (*version == 'v')
		version++;
	if (tb_json_number(entry, "threads") > 1 && tb_compare_naturally(version, "1.9") >= 0)
		return 2;
	return 1;
}

/* Old files give no place. There, the entries of a second benchmark of one name start over. */
static bool starts_over(const struct benchmark *benchmark, const cJSON *entry,
			const char *aggregate)
{
	if (tb_json_at(entry, "family_index"))
		return false;
	if (aggregate)
		return tb_equal(aggregate, "mean") && !isnan(benchmark->summary.stddev);
	return benchmark->has_aggregate || tb_json_number(entry, "repetition_index") == 0;
}

static struct benchmark *benchmark_for(struct reader *reader, const cJSON *entry, const char *name,
				       const char *aggregate)
{
	double family = fmax(0, tb_json_number(entry, "family_index"));
	double instance = fmax(0, tb_json_number(entry, "per_family_instance_index"));
	size_t number =
		tb_index_take(&reader->keys, tb_format("%.0f %.0f %s", family, instance, name));
	if (number < reader->latest.count) {
		struct benchmark *known = &reader->benchmarks.items[reader->latest.items[number]];
		if (!starts_over(known, entry, aggregate))
			return known;
	} else {
		*TB_PUSH(&reader->latest) = 0;
	}
	size_t position = reader->benchmarks.count;
	reader->latest.items[number] = position;
	struct tb_row *row = tb_import_row(reader->report, name, NAME, "ns");
	row->workload_version = workload_version(reader->json, entry);
	struct benchmark *added = TB_PUSH(&reader->benchmarks);
	*added = (struct benchmark){ .row = position,
				     .name = tb_strdup(name),
				     .family = family,
				     .instance = instance,
				     .summary = { NAN, NAN, NAN, NAN } };
	return added;
}

static double repetitions_of(const cJSON *aggregate)
{
	double repetitions = tb_json_number(aggregate, "repetitions");
	if (repetitions > 0)
		return repetitions;
	/* In the files that have a run_type, an aggregate's iterations are its repetitions. */
	return tb_json_at(aggregate, "run_type") ? tb_json_number(aggregate, "iterations") : NAN;
}

static void add_aggregate(struct benchmark *benchmark, const cJSON *entry, const char *aggregate,
			  double ns)
{
	struct tb_import_summary *summary = &benchmark->summary;
	benchmark->has_aggregate = true;
	if (tb_equal(aggregate, "stddev")) {
		summary->stddev = ns;
	} else if (tb_equal(aggregate, "median") || isnan(summary->middle)) {
		summary->middle = ns;
		summary->rounds = repetitions_of(entry);
	}
}

static void add_entry(struct reader *reader, const cJSON *entry, const char *name,
		      const char *aggregate)
{
	struct benchmark *benchmark = benchmark_for(reader, entry, name, aggregate);
	struct tb_row *row = &reader->report->results.items[benchmark->row];
	double ns = tb_json_number(entry, "real_time") *
		    tb_unit_nanoseconds(tb_json_text_or(entry, "time_unit", "ns"));
	if (tb_json_true(entry, "error_occurred"))
		tb_row_spoil(row, TB_FAILED,
			     tb_json_text_or(entry, "error_message", "an error occurred"));
	if (row->status != TB_OK)
		return;
	if (tb_json_true(entry, "skipped"))
		tb_row_spoil(row, TB_SKIPPED,
			     tb_json_text_or(entry, "skip_message", "it was skipped"));
	else if (aggregate)
		add_aggregate(benchmark, entry, aggregate, ns);
	else if (!isfinite(ns))
		tb_row_spoil(row, TB_FAILED, "its time is missing, or is no number");
	else
		*TB_PUSH(&row->samples) = ns;
}

static void read_entry(struct reader *reader, const cJSON *entry)
{
	bool is_complexity = tb_json_at(entry, "big_o") || tb_json_at(entry, "rms");
	if (!name_of(entry) || (is_complexity && !tb_json_at(entry, "real_time")))
		return;
	char *name = tb_strdup(name_of(entry));
	const char *aggregate = split_aggregate(reader, entry, name);
	if (!aggregate || tb_has_word("mean median stddev", " ", aggregate))
		add_entry(reader, entry, name, aggregate);
	free(name);
}

static int by_name_and_place(const void *a, const void *b)
{
	const struct benchmark *x = a;
	const struct benchmark *y = b;
	if (!tb_equal(x->name, y->name))
		return strcmp(x->name, y->name);
	if (x->family != y->family)
		return TB_ORDER(x->family, y->family);
	return x->instance != y->instance ? TB_ORDER(x->instance, y->instance)
					  : TB_ORDER(x->row, y->row);
}

/* By their place in the program, since random interleaving shuffles the order in the file. */
static void number_namesakes(struct reader *reader)
{
	const struct benchmark *sorted = reader->benchmarks.items;
	TB_SORT(&reader->benchmarks, by_name_and_place);
	size_t first = 0;
	for (size_t i = 1; i < reader->benchmarks.count; i++) {
		struct tb_row *row = &reader->report->results.items[sorted[i].row];
		if (tb_equal(sorted[i].name, sorted[first].name))
			tb_replace(&row->id, tb_format("%s #%zu", row->id, i - first + 1));
		else
			first = i;
	}
}

/* The file names no CPU, and its clock reads differently each time, so the caches must tell. */
static void read_machine(const cJSON *json, struct tb_report *into)
{
	double cpus = tb_json_number(json, "context.num_cpus");
	tb_import_machine(into, tb_json_text(json, "context.host_name"), NULL, cpus, NULL);
	TB_EACH_JSON(each, tb_json_at(json, "context.caches")) {
		const char *type = tb_json_text(each, "type");
		struct tb_cache_facts cache = {
			.level = round(tb_json_number(each, "level")),
			.type = tb_equal(type, "Data") ? TB_DATA_CACHE : TB_UNIFIED_CACHE,
			.bytes = tb_json_number(each, "size"),
			.instances =
				fmax(1, round(cpus / fmax(1, tb_json_number(each, "num_sharing")))),
		};
		if (tb_equal(type, "Instruction"))
			cache.type = TB_INSTRUCTION_CACHE;
		if (isfinite(cache.level + cache.bytes + cache.instances))
			*TB_PUSH(&into->machine.cpu.caches) = cache;
	}
}

static void read_results(const cJSON *json, struct tb_report *into)
{
	const cJSON *entries = tb_json_at(json, "benchmarks");
	struct reader reader = { .json = json, .report = into };
	read_machine(json, into);
	tb_import_date(into, tb_json_text(json, "context.date"));
	TB_EACH_JSON(entry, entries)
		tb_index_add(&reader.entry_names, tb_json_text_or(entry, "name", ""));
	TB_EACH_JSON(entry, entries)
		read_entry(&reader, entry);
	number_namesakes(&reader);
	TB_EACH(benchmark, &reader.benchmarks) {
		struct tb_row *row = &into->results.items[benchmark->row];
		if (row->status == TB_OK && row->samples.count == 0)
			tb_import_summary(row, &benchmark->summary);
		free(benchmark->name);
	}
	tb_import_nameless(into, entries, name_of, NAME);
	free(reader.benchmarks.items);
	free(reader.latest.items);
	tb_index_free(&reader.keys);
	tb_index_free(&reader.entry_names);
}

const struct tb_importer tb_importer_gbench = { NAME, "Google Benchmark", recognises,
						read_results };
