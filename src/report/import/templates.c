#include "report/import/templates.h"

#include <ctype.h>

#include "report/id.h"
#include "util/index.h"

/* Far beyond any real command. They bound the time and the depth of the search. */
enum { MOST_PARAMETERS = 64, MOST_TRIES = 256 };

/* One row's command, and how much of it the template explains so far. */
struct instance {
	struct tb_row *row;
	const char *command;
	size_t at;
	struct tb_strings values; /* in the order of the scan's names */
};

/* The rows that one typed command gave. */
struct scan {
	struct instance *items;
	size_t count;
	const struct tb_dict *names; /* the axes of its first row */
	size_t number;		     /* which of the typed commands it is, from 1 */
};

TB_NAMED_VECTOR(scans, struct scan);

static bool are_one_word(char a, char b)
{
	if (isdigit((unsigned char)a))
		return isdigit((unsigned char)b);
	return isalpha((unsigned char)a) && isalpha((unsigned char)b);
}

static bool is_whole_word(const struct instance *instance, const char *value)
{
	const char *start = instance->command + instance->at;
	size_t length = strlen(value);
	if (length == 0 || (instance->at > 0 && are_one_word(start[-1], start[0])))
		return false;
	return !are_one_word(start[length - 1], start[length]);
}

/* Whether each command goes on with its own value of that parameter. */
static bool values_follow(const struct scan *scan, size_t parameter)
{
	const char *first = scan->items[0].values.items[parameter];
	bool varies = false;
	TB_EACH(instance, scan) {
		const char *value = instance->values.items[parameter];
		if (!tb_after(instance->command + instance->at, value))
			return false;
		if (!tb_equal(value, first))
			varies = true;
	}
	/* Nothing confirms the place of a constant value, so "1" must not match in "100". */
	return varies || is_whole_word(&scan->items[0], first);
}

/* Whether all commands go on with the same character, or all end here. */
static bool commands_agree(const struct scan *scan)
{
	char next = scan->items[0].command[scan->items[0].at];
	TB_EACH(instance, scan)
		if (instance->command[instance->at] != next)
			return false;
	return true;
}

static bool explain_rest(struct scan *scan, struct tb_text *template, int *tries);

/* Explains the rest as that parameter and what follows it. On failure, it changes nothing. */
static bool try_parameter(struct scan *scan, size_t parameter, struct tb_text *template, int *tries)
{
	if (*tries >= MOST_TRIES || !values_follow(scan, parameter))
		return false;
	++*tries;
	size_t *before = tb_alloc(scan->count, sizeof(*before));
	for (size_t i = 0; i < scan->count; i++) {
		before[i] = scan->items[i].at;
		scan->items[i].at += strlen(scan->items[i].values.items[parameter]);
	}
	struct tb_text rest = { 0 };
	bool explained = explain_rest(scan, &rest, tries);
	if (explained)
		tb_text_add(template, "{%s}%s", scan->names->items[parameter].name,
			    tb_text_or(rest.data, ""));
	for (size_t i = 0; i < scan->count; i++)
		scan->items[i].at = before[i];
	free(rest.data);
	free(before);
	return explained;
}

/* Adds to `template` what turns into the rest of every command. False if nothing does. */
static bool explain_rest(struct scan *scan, struct tb_text *template, int *tries)
{
	while (true) {
		for (size_t parameter = 0; parameter < scan->items[0].values.count; parameter++)
			if (try_parameter(scan, parameter, template, tries))
				return true;
		if (!commands_agree(scan))
			return false;
		const char *next = scan->items[0].command + scan->items[0].at;
		if (*next == '\0')
			return true;
		tb_text_bytes(template, next, 1);
		TB_EACH(instance, scan)
			instance->at++;
	}
}

/* A new string, or NULL if the commands have no template in common. */
static char *common_template(struct scan *scan)
{
	struct tb_text template = { 0 };
	int tries = 0;
	TB_EACH(instance, scan)
		instance->at = 0;
	if (explain_rest(scan, &template, &tries))
		return tb_text_take(&template);
	free(template.data);
	return NULL;
}

