/* Not getopt_long(): the abbreviations that it accepts would break when an option is added. */
#include "cli/options.h"
#include "report/gain.h"

static bool is_called(const struct tb_option *option, const char *name)
{
	return tb_equal(option->name, name) || tb_equal(option->alias, name);
}

const struct tb_option *tb_option_named(const struct tb_command *command, const char *name)
{
	for (const struct tb_option *option = tb_options; option->name; option++)
		if ((option->commands & command->bit) && is_called(option, name))
			return option;
	return NULL;
}

static void explain_unknown(const struct tb_command *command, const char *name,
			    struct tb_error *err)
{
	struct tb_strings known = { 0 };
	for (const struct tb_option *option = tb_options; option->name; option++)
		if (option->commands & command->bit)
			tb_strings_add(&known, option->name);
	const char *meant = tb_near_miss(name, (const char *const *)known.items);
	const struct tb_command *owner = NULL;
	for (const struct tb_command *other = tb_commands; other->name; other++)
		if (!owner && tb_option_named(other, name))
			owner = other;

	tb_error_cause(err, "tbench %s has no option %.200s", command->name, name);
	if (owner)
		tb_error_fix(err, "it belongs to tbench %s", owner->name);
	else if (meant)
		tb_error_fix(err, "did you mean %s?", meant);
	else
		tb_error_fix(err, "see tbench %s --help", command->name);
	tb_strings_free(&known);
}

/* Steps *argv to the last word that the option takes. */
static bool parse_option(const struct tb_command *command, char ***argv, struct tb_args *args,
			 struct tb_error *err)
{
	const char *word = **argv;
	const char *next = (*argv)[1];
	size_t length = strcspn(word, "=");
	const char *value = word[length] ? word + length + 1 : NULL;
	char *name = tb_strndup(word, length);
	const struct tb_option *option = tb_option_named(command, name);
	if (!option)
		explain_unknown(command, name, err);
	free(name);
	if (!option)
		return false;

	if (!option->metavar && value) {
		tb_error_cause(err, "%s takes no value", option->name);
		return tb_fail_fix(err, "write just %s", option->name);
	}
	if (option->metavar && !value) {
		/* In "-o --json" the value was forgotten; "-o=--json" still names such a file. */
		if (!next || tb_after(next, "--")) {
			tb_error_cause(err, "%s needs a value", option->name);
			return tb_fail_fix(err, "write %s %s", option->name, option->metavar);
		}
		value = next;
		(*argv)++;
	}
	*TB_PUSH(&args->given) = option->offset;
	if (!option->parse(option, value, args, err))
		return tb_fail_in(err, "%.*s", (int)length, word);
	return true;
}

bool tb_was_given(const struct tb_args *args, const void *field)
{
	TB_EACH(offset, &args->given)
		if ((const char *)args + *offset == field)
			return true;
	return false;
}

/* Those of every command's options, since one command may use a setting of another. */
static bool apply_defaults(struct tb_args *args, struct tb_error *err)
{
	for (const struct tb_option *option = tb_options; option->name; option++) {
		const char *fallback = option->fallback;
		if (args->program.argv.count && option->command_fallback)
			fallback = option->command_fallback;
		if (!fallback || tb_was_given(args, (char *)args + option->offset))
			continue;
		if (!option->parse(option, fallback, args, err))
			return tb_fail_in(err, "the default of %s", option->name);
	}
	return true;
}

static void add_words(struct tb_strings *list, char **words)
{
	for (; *words; words++)
		tb_strings_add(list, *words);
}

/* `argv` is what follows the options: "--" and the words after it, a program, or nothing. */
static bool take_rest(const struct tb_command *command, char **argv, struct tb_args *args,
		      struct tb_error *err)
{
	bool has_dashes = tb_equal(*argv, "--");
	if (command->bit == TB_RUN && has_dashes && !argv[1]) {
		tb_error_cause(err, "no command follows --");
		return tb_fail_fix(err, "write tbench run --threads 1-4 -- python infer.py");
	}
	bool takes_program = command->bit & (TB_EXEC | TB_WATCH | TB_TUNE | TB_RUN);
	add_words(takes_program ? &args->program.argv : &args->operands,
		  has_dashes ? argv + 1 : argv);
	if (command->operands || args->operands.count == 0)
		return true;
	tb_error_cause(err, "tbench %s does not take the argument \"%.200s\"", command->name,
		       args->operands.items[0]);
	return tb_fail_fix(err, "see tbench %s --help", command->name);
}

/* What follows from several options together. */
static bool complete_program(struct tb_args *args, struct tb_error *err)
{
	enum { READY_SECONDS = 60, STOP_SECONDS = 30 }; /* the second is what Kubernetes gives */
	struct tb_program *program = &args->program;
	bool has_timeout = tb_was_given(args, &args->timeout);
	program->ready_seconds = has_timeout ? args->timeout : READY_SECONDS;
	if (program->server)
		program->stop_seconds = has_timeout ? args->timeout : STOP_SECONDS;
	return args->help || tb_bounds_check(&program->bounds, &program->metrics, err);
}

bool tb_parse_arguments(const struct tb_command *command, char **argv, struct tb_args *args,
			struct tb_error *err)
{
	/* With these, the first word that is no option starts the program, as with env or time. */
	bool only_runs_program = command->bit & (TB_EXEC | TB_WATCH | TB_TUNE);
	args->rules.level = TB_LEVEL;
	args->rules.margin = TB_USUAL_MARGIN; /* also where --margin names only some rows */
	tb_strings_add(&args->typed, command->name);
	add_words(&args->typed, argv);

	for (; *argv && !tb_equal(*argv, "--"); argv++) {
		bool is_option = (*argv)[0] == '-' && (*argv)[1];
		if (!is_option && only_runs_program)
			break;
		if (!is_option)
			tb_strings_add(&args->operands, *argv);
		else if (!parse_option(command, &argv, args, err))
			return false;
	}
	return take_rest(command, argv, args, err) && apply_defaults(args, err) &&
	       complete_program(args, err);
}

void tb_args_free(struct tb_args *args)
{
	tb_strings_free(&args->typed);
	tb_strings_free(&args->operands);
	free(args->given.items);
	tb_strings_free(&args->program.argv);
	tb_metrics_free(&args->program.metrics);
	tb_bounds_free(&args->program.bounds);
	TB_EACH(output, &args->outputs)
		free(output->path);
	free(args->outputs.items);
	tb_filter_free(&args->filter);
	tb_rules_free(&args->rules);
	tb_strings_free(&args->baselines);
	tb_strings_free(&args->best_over);
	TB_EACH(sweep, &args->plan.sweeps)
		free(sweep->name);
	free(args->plan.sweeps.items);
}
