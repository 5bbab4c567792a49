#include "cli/clashes.h"

#include <unistd.h>

#include "cli/input.h"
#include "os/paths.h"

struct written {
	const char *path;
	bool may_replace_last; /* it is JSON, which keeps the rows of the last report read */
};

TB_NAMED_VECTOR(all_written, struct written);

static bool reads_reports(const struct tb_command *command)
{
	return command->bit & (TB_COMPARE | TB_SHOW);
}

static void add_input(struct tb_strings *inputs, const char *path)
{
	if (path)
		tb_strings_add(inputs, tb_equal(path, "-") ? "/dev/stdin" : path);
}

/* The last of the operands comes last. */
static struct tb_strings inputs_of(const struct tb_command *command, const struct tb_args *args)
{
	struct tb_strings reports = { 0 };
	struct tb_strings inputs = { 0 };
	add_input(&inputs, args->source.topology);
	add_input(&inputs, args->source.cpuid);
	add_input(&inputs, args->hosts);
	if (args->program.argv.count && strchr(args->program.argv.items[0], '/'))
		add_input(&inputs, args->program.argv.items[0]);
	TB_EACH(path, &args->baselines)
		tb_add_report_paths(&reports, *path);
	TB_EACH(path, &args->operands)
		if (reads_reports(command))
			tb_add_report_paths(&reports, *path);
	TB_EACH(path, &reports)
		add_input(&inputs, *path);
	tb_strings_free(&reports);
	return inputs;
}

static bool is_in_saved_machine(const char *path, const char *sysroot)
{
	char *file = realpath(path, NULL);
	char *root = sysroot ? realpath(sysroot, NULL) : NULL;
	const char *within = file && root ? tb_after(file, root) : NULL;
	bool is_in = within && (tb_after(within, "/proc/") || tb_after(within, "/sys/"));
	free(file);
	free(root);
	return is_in;
}

static bool refuse_input(const char *output, const char *input, struct tb_error *err)
{
	tb_error_cause(err, "writing %s would destroy the input %s", output, input);
	return tb_fail_fix(err, "give the output another name");
}

static bool spares_inputs(const struct written *output, const struct tb_strings *inputs,
			  const struct tb_args *args, struct tb_error *err)
{
	if (is_in_saved_machine(output->path, args->source.sysroot))
		return refuse_input(output->path, args->source.sysroot, err);
	for (size_t i = 0; inputs->items && i + output->may_replace_last < inputs->count; i++)
		if (access(inputs->items[i], F_OK) == 0 &&
		    tb_same_file(inputs->items[i], output->path))
			return refuse_input(output->path, inputs->items[i], err);
	return true;
}

static bool spares_earlier(const struct written *output, const struct all_written *all,
			   struct tb_error *err)
{
	for (const struct written *other = all->items; other < output; other++) {
		/* What goes to an open descriptor is added to it. */
		bool are_added = tb_descriptor_named(other->path) >= 0 &&
				 tb_descriptor_named(output->path) >= 0;
		if (!are_added && tb_same_file(other->path, output->path)) {
			tb_error_cause(err, "%s and %s are one file, so one output would be lost",
				       other->path, output->path);
			return tb_fail_fix(err, "give each output its own name");
		}
	}
	return true;
}

static bool has_one_format_for_stdout(const struct tb_args *args, struct tb_error *err)
{
	const struct tb_format *format = NULL;
	TB_EACH(output, &args->outputs) {
		if (!tb_equal(output->path, "-"))
			continue;
		if (format && format != output->format) {
			tb_error_cause(err,
				       "two outputs go to standard output, so one would be lost");
			return tb_fail_fix(err, "write one of them to a file");
		}
		format = output->format;
	}
	return true;
}

bool tb_check_clashes(const struct tb_command *command, const struct tb_args *args,
		      const char *summary, struct tb_error *err)
{
	struct all_written all = { 0 };
	TB_EACH(output, &args->outputs) {
		bool keeps_rows =
			reads_reports(command) && output->format->render == tb_render_json;
		if (!tb_equal(output->path, "-"))
			*TB_PUSH(&all) = (struct written){ output->path, keeps_rows };
	}
	if (args->trace)
		*TB_PUSH(&all) = (struct written){ args->trace };
	if (summary)
		*TB_PUSH(&all) = (struct written){ summary };

	struct tb_strings inputs = all.count ? inputs_of(command, args) : (struct tb_strings){ 0 };
	bool is_safe = has_one_format_for_stdout(args, err);
	TB_EACH(output, &all)
		is_safe = is_safe && spares_inputs(output, &inputs, args, err) &&
			  spares_earlier(output, &all, err);
	tb_strings_free(&inputs);
	free(all.items);
	return is_safe;
}
