#include "cli/options.h"

static void add_commands(struct tb_text *help)
{
	tb_text_add(help, "tbench benchmarks and diagnoses threads and streams.\n\nUsage: tbench "
			  "COMMAND [OPTION...]\n\n");
	for (const struct tb_command *command = tb_commands; command->name; command++)
		tb_text_add(help, "  %-9s %s\n", command->name, command->summary);
	tb_text_add(help, "\nSee tbench COMMAND --help, or man tbench.\n");
}

static void add_default(struct tb_text *help, const struct tb_option *option)
{
	const char *unit = tb_text_or(option->unit, "");
	if (!option->fallback)
		return;
	tb_text_add(help, " (default: %s%s", option->fallback, unit);
	if (option->command_fallback)
		tb_text_add(help, "; for a command, %s%s", option->command_fallback, unit);
	tb_text_add(help, ")");
}

static void add_option(struct tb_text *help, const struct tb_option *option)
{
	struct tb_strings choices = { 0 };
	tb_option_choices(option, &choices);
	tb_text_add(help, "  ");
	if (option->alias)
		tb_text_add(help, "%s, ", option->alias);
	tb_text_add(help, "%s", option->name);
	if (option->metavar)
		tb_text_add(help, " %s%s", option->metavar, option->repeats ? "..." : "");
	tb_text_add(help, "\n      %s", option->help);
	add_default(help, option);
	if (choices.count) {
		char *list = tb_strings_join(&choices, ", ");
		tb_text_add(help, "\n      choose from: %s", list);
		free(list);
	}
	tb_text_add(help, "\n");
	tb_strings_free(&choices);
}

static void add_axis(struct tb_text *help, const struct tb_axis *axis)
{
	struct tb_strings words = { 0 };
	if (axis->list_words)
		axis->list_words(&words, false);
	else if (axis->words)
		tb_strings_add(&words, axis->words);
	char *choices = tb_strings_join(&words, ",");
	const char *defaults = axis->defaults ? axis->defaults : axis->neutral;
	tb_text_add(help, "    %-15s %s%s%s", axis->name, axis->help, *choices ? ": " : "",
		    choices);
	if (defaults && !tb_equal(defaults, choices))
		tb_text_add(help, " (%s)", defaults);
	if (axis->only_when)
		tb_text_add(help, " [%s]", axis->only_when);
	tb_text_add(help, "\n");
	free(choices);
	tb_strings_free(&words);
}

static void add_benchmarks(struct tb_text *help)
{
	tb_text_add(help,
		    "\nA LIST is like 1,2,4 or 1-8 or 1-64:x2 or 64Ki.\n\nThe benchmarks and their "
		    "axes. Defaults are in ( ), and [ ] says in which cases an axis exists.\n");
	for (const struct tb_bench *const *bench = tb_benches; *bench; bench++) {
		if ((*bench)->role != TB_IN_SUITE)
			continue;
		tb_text_add(help, "  %s: %s, in %s\n", (*bench)->name, (*bench)->metric,
			    (*bench)->unit);
		for (const struct tb_axis *axis = (*bench)->axes; axis->name; axis++)
			add_axis(help, axis);
	}
}

char *tb_help(const struct tb_command *command)
{
	struct tb_text help = { 0 };
	if (!command) {
		add_commands(&help);
		return tb_text_take(&help);
	}
	tb_text_add(&help, "tbench %s: %s\n\nUsage: tbench %s [OPTION...]%s%s\n\n", command->name,
		    command->summary, command->name, command->operands ? " " : "",
		    command->operands ? command->operands : "");
	for (const struct tb_option *option = tb_options; option->name; option++)
		if (option->commands & command->bit)
			add_option(&help, option);
	if (command->bit == TB_RUN)
		add_benchmarks(&help);
	return tb_text_take(&help);
}
