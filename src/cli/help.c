#include "cli/options.h"

static void add_commands(struct tb_text *help)
{
	tb_text_add(help, "tbench benchmarks and diagnoses threads and streams.\n\nUsage: tbench "
			  "COMMAND [OPTION...]\n\n");
	for (const struct tb_command *command = tb_commands; command->name; command++)
		tb_text_add(help, "  %-9s %s\n", command->name, command->summary);
	tb_text_add(help, "\nSee tbench COMMAND --help, or man tbench.\n");
}

static void add_option(struct tb_text *help, const struct tb_option *option)
{
	char *usage =
		tb_format("%s%s%s%s%s%s", option->alias ? option->alias : "",
			  option->alias ? ", " : "", option->name, option->metavar ? " " : "",
			  option->metavar ? option->metavar : "", option->repeats ? "..." : "");
	tb_text_add(help, "  %s\n      %s", usage, option->help);
	if (option->choices)
		tb_text_add(help, ": %s", option->choices);
	tb_text_add(help, "\n");
	free(usage);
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
	tb_text_add(help, "\nA LIST is like 1,2,4 or 1-8 or 1-64:x2 or 64Ki.\nBenchmarks and their "
			  "axes (defaults) [only where]:\n");
	for (const struct tb_bench *const *bench = tb_benches; *bench; bench++) {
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
