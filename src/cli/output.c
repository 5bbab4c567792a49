#include "cli/output.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/clashes.h"
#include "os/file.h"
#include "os/paths.h"
#include "os/write.h"
#include "report/id.h"
#include "report/masking.h"
#include "util/number.h"

#define SUMMARY_VARIABLE "GITHUB_STEP_SUMMARY"

static bool fail_without_stacks(struct tb_error *err)
{
	tb_error_cause(err, "speedscope and folded hold stacks, which only a watch has, from "
			    "release 0.3 on");
	return tb_fail_fix(err, "write them with tbench watch -o speedscope:FILE -- COMMAND");
}

static bool wants_stacks(const struct tb_args *args)
{
	TB_EACH(output, &args->outputs)
		if (tb_renders_stacks(output->format->render))
			return true;
	return args->format && tb_renders_stacks(args->format->render);
}

int tb_check_outputs(const struct tb_command *command, const struct tb_args *args,
		     struct tb_error *err)
{
	const char *summary = getenv(SUMMARY_VARIABLE);
	if (args->github_summary && !(summary && *summary)) {
		tb_error_cause(err, "--github-summary: " SUMMARY_VARIABLE " is not set");
		tb_error_fix(err, "outside GitHub Actions, use -o summary.md");
		return TB_EXIT_USAGE;
	}
	if (wants_stacks(args) && !tb_has_word("watch show", " ", command->name) &&
	    !fail_without_stacks(err))
		return TB_EXIT_USAGE;
	if (!tb_check_clashes(command, args, args->github_summary ? summary : NULL, err))
		return TB_EXIT_USAGE;
	if (args->trace && !tb_check_writable(args->trace, err))
		return TB_EXIT_FAILED;
	TB_EACH(output, &args->outputs)
		if (!tb_equal(output->path, "-") && !tb_check_writable(output->path, err))
			return TB_EXIT_FAILED;
	if (args->github_summary && !tb_check_writable(summary, err))
		return TB_EXIT_FAILED;
	return TB_EXIT_OK;
}

/* GitHub drops a summary of more than 1 MiB, so the end gives way. */
static bool append_summary(const struct tb_report *report, struct tb_error *err)
{
	enum { LIMIT = (1 << 20) - 200 };
	const char *path = tb_must(getenv(SUMMARY_VARIABLE));
	struct stat before = { 0 };
	stat(path, &before);
	size_t room = before.st_size < LIMIT ? (size_t)(LIMIT - before.st_size) : 0;
	char *text = tb_render_markdown(report, NULL);
	bool cut = strlen(text) > room;
	if (cut) {
		text[room] = '\0';
		const char *last_break = strrchr(text, '\n');
		text[last_break ? last_break - text : 0] = '\0';
	}
	tb_replace(&text, tb_format("\n%s%s", text, cut ? "\n\nThe rest was cut to fit.\n" : ""));
	bool written = tb_append_file(path, text, err);
	free(text);
	return written;
}

void tb_say_warnings(const struct tb_report *report)
{
	TB_EACH(finding, &report->findings) {
		if (finding->severity == TB_INFO)
			continue;
		tb_say("warning: %s [%s]", finding->message, finding->id);
		tb_say("    fix: %s", finding->fix);
	}
}

int tb_gate_status(const struct tb_report *report, int otherwise, struct tb_error *err)
{
	const struct tb_gate *gate = &report->gate;
	if (!gate->enforced || gate->reasons.count == 0)
		return otherwise;
	tb_error_cause(err, "--gate: %s", gate->reasons.items[0]);
	return (int)gate->exit_status;
}

static bool write_and_free(int fd, char *text, struct tb_error *err)
{
	bool printed = tb_write_all(fd, text, strlen(text));
	/* Whoever closes standard error does not want the summary. */
	if (!printed && fd == STDERR_FILENO)
		printed = errno == EBADF || errno == EPIPE;
	if (!printed) {
		tb_error_cause(err, "cannot write to standard output: %s", strerror(errno));
		tb_error_fix(err, "write the report to a file, with -o FILE");
	}
	free(text);
	return printed;
}

bool tb_print_and_free(char *text, struct tb_error *err)
{
	return write_and_free(STDOUT_FILENO, text, err);
}

static void explain_empty_list(const struct tb_report *report, struct tb_error *err)
{
	if (report->results.count == 0) {
		tb_error_cause(err, "the report has no measured row");
		tb_error_fix(err,
			     "give it the report of one run, and check --filter and --exclude");
		return;
	}
	const struct tb_row *row = &report->results.items[0];
	char *id = tb_id_as_typed(row->id);
	if (row->status == TB_OK) {
		tb_error_cause(err,
			       "no row has this format's direction, and %.200s is %s, which has no "
			       "positive reciprocal",
			       id, tb_show_quantity(tb_row_median(row), row->unit).text);
		tb_error_fix(err, "use the other of gha-smaller and gha-bigger");
	} else {
		tb_error_cause(err, "no row was measured that this format can hold (%.200s: %s)",
			       id, row->reason);
		tb_error_fix(err, "%s", tb_text_or(row->fix, "see each row with --format text"));
	}
	free(id);
}

