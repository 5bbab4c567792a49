#include "run/axis.h"

#include <inttypes.h>
#include <unistd.h>

#include "util/list.h"
#include "util/number.h"

const struct tb_axis tb_threads_axis = { .name = "threads",
					 .help = "a count, auto or max",
					 .min = 1,
					 .max = TB_MAX_THREADS,
					 .words = "auto,max" };

const struct tb_axis tb_placement_axis = { .name = "placement",
					   .help = "which CPUs",
					   .neutral = "os",
					   .words = "os,performance,efficiency,compact,spread" };

const struct tb_axis tb_workers_axis = { .name = "workers", .min = 1, .max = 256 };

struct tb_axis tb_program_threads_axis(bool as_argument, bool with_workers)
{
	struct tb_axis axis = tb_threads_axis;
	axis.words = as_argument ? "auto,max" : "auto,max,inherit";
	axis.defaults = !with_workers ? NULL : as_argument ? "1,auto" : "1,auto,inherit";
	axis.keeps_words = with_workers;
	return axis;
}

static bool is_threads(const struct tb_axis *axis)
{
	return tb_equal(axis->name, "threads");
}

static bool add(struct tb_values *values, const char *text, const char *label, struct tb_error *err)
{
	TB_EACH(value, values) {
		if (!tb_equal(value->label, label))
			continue;
		if (tb_equal(value->text, text))
			return true;
		tb_error_cause(err, "two paths have the label %s", label);
		return tb_fail_fix(err, "give each a label of its own");
	}
	*TB_PUSH(values) = (struct tb_value){ tb_strdup(text), tb_strdup(label) };
	return true;
}

static bool add_count(struct tb_values *values, unsigned count, struct tb_error *err)
{
	struct tb_shown shown = tb_show_exact(TB_MIN(count, TB_MAX_THREADS));
	return add(values, shown.text, shown.text, err);
}

static bool add_numbers(const struct tb_axis *axis, const char *item, struct tb_values *values,
			struct tb_error *err)
{
	struct tb_strings numbers = { 0 };
	bool valid = tb_list_expand(item, &numbers, err);
	for (size_t i = 0; valid && i < numbers.count; i++) {
		uint64_t number = 0;
		tb_parse_whole(numbers.items[i], &number);
		valid = number >= axis->min && number <= axis->max;
		if (!valid) {
			tb_error_cause(err, "%s is out of range", numbers.items[i]);
			tb_error_fix(err, "choose %s from %" PRIu64 " to %" PRIu64, axis->name,
				     axis->min, axis->max);
		}
		valid = valid && add(values, numbers.items[i], numbers.items[i], err);
	}
	tb_strings_free(&numbers);
	return valid;
}

static bool add_path(const char *item, struct tb_values *values, struct tb_error *err)
{
	size_t label_length = strcspn(item, "=/");
	bool labelled = item[label_length] == '=';
	const char *path = labelled ? item + label_length + 1 : item;
	/* A bare name is the loader's to find. */
	if (!*path || (labelled && label_length == 0) ||
	    (strchr(path, '/') && access(path, R_OK) != 0)) {
		tb_error_cause(err, "\"%.300s\" names no file that can be read", item);
		return tb_fail_fix(
			err, "write it as PATH or LABEL=PATH, with the path of a shared library");
	}
	char *label = labelled ? tb_strndup(item, label_length) : tb_strdup(path);
	char *located = !strchr(path, '/') && strchr(path, '.') && access(path, R_OK) == 0
				? tb_format("./%s", path)
				: tb_strdup(path);
	bool added = add(values, located, label, err);
	free(located);
	free(label);
	return added;
}

/* With no GPU, device 0 stays in the plan to be skipped with the reason. */
static bool add_all_gpus(const struct tb_machine *machine, struct tb_values *values,
			 struct tb_error *err)
{
	int count = cJSON_GetArraySize(tb_json_at(machine->cuda, "devices"));
	for (int gpu = 0; gpu < TB_MAX(count, 1); gpu++)
		add_count(values, (unsigned)gpu, err);
	return true;
}

