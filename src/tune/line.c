#include "tune/line.h"

#include "probe/runtimes/settings.h"
#include "run/case_cpus.h"
#include "run/protocol.h"
#include "run/request.h"
#include "tune/readers.h"
#include "util/shell.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With these, a prefix would reach only the first part of a line, or come too late for it. */
static const char SHELL_OPERATORS[] = ";&|()`$\n";

static bool is_shell_name(const char *name)
{
	for (const char *at = name; *at; at++)
		if (*at != '_' && !isalnum((unsigned char)*at))
			return false;
	return !isdigit((unsigned char)*name);
}

static void add_word(struct tb_text *line, const char *before, const char *word)
{
	char *quoted = tb_shell_quote(word);
	tb_text_add(line, "%s%s", before, quoted);
	free(quoted);
}

static void add_settings(struct tb_text *line, const struct tb_dict *settings)
{
	bool needs_env = false;
	TB_EACH(setting, settings)
		needs_env |= setting->kind == TB_NULL_ENTRY || !is_shell_name(setting->name);
	if (needs_env)
		tb_text_add(line, "env ");
	TB_EACH(setting, settings) {
		if (setting->kind == TB_NULL_ENTRY) {
			add_word(line, "-u ", setting->name);
			tb_text_add(line, " ");
		}
	}
	TB_EACH(setting, settings) {
		char *value = tb_entry_show(setting);
		if (value) {
			tb_replace(&value, tb_setting_for_shell(setting->name, value));
			tb_text_add(line, "%s ", value);
		}
		free(value);
	}
}

/* `cpus` may be NULL. */
static char *prefix_of(const struct tb_dict *settings, const char *cpus)
{
	struct tb_text prefix = { 0 };
	add_settings(&prefix, settings);
	if (cpus)
		tb_text_add(&prefix, "taskset -c %s ", cpus);
	return tb_text_take(&prefix);
}

static void add_command(struct tb_text *line, const struct tb_strings *argv,
			const struct tb_dict *values)
{
	for (size_t i = 0; i < argv->count; i++) {
		char *word = tb_dict_substitute(values, argv->items[i]);
		add_word(line, i ? " " : "", word);
		free(word);
	}
}

static void add_server(struct tb_text *line, const char *server, const struct tb_dict *values,
		       bool must_be_one_command)
{
	char *filled = tb_shell_substitute(values, server);
	bool sets_variable = memchr(filled, '=', strcspn(filled, " \t")) != NULL;
	if (must_be_one_command && (sets_variable || strpbrk(filled, SHELL_OPERATORS)))
		add_word(line, "sh -c ", filled);
	else
		tb_text_add(line, "%s", filled);
	free(filled);
}

/* Copies get their variables once, from a shell around them all. */
static char *all_copies(const struct tb_case *of, const char *prefix, const char *server)
{
	unsigned copies = (unsigned)of->traits.copies;
	struct tb_dict values = tb_dict_copy(&of->values);
	struct tb_text line = { 0 };
	for (unsigned copy = 0; copy < copies; copy++) {
		tb_dict_set_number(&values, TB_WORKER, copy);
		if (server)
			add_server(&line, server, &values, *prefix || copies > 1);
		else
			add_command(&line, &of->program->argv, &values);
		if (copies > 1)
			tb_text_add(&line, " & %s", copy + 1 == copies ? "wait" : "");
	}
	tb_dict_free(&values);
	char *commands = tb_text_take(&line);
	bool needs_shell = copies > 1 && *prefix;
	if (needs_shell)
		tb_replace(&commands, tb_shell_quote(commands));
	tb_replace(&commands, tb_format("%s%s%s", prefix, needs_shell ? "sh -c " : "", commands));
	return commands;
}

static char *line_of(const struct tb_case *of, const struct tb_dict *settings, const char *cpus,
		     const char *server)
{
	char *prefix = prefix_of(settings, cpus);
	char *line = all_copies(of, prefix, server);
	free(prefix);
	return line;
}

void tb_add_start(struct tb_tuning *tuning, const struct tb_machine *machine,
		  const struct tb_case *of, const struct tb_strings *code_files)
{
	struct tb_request request = tb_request_for(machine, of, INFINITY);
	const char *absent;
	(void)tb_place_case(machine, of, &request, &absent, &(struct tb_error){ 0 });
	tuning->env = tb_settings_that_are_read(machine, of, code_files);
	TB_EACH(value, &of->values)
		if (!tb_strings_has(&of->neutral_axes, value->name))
			tb_dict_set(&tuning->axes, value);
	tuning->workers = fmax(1, tb_dict_number(&of->values, TB_WORKERS));
	tuning->cpus = tb_strdup(request.bound_cpus);
	tuning->command_line = line_of(of, &tuning->env, tuning->cpus, of->program->server);
	if (of->program->server)
		tuning->load_line =
			line_of(of, &(struct tb_dict){ 0 }, request.program.server.load_cpus, NULL);
	tb_record_free(&tb_request_type, &request);
}
