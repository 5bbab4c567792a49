/* The shells' completion scripts ask here, so they cannot fall behind the option table. */
#include "cli/options.h"

/* Adds nothing where a file's name or free text is due. */
static void add_words(const struct tb_command *command, const char *previous, const char *current,
		      struct tb_strings *words)
{
	const struct tb_option *pending = tb_option_named(command, previous);
	if (pending && pending->metavar) {
		tb_option_choices(pending, words);
		return;
	}
	for (const struct tb_option *option = tb_options; *current == '-' && option->name; option++)
		if (option->commands & command->bit)
			tb_strings_add(words, option->name);
	if (command->bit == TB_RUN)
		tb_suite_names(words);
}

char *tb_complete(char **typed)
{
	struct tb_strings words = { 0 };
	struct tb_text lines = { 0 };
	size_t count = 0;
	bool in_program = false;
	for (; typed[count]; count++)
		if (typed[count + 1] && tb_equal(typed[count], "--"))
			in_program = true;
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
