/* llama-bench's -o json and -o jsonl: a row of tokens per second for each test. */
#include <math.h>

#include "report/id.h"
#include "report/import/rows.h"

#define NAME "llama-bench"

/* llama-bench has some 30 settings. This bounds the time that a strange file takes. */
enum { MOST_KEYS = 128, MOST_PARTS = 4 };

/* Every other key of a test is one of its settings. */
static const char NOT_SETTINGS[] =
	"build_number cpu_info gpu_info model_filename model_type model_size model_n_params "
	"n_threads n_prompt n_gen n_depth test_time avg_ns stddev_ns avg_ts stddev_ts samples_ns "
	"samples_ts";

static bool is_test(const cJSON *test)
{
	return tb_json_at(test, "n_prompt") && tb_json_at(test, "n_gen") &&
	       (tb_json_at(test, "samples_ts") || tb_json_at(test, "avg_ts"));
}

/* With -o jsonl and one test, the whole file is that test. The others follow through `next`. */
static const cJSON *first_test(const cJSON *json)
{
	return cJSON_IsArray(json) ? tb_json_first(json) : json;
}

static bool recognises(const cJSON *json)
{
	return is_test(first_test(json));
}

/*
 * Only the settings that differ between the tests become axes. Releases add settings and change
 * their defaults, which must not rename the rows.
 */
static struct tb_strings varied_settings(const cJSON *first)
{
	struct tb_strings names = { 0 };
	size_t keys = 0;
	for (const cJSON *setting = first->child; setting && keys < MOST_KEYS;
	     setting = setting->next) {
		keys++;
		if (tb_has_word(NOT_SETTINGS, " ", setting->string))
			continue;
		for (const cJSON *test = first->next; test; test = test->next) {
			const cJSON *other = tb_json_member(test, setting->string);
			if (other && !cJSON_Compare(setting, other, true))
				tb_strings_add_once(&names, setting->string);
		}
	}
	return names;
}

/* A switch is 0 or 1, as on llama-bench's command line. */
static void add_axis(struct tb_dict *axes, const char *name, const cJSON *value)
{
	if (cJSON_IsString(value))
		tb_dict_set_text(axes, name, value->valuestring);
	else if (cJSON_IsBool(value))
		tb_dict_set_number(axes, name, cJSON_IsTrue(value) ? 1 : 0);
	else if (isfinite(cJSON_GetNumberValue(value)))
		tb_dict_set_number(axes, name, value->valuedouble);
}

static const char *path_of(const cJSON *test)
{
	return tb_json_text_or(test, "model_filename", "");
}

/* The last `parts` parts of a path, which may be one of Windows. */
static const char *tail_of(const char *path, size_t parts)
{
	const char *at = path + strlen(path);
	while (at > path && !(strchr("/\\", at[-1]) && --parts == 0))
		at--;
	return at;
}

/* Folders differ between machines, so only as many count as tell the file's models apart. */
static size_t parts_needed(const cJSON *first)
{
	for (size_t parts = 1;; parts++) {
		struct tb_index paths = { 0 }, tails = { 0 };
		for (const cJSON *test = first; test; test = test->next) {
			tb_index_add(&paths, path_of(test));
			tb_index_add(&tails, tail_of(path_of(test), parts));
		}
		bool is_enough = paths.keys.count == tails.keys.count;
		tb_index_free(&paths);
		tb_index_free(&tails);
		if (is_enough || parts == MOST_PARTS)
			return is_enough ? parts : SIZE_MAX;
	}
}

static struct tb_dict axes_of(const cJSON *test, const struct tb_strings *settings, size_t parts)
{
	struct tb_dict axes = { 0 };
	if (*path_of(test))
		tb_dict_set_text(&axes, "model", tail_of(path_of(test), parts));
	add_axis(&axes, TB_THREADS, tb_json_at(test, "n_threads"));
	TB_EACH(name, settings)
		add_axis(&axes, *name, tb_json_member(test, *name));
	return axes;
}

/* A new string with llama-bench's own name for the test, such as "pp512" or "tg128 @ d1024". */
static char *name_of(const cJSON *test)
{
	struct tb_text name = { 0 };
	double prompt = tb_json_number(test, "n_prompt");
	double generated = tb_json_number(test, "n_gen");
	double depth = tb_json_number(test, "n_depth");
	if (prompt > 0)
		tb_text_add(&name, "pp%.0f", prompt);
	if (generated > 0) {
		tb_text_separate(&name, "+");
		tb_text_add(&name, "tg%.0f", generated);
	}
	if (depth > 0)
		tb_text_add(&name, " @ d%.0f", depth);
	return tb_text_take(&name);
}

/* The row takes `axes`. */
static void add_test(struct tb_report *into, struct tb_index *ids, const cJSON *test,
		     struct tb_dict axes)
{
	char *name = name_of(test);
	char *id = tb_id_make(name, &axes);
	struct tb_row *row = tb_import_distinct_row(into, ids, id, NAME);
	row->axes = axes;
	row->better = TB_HIGHER;
	if (tb_json_text(test, "model_type"))
		tb_set_detail(&row->details, TB_MODEL_TYPE, tb_json_text(test, "model_type"));
	tb_replace(&row->metric, tb_strdup("tokens per second"));
	tb_replace(&row->unit, tb_strdup("tok/s"));
	tb_import_samples(row, tb_json_at(test, "samples_ts"), tb_json_number(test, "avg_ts"));
	free(id);
	free(name);
}

/* Libraries come first in the list, as in "MKL, AMD EPYC", and are no part of the machine. */
static const char *cpu_model(const cJSON *test)
{
	const char *model = tb_json_text_or(test, "cpu_info", "");
	for (const char *comma = strstr(model, ", "); comma; comma = strstr(model, ", "))
		model = comma + strlen(", ");
	return *model ? model : NULL;
}

static void read_machine(const cJSON *test, struct tb_report *into)
{
	const char *gpu = tb_json_text_or(test, "gpu_info", "");
	struct tb_strings gpus = { 0 };
	if (*gpu)
		tb_strings_add(&gpus, gpu);
	tb_import_machine(into, NULL, cpu_model(test), NAN, &gpus);
	tb_strings_free(&gpus);
}

static void add_common_settings(const cJSON *first, const struct tb_strings *varied,
				struct tb_dict *into)
{
	for (const cJSON *each = first->child; each && into->count < MOST_KEYS; each = each->next)
		if (!tb_has_word(NOT_SETTINGS, " ", each->string) &&
		    !tb_equal(each->string, "build_commit") &&
		    !tb_strings_has(varied, each->string))
			add_axis(into, each->string, each);
}

static void read_results(const cJSON *json, struct tb_report *into)
{
	const cJSON *first = first_test(json);
	struct tb_strings settings = varied_settings(first);
	struct tb_index ids = { 0 };
	size_t parts = parts_needed(first);
	read_machine(first, into);
	add_common_settings(first, &settings, &into->tool_settings);
	tb_import_date(into, tb_json_text(first, "test_time"));
	for (const cJSON *test = first; test; test = test->next)
		if (is_test(test))
			add_test(into, &ids, test, axes_of(test, &settings, parts));
	tb_index_free(&ids);
	tb_strings_free(&settings);
}

const struct tb_importer tb_importer_llama_bench = { NAME,
						     NAME,
						     recognises,
						     read_results,
						     .table_mark = " t/s |",
						     .table_fix = "run llama-bench with -o json" };
