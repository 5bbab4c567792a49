#include "cli/options.h"

static const struct {
	unsigned command;
	const char *line, *purpose;
} examples[] = {
	{ TB_PROBE, "", "what I may use here, and what to set" },
	{ TB_PROBE, "--print threads", "just the number, for a script" },
	{ TB_EXEC, "-- python3 serve.py", "keep it within this machine's budget" },
	{ TB_EXEC, "--tuned tuned.json -- python3 infer.py", "apply what tune found" },
	{ TB_RUN, "--quick", "this machine's card, in ten seconds" },
	{ TB_RUN, "--threads 4 --baseline perf --gate --keep",
	  "a CI job: measure the suite, fail on a real slowdown, keep the report" },
	{ TB_RUN, "gemm --axis size=512,2048", "one benchmark, at my sizes" },
	{ TB_RUN, "--threads 1-8 -- python3 infer.py", "how my program scales" },
	{ TB_RUN, "--axis build=old,new --by build --gate -- ./{build}/bench",
	  "is the new build slower?" },
	{ TB_TUNE, "-o tuned.json -- python3 infer.py",
	  "search the settings of the runtimes that it loads" },
	{ TB_TUNE, "--axis batch=32,8,128 -- ./infer {batch}",
	  "and one of my own; today it is 32" },
	{ TB_WATCH, "-- python3 infer.py", "where its CPU time goes, and why" },
	{ TB_WATCH, "--pid 1234 --duration 10", "the same for a running process" },
	{ TB_COMPARE, "base.json new.json --gate", "fail on a real slowdown" },
	{ TB_COMPARE, "laptop.json epyc.json -o hardware.html", "set machines side by side" },
	{ TB_COMPARE, "before.json.gz after.json.gz",
	  "what changed between two traces, or two watches" },
	{ TB_SHOW, "report.json -o report.html", "the same report as a page" },
	{ TB_SHOW, "perf -o history.html", "every row of a folder of reports, over the commits" },
	{ TB_SHOW, "trace.json.gz", "why a PyTorch job leaves its GPU idle" },
	{ TB_SHOW, "job.sqlite", "the same for any CUDA program, from Nsight Systems" },
	{ TB_SHOW, "rank*.json.gz", "which rank the others wait for" },
};

/* The options of a command that has many, by task. The last group has all that are left. */
static const struct {
	const char *title, *options;
} groups[] = {
	{ "What to measure", "--time --quick --threads --streams --backend --axis --env --iter "
			     "--warmup-iter --benchmark-iter --rounds --timeout --cuda-path" },
	{ "For your own command", "--name --workers --metric --metric-from --limit --warmup "
				  "--prepare --show-output --no-diagnosis --deep" },
	{ "For a server, whose load the command is", "--server --ready" },
	{ "Planning, without measuring", "--list --sysroot --topology --cpuid" },
	{ "Judging", "--gate --margin --judge --accept --allow --by --max-rounds --baseline --keep "
		     "--best-over --price --fleet --hosts" },
	{ "Output", NULL },
};

enum { WITH_GROUPS = TB_RUN | TB_TUNE | TB_COMPARE };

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
	struct tb_strings choices = { 0 };
	tb_option_choices(option, &choices);
	tb_text_add(help, "  ");
	if (option->alias)
		tb_text_add(help, "%s, ", option->alias);
	tb_text_add(help, "%s", option->name);
	if (option->metavar)
		tb_text_add(help, " %s%s", option->metavar, option->repeats ? "..." : "");
	char *text = tb_option_help(option);
	tb_text_add(help, "\n      %s", text);
	free(text);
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

static void add_examples(struct tb_text *help, const struct tb_command *command)
{
	tb_text_add(help, "Examples:\n");
	for (size_t i = 0; i < TB_COUNT(examples); i++)
		if (examples[i].command == command->bit)
			tb_text_add(help, "  tbench %s%s%s\n      %s\n", command->name,
				    *examples[i].line ? " " : "", examples[i].line,
				    examples[i].purpose);
}

static const char *group_of(const struct tb_command *command, const struct tb_option *option)
{
	size_t group = 0;
	while (groups[group].options && !tb_has_word(groups[group].options, " ", option->name))
		group++;
	return command->bit & WITH_GROUPS ? groups[group].title : groups[0].title;
}

static void add_group(struct tb_text *help, const struct tb_command *command, const char *title)
{
	bool is_first = true;
	for (const struct tb_option *option = tb_options; option->name; option++) {
		if (!(option->commands & command->bit) || group_of(command, option) != title)
			continue;
		if (is_first)
			tb_text_add(help, "\n%s:\n",
				    command->bit & WITH_GROUPS ? title : "Options");
		is_first = false;
		add_option(help, option);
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
	add_examples(&help, command);
	for (size_t i = 0; i < TB_COUNT(groups); i++)
		add_group(&help, command, groups[i].title);
	if (command->bit == TB_RUN)
		add_benchmarks(&help);
	return tb_text_take(&help);
}