static void set_template(const struct instance *instance, const char *template)
{
	tb_set_detail(&instance->row->details, TB_COMMAND_TEMPLATE, template);
}

/*
 * The commands have nothing in common if the user joined several files, or gave each row a
 * --command-name of its own. Such names all differ, and the first then stands for the command.
 */
static void set_separate_templates(const struct scan *scan)
{
	struct tb_index templates = { 0 };
	TB_EACH(instance, scan) {
		struct scan alone = { instance, 1, scan->names };
		char *template = common_template(&alone);
		const char *found = tb_text_or(template, instance->command);
		set_template(instance, found);
		tb_index_add(&templates, found);
		free(template);
	}
	const char *first = templates.keys.items ? templates.keys.items[0] : NULL;
	if (templates.keys.count == scan->count)
		TB_EACH(instance, scan)
			set_template(instance, first);
	tb_index_free(&templates);
}

static void set_templates(struct scan *scan)
{
	char *template = common_template(scan);
	if (!template) {
		set_separate_templates(scan);
		return;
	}
	TB_EACH(instance, scan)
		set_template(instance, template);
	free(template);
}

/* Two typed commands can be equal, or share a name. The later gets its number, to stay apart. */
static void number_repeats(const struct scan *scan, struct tb_index *seen)
{
	TB_EACH(instance, scan) {
		const char *template = tb_row_detail(instance->row, TB_COMMAND_TEMPLATE);
		size_t known = seen->keys.count;
		if (tb_index_take(seen, tb_id_make(template, &instance->row->axes)) < known) {
			char *numbered = tb_format("%s #%zu", template, scan->number);
			set_template(instance, numbered);
			free(numbered);
		}
	}
}

static void add_instance(struct scan *scan, struct tb_row *row, const char *command)
{
	struct instance *instance = TB_PUSH(scan);
	*instance = (struct instance){ .row = row, .command = command };
	for (size_t i = 0; i < TB_MIN(scan->names->count, MOST_PARAMETERS); i++) {
		char *value = tb_entry_show(tb_dict_find(&row->axes, scan->names->items[i].name));
		tb_strings_add(&instance->values, tb_text_or(value, ""));
		free(value);
	}
}

/* hyperfine runs every command for each set of values, so the Nth row with a set is command N. */
static struct scans scans_of(struct tb_rows *rows, const struct tb_strings *commands)
{
	struct scans scans = { 0 };
	struct tb_index value_sets = { 0 };
	struct tb_index keys = { 0 };
	size_t *rows_with_set = tb_alloc(rows->count, sizeof(*rows_with_set));
	for (size_t i = 0; i < rows->count; i++) {
		struct tb_row *row = &rows->items[i];
		size_t set = tb_index_take(&value_sets, tb_id_make("", &row->axes));
		rows_with_set[set]++;
		/* The row of --reference has no parameters, and is in no scan of the others. */
		size_t position = tb_index_take(
			&keys, tb_format("%zu %zu", rows_with_set[set], row->axes.count));
		if (position >= scans.count)
			*TB_PUSH(&scans) =
				(struct scan){ .names = &row->axes, .number = rows_with_set[set] };
		add_instance(&scans.items[position], row, commands->items[i]);
	}
	free(rows_with_set);
	tb_index_free(&keys);
	tb_index_free(&value_sets);
	return scans;
}

void tb_recover_templates(struct tb_rows *rows, const struct tb_strings *commands)
{
	struct scans scans = scans_of(rows, commands);
	struct tb_index seen = { 0 };
	TB_EACH(scan, &scans) {
		set_templates(scan);
		number_repeats(scan, &seen);
		TB_EACH(instance, scan)
			tb_strings_free(&instance->values);
		free(scan->items);
	}
	tb_index_free(&seen);
	free(scans.items);
}