/* A report that never has rows succeeds in every format, so it only gets a warning. */
static bool check_format_fits(tb_render_fn *render, const struct tb_report *report,
			      struct tb_error *err)
{
	if (tb_renders_stacks(render) && !TB_PRESENT(report->watch.profile))
		return fail_without_stacks(err);
	if (!tb_renders_rejected_list(render, report))
		return true;
	if (tb_report_is_rowless(report)) {
		tb_say("warning: %s measures no row, and github-action-benchmark rejects an empty "
		       "list; use tbench run",
		       tb_kind_names[report->kind]);
		return true;
	}
	explain_empty_list(report, err);
	return tb_fail_in(err, "github-action-benchmark rejects an empty list");
}

/* NAME.partial.json, beside the file. */
static char *partial_path(const char *path)
{
	const char *base = tb_base_name(path), *dot = strrchr(base, '.');
	return tb_format("%.*s.partial.json",
			 (int)(dot && dot != base ? (size_t)(dot - path) : strlen(path)), path);
}

static bool measured_nothing(const struct tb_report *report)
{
	TB_EACH(row, &report->results)
		if (row->status == TB_OK)
			return false;
	return report->kind == TB_RUN_REPORT || report->kind == TB_TUNE_REPORT;
}

/* What was interrupted, or measured nothing, never replaces what may be a good report. */
static bool must_spare(const char *path, const struct tb_report *report)
{
	struct stat existing;
	return !report->path && (!report->complete || measured_nothing(report)) &&
	       tb_descriptor_named(path) < 0 && stat(path, &existing) == 0 &&
	       S_ISREG(existing.st_mode) && existing.st_size > 0;
}

static bool write_output(const struct tb_output *output, const struct tb_report *report,
			 struct tb_error *err)
{
	bool beside = must_spare(output->path, report);
	tb_render_fn *render = beside ? tb_render_json : output->format->render;
	if (!check_format_fits(render, report, err))
		return tb_fail_in(err, "%s", output->path);
	char *path = beside ? partial_path(output->path) : tb_strdup(output->path);
	char *text = render(report, &(struct tb_terminal){ .unicode = true });
	bool written = tb_write_file(path, text, err);
	if (written && beside)
		tb_say("kept %s as it was, and wrote %s to %s", output->path,
		       report->complete ? "the failure" : "the finished rounds", path);
	free(text);
	free(path);
	return written;
}

bool tb_write_outputs(const struct tb_args *args, struct tb_report *report, struct tb_error *err)
{
	struct tb_error later;
	bool written = true;
	tb_mask_report(report, NULL);
	TB_EACH(output, &args->outputs)
		if (!tb_equal(output->path, "-") &&
		    !write_output(output, report, written ? err : &later))
			written = false;
	if (args->github_summary && !append_summary(report, written ? err : &later))
		written = false;
	return written;
}

/* "-o -" chooses standard output's format. */
static tb_render_fn *stdout_renderer(const struct tb_args *args)
{
	TB_EACH(output, &args->outputs)
		if (tb_equal(output->path, "-"))
			return output->format->render;
	return args->format->render;
}

/* After "-o /dev/stdout", the default text would only spoil what has been written there. */
static bool is_taken(int fd, const struct tb_args *args)
{
	TB_EACH(output, &args->outputs)
		if (tb_descriptor_named(output->path) == fd)
			return !tb_was_given(args, &args->format) || args->format == output->format;
	return false;
}

static bool print_report(int fd, const struct tb_args *args, const struct tb_report *report,
			 struct tb_error *err)
{
	struct tb_terminal terminal = tb_terminal_of(fd);
	tb_render_fn *render = stdout_renderer(args);
	return check_format_fits(render, report, err) &&
	       write_and_free(fd, render(report, &terminal), err);
}

int tb_strict_status(const struct tb_args *args, const struct tb_report *report,
		     struct tb_error *err)
{
	if (!args->strict || !tb_report_has_warning(report))
		return TB_EXIT_OK;
	tb_error_cause(err, "--strict: there is a warning");
	tb_error_fix(err, "apply its fix, or run without --strict");
	return TB_EXIT_JUDGED;
}

int tb_deliver(const struct tb_args *args, struct tb_report *report, struct tb_error *err)
{
	return tb_deliver_to(STDOUT_FILENO, args, report, err);
}

int tb_deliver_to(int fd, const struct tb_args *args, struct tb_report *report,
		  struct tb_error *err)
{
	struct tb_error later;
	/* Files first, so that a closed pipe loses nothing; and the reverse for a full disk. */
	bool written = tb_write_outputs(args, report, err);
	bool printed = is_taken(fd, args) || print_report(fd, args, report, written ? err : &later);
	if (!written || !printed)
		return TB_EXIT_FAILED;
	return tb_strict_status(args, report, err);
}
