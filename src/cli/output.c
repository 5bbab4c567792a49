#include "cli/output.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "util/write.h"

bool tb_check_outputs(const struct tb_args *args, struct tb_error *err)
{
	TB_EACH(output, &args->outputs)
		if (!tb_equal(output->path, "-") && !tb_check_writable(output->path, err))
			return false;
	return true;
}

bool tb_print(char *text, struct tb_error *err)
{
	bool printed = tb_write_all(STDOUT_FILENO, text, strlen(text));
	if (!printed) {
		tb_error_cause(err, "cannot write to standard output: %s", strerror(errno));
		tb_error_fix(err, "write the report to a file, with -o FILE");
	}
	free(text);
	return printed;
}

/* NAME.partial.json, beside the file. */
static char *partial_path(const char *path)
{
	const char *base = tb_base_name(path), *dot = strrchr(base, '.');
	return tb_format("%.*s.partial.json",
			 (int)(dot && dot != base ? (size_t)(dot - path) : strlen(path)), path);
}

static bool write_output(const struct tb_output *output, const struct tb_report *report,
			 struct tb_error *err)
{
	struct stat existing;
	/* What was interrupted never replaces what may be complete. */
	bool beside = !report->path && !tb_json_true(report->json, "complete") &&
		      stat(output->path, &existing) == 0 && S_ISREG(existing.st_mode);
	char *path = beside ? partial_path(output->path) : tb_strdup(output->path);
	char *text = (beside ? tb_render_json : output->format->render)(
		report, &(struct tb_terminal){ .unicode = true });
	bool written = tb_write_file(path, text, err);
	if (written && beside)
		tb_say("kept %s as it was, and wrote the finished rounds to %s", output->path,
		       path);
	free(text);
	free(path);
	return written;
}

bool tb_write_outputs(const struct tb_args *args, const struct tb_report *report,
		      struct tb_error *err)
{
	struct tb_error later;
	bool written = true;
	TB_EACH(output, &args->outputs)
		if (!tb_equal(output->path, "-"))
			written &= write_output(output, report, written ? err : &later);
	return written;
}

/* "-o -" chooses standard output's format. */
static tb_render_fn *stdout_renderer(const struct tb_args *args)
{
	TB_EACH(output, &args->outputs)
		if (tb_equal(output->path, "-"))
			return output->format->render;
	return args->format ? args->format->render : tb_render_text;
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

int tb_deliver(const struct tb_args *args, const struct tb_report *report, struct tb_error *err)
{
	struct tb_terminal terminal = tb_terminal_of(STDOUT_FILENO);
	struct tb_error later;
	/* Files first, so that a closed pipe loses nothing; and the reverse for a full disk. */
	bool written = tb_write_outputs(args, report, err);
	written &= tb_print(stdout_renderer(args)(report, &terminal), written ? err : &later);
	return written ? tb_strict_status(args, report, err) : TB_EXIT_FAILED;
}
