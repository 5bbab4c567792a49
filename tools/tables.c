/* Prints tbench's own tables as JSON, for generate.py and for the tests. */
#include <stdio.h>

#include "backend/pool/pools.h"
#include "bench/support/bench.h"
#include "cli/options.h"
#include "util/fields.h"

static cJSON *array_of(const char *const *words)
{
	cJSON *array = cJSON_CreateArray();
	for (; words && *words; words++)
		cJSON_AddItemToArray(array, cJSON_CreateString(*words));
	return array;
}

static cJSON *array_and_free(struct tb_strings *words)
{
	cJSON *array = array_of((const char *const *)words->items);
	tb_strings_free(words);
	return array;
}

static cJSON *describe_type(const struct tb_type *type);

static void describe_field(cJSON *json, const struct tb_field *field)
{
	tb_json_set_text(json, "description", field->description);
	tb_json_set(json, "type", describe_type(field->type));
	cJSON_AddBoolToObject(json, "is_required", field->is_required);
	cJSON_AddBoolToObject(json, "is_nullable", field->is_nullable);
	cJSON_AddBoolToObject(json, "is_integer", field->is_integer);
	tb_json_set_text(json, "items", field->items);
	tb_json_set(json, "words", array_of(field->words ? field->words : field->type->words));
}

static cJSON *describe_type(const struct tb_type *type)
{
	cJSON *json = cJSON_CreateObject();
	tb_json_set_text(json, "json_type", type->ops->json_type);
	cJSON_AddBoolToObject(json, "is_interval", type == &tb_interval_type);
	if (type->item)
		tb_json_set(json, "item", describe_type(type->item));
	if (type->ops == &tb_record_ops) {
		cJSON *fields = cJSON_AddObjectToObject(json, "fields");
		for (const struct tb_field *field = type->fields(); field->key; field++)
			describe_field(cJSON_AddObjectToObject(fields, field->key), field);
	}
	return json;
}

static void add_counters(cJSON *counters)
{
	for (size_t i = 0; i < TB_COUNTERS; i++) {
		const struct tb_counter_info *info = &tb_counter_table[i];
		cJSON *json = cJSON_AddObjectToObject(counters, info->key);
		tb_json_set_text(json, "description", info->description);
		tb_json_set_text(json, "heading", info->heading);
		cJSON_AddBoolToObject(json, "is_maximum", info->aggregate == TB_MAXIMUM);
		cJSON_AddBoolToObject(json, "is_sum", info->aggregate == TB_SUM);
	}
}

static void add_details(cJSON *details)
{
	for (size_t i = 0; i < TB_DETAILS; i++)
		tb_json_set_text(details, tb_detail_table[i].key, tb_detail_table[i].description);
}

#define FIRST(first, ...) first
static const struct {
	const char *id, *occasions, *rule, *description;
} finding_table[] = {
#define FINDING(id, occasions, rule, ...) { id, #occasions, #rule, FIRST(__VA_ARGS__, ) },
#include "advice/findings.def"
};

static void add_findings(cJSON *findings)
{
	for (size_t i = 0; i < TB_COUNT(finding_table); i++) {
		cJSON *json = tb_json_push_object(findings);
		tb_json_set_text(json, "id", finding_table[i].id);
		tb_json_set_text(json, "occasions", finding_table[i].occasions);
		tb_json_set_text(json, "rule", finding_table[i].rule);
		tb_json_set_text(json, "description", finding_table[i].description);
	}
}

/* tb_commands is in main.c, which no other program can link. */
static const struct tb_command commands[] = {
	{ "probe", TB_PROBE }, { "exec", TB_EXEC },	  { "run", TB_RUN },   { "tune", TB_TUNE },
	{ "watch", TB_WATCH }, { "compare", TB_COMPARE }, { "show", TB_SHOW },
};

static cJSON *commands_of(const struct tb_option *option)
{
	struct tb_strings names = { 0 };
	for (size_t i = 0; i < TB_COUNT(commands); i++)
		if (option->commands & commands[i].bit)
			tb_strings_add(&names, commands[i].name);
	return array_and_free(&names);
}

static void add_options(cJSON *options)
{
	for (const struct tb_option *option = tb_options; option->name; option++) {
		cJSON *json = tb_json_push_object(options);
		struct tb_strings choices = { 0 };
		tb_option_choices(option, &choices);
		tb_json_set_text(json, "name", option->name);
		tb_json_set_text(json, "alias", option->alias);
		tb_json_set_text(json, "metavar", option->metavar);
		cJSON_AddBoolToObject(json, "repeats", option->repeats);
		tb_json_set(json, "commands", commands_of(option));
		tb_json_take_text(json, "help", tb_option_help(option));
		tb_json_set(json, "choices", array_and_free(&choices));
		tb_json_set_text(json, "more", option->more);
	}
}

static void add_benchmarks(cJSON *benchmarks)
{
	for (const struct tb_bench *const *bench = tb_benches; *bench; bench++) {
		cJSON *axes = cJSON_AddArrayToObject(benchmarks, (*bench)->name);
		for (const struct tb_axis *axis = (*bench)->axes; axis->name; axis++)
			cJSON_AddItemToArray(axes, cJSON_CreateString(axis->name));
	}
}

int main(void)
{
	cJSON *json = cJSON_CreateObject();
	struct tb_strings pools = { 0 };
	tb_pool_names(&pools, false);
	tb_json_set_text(json, "format", TB_FORMAT_NAME);
	tb_json_set_number(json, "format_version", TB_FORMAT_VERSION);
	tb_json_set(json, "report", describe_type(&tb_report_type));
	add_counters(cJSON_AddObjectToObject(json, "counters"));
	add_details(cJSON_AddObjectToObject(json, "details"));
	add_findings(cJSON_AddArrayToObject(json, "findings"));
	add_options(cJSON_AddArrayToObject(json, "options"));
	add_benchmarks(cJSON_AddObjectToObject(json, "benchmarks"));
	tb_json_set(json, "pools", array_and_free(&pools));
	char *text = tb_json_print_and_free(json);
	fputs(text, stdout);
	free(text);
	return 0;
}