static bool add_allowed_nodes(const struct tb_machine *machine, struct tb_values *values,
			      struct tb_error *err)
{
	TB_EACH(cpu, &machine->topology.cpus)
		if (hwloc_bitmap_isset(machine->budget.allowed, (unsigned)cpu->id))
			add_count(values, (unsigned)cpu->node, err);
	return true;
}

static bool add_item(const struct tb_axis *axis, const char *item, const struct tb_strings *words,
		     const struct tb_machine *machine, struct tb_values *values,
		     struct tb_error *err)
{
	if (is_threads(axis) && !axis->keeps_words &&
	    (tb_equal(item, "auto") || tb_equal(item, "max")))
		return add_count(values,
				 tb_equal(item, "auto") ? machine->budget.threads
							: machine->budget.max_threads,
				 err);
	if (tb_equal(axis->name, "device") && axis->max && tb_equal(item, "all"))
		return add_all_gpus(machine, values, err);
	if (tb_equal(axis->name, "numa") && axis->max && tb_equal(item, "each"))
		return add_allowed_nodes(machine, values, err);
	if (axis->is_path)
		return add_path(item, values, err);
	if (tb_strings_has(words, item) || (!words->count && !axis->max))
		return add(values, item, item, err);
	if (axis->max && (!words->count || strchr("0123456789-+.", item[0])))
		return add_numbers(axis, item, values, err);
	tb_error_cause(err, "%s cannot be \"%.200s\"", axis->name, item);
	tb_error_suggest(err, item, (const char *const *)words->items);
	if (axis->max && tb_after(err->fix, "choose"))
		tb_error_fix(err, "give a whole number, a range such as 1-8, or one of %s",
			     axis->words);
	return false;
}

static int by_number(const void *a, const void *b)
{
	return tb_compare_naturally(((const struct tb_value *)a)->text,
				    ((const struct tb_value *)b)->text);
}

/* It includes each count at which a machine changes character, since scaling can dip and recover.
 */
static void add_thread_ladder(const struct tb_budget *budget, struct tb_values *values,
			      struct tb_error *err)
{
	for (unsigned count = 1; count <= budget->max_threads; count *= 2)
		add_count(values, count, err);
	add_count(values, budget->threads, err);
	add_count(values, budget->max_threads, err);
	add_count(values, budget->allowed_cores, err);
	if (values->items)
		qsort(values->items, values->count, sizeof(*values->items), by_number);
}

bool tb_axis_values(const struct tb_axis *axis, const char *list, const struct tb_machine *machine,
		    struct tb_values *values, struct tb_error *err)
{
	struct tb_strings items = { 0 }, words = { 0 };
	bool valid = !axis->words || tb_list_split(axis->words, &words, err);
	if (axis->list_words)
		axis->list_words(&words, false);
	if (list || axis->defaults)
		valid = valid && tb_list_split(list ? list : axis->defaults, &items, err);
	else if (axis->list_words)
		axis->list_words(&items, true);
	else if (axis->neutral)
		tb_strings_add(&items, axis->neutral);
	if (!list && is_threads(axis) && !axis->defaults) {
		add_thread_ladder(&machine->budget, values, err);
		if (tb_strings_has(&words, "inherit"))
			tb_strings_add(&items, "inherit");
	}
	for (size_t i = 0; valid && i < items.count; i++) {
		valid = add_item(axis, items.items[i], &words, machine, values, err);
		if (valid && values->count > TB_MAX_LIST_VALUES) {
			tb_error_cause(err, "the list has more than %d values", TB_MAX_LIST_VALUES);
			valid = tb_fail_fix(err, "name fewer");
		}
	}
	tb_strings_free(&items);
	tb_strings_free(&words);
	return valid;
}

void tb_values_free(struct tb_values *values)
{
	TB_EACH(value, values) {
		free(value->text);
		free(value->label);
	}
	free(values->items);
}

cJSON *tb_value_json(const char *text)
{
	double number;
	bool plain = tb_parse_real(text, &number) && tb_equal(tb_show_exact(number).text, text);
	return plain ? cJSON_CreateNumber(number) : cJSON_CreateString(text);
}
