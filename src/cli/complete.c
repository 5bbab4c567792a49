/* The shells' completion scripts ask here, so they cannot fall behind the option table. */
#include "cli/options.h"
#include "util/list.h"

static void add_choices(const struct tb_option *option, struct tb_strings *words)
{
	if (option->choices)
		tb_list_split(option->choices, words, &(struct tb_error){ 0 });
	else if (tb_equal(option->metavar, "FORMAT"))
		tb_format_names(words);
}

/* Adds nothing where a file's name or free text is due. */
static void add_words(const struct tb_command *command, const char *previous, const char *current,
		      struct tb_strings *words)
{
	const struct tb_option *pending = tb_option_named(command, previous);
	if (pending && pending->metavar) {
		add_choices(pending, words);
		return;
	}
	for (const struct tb_option *option = tb_options; *current == '-' && option->name; option++)
		if (option->commands & command->bit)
			tb_strings_add(words, option->name);
	for (const struct tb_bench *const *bench = tb_benches; command->bit == TB_RUN && *bench;
	     bench++)
		tb_strings_add(words, (*bench)->name);
}

char *tb_complete(char **typed)
{
	struct tb_strings words = { 0 };
	struct tb_text lines = { 0 };
	size_t count = 0;
	bool in_program = false;
	for (; typed[count]; count++)
		in_program |= typed[count + 1] && tb_equal(typed[count], "--");
	const char *current = count ? typed[count - 1] : "";
	for (const struct tb_command *command = tb_commands; command->name && !in_program;
	     command++) {
		if (count <= 1)
			tb_strings_add(&words, command->name);
		else if (tb_equal(command->name, typed[0]))
			add_words(command, typed[count - 2], current, &words);
	}
	TB_EACH(word, &words)
		if (tb_after(*word, current))
			tb_text_add(&lines, "%s\n", *word);
	tb_strings_free(&words);
	return tb_text_take(&lines);
}
