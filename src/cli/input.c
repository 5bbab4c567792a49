#include "cli/input.h"

#include <sys/stat.h>

#include "advice/advice.h"
#include "cli/hosts.h"
#include "judge/best_over.h"
#include "os/file.h"
#include "os/input.h"
#include "report/masking.h"
#include "report/read.h"
#include "run/stored_rows.h"
#include "trace/trace.h"

static struct tb_report *finish_job(struct tb_traced_job *job, bool is_whole)
{
	struct tb_report *report = tb_finish_job(job);
	if (report && is_whole) {
		tb_advise(report, TB_ON_TRACE);
		return report;
	}
	tb_report_free(report);
	return NULL;
}

static const char *name_of(const char *path)
{
	return tb_equal(path, "-") ? "standard input" : path;
}

/*
 * Adds a trace to the job, or else sets *report if that is given. A trace is streamed, unless it
 * shows what it is only once it is decoded or read further.
 */
static bool read_input(const char *path, struct tb_traced_job *job, struct tb_report **report,
		       struct tb_error *err)
{
	struct tb_input *input = tb_input_open(path, err);
	struct tb_trace_file file = { path, input, input ? tb_input_head(input) : NULL };
	char *text = NULL;
	if (input && !tb_is_trace(&file)) {
		text = tb_input_text(input, TB_MAX_REPORT_BYTES, err);
		file = (struct tb_trace_file){ path, NULL, text };
	}
	bool is_read = file.text && (!report || tb_is_trace(&file)
					     ? tb_add_trace(job, &file, err)
					     : (*report = tb_report_parse(text, err)) != NULL);
	free(text);
	tb_input_close(input);
	return is_read || tb_fail_in(err, "%s", name_of(path));
}

static struct tb_report *load_report(const char *path, struct tb_error *err)
{
	struct tb_traced_job job = { 0 };
	struct tb_report *report = NULL;
	bool is_read = read_input(path, &job, &report, err);
	if (!report)
		report = finish_job(&job, is_read);
	if (report)
		report->path = tb_strdup(name_of(path));
	return report;
}

struct tb_report *tb_load_ranks(const struct tb_strings *paths, struct tb_error *err)
{
	struct tb_traced_job job = { 0 };
	bool is_read = true;
	for (size_t i = 0; is_read && i < paths->count; i++)
		is_read = read_input(paths->items[i], &job, NULL, err);
	return finish_job(&job, is_read);
}

struct tb_report *tb_load_input(const struct tb_args *args, const char *path, struct tb_error *err)
{
	struct tb_report *report = load_report(path, err);
	if (!report)
		return NULL;
	bool needs_rows = report->kind == TB_RUN_REPORT || report->kind == TB_TUNE_REPORT ||
			  report->kind == TB_OTHER_REPORT;
	if (needs_rows && report->results.count == 0) {
		tb_error_cause(err, "%s: it has no rows", report->path);
		tb_error_fix(err, "check that the job that wrote it ran its benchmarks");
		tb_report_free(report);
		return NULL;
	}
	/* An older report, or another tool's, must get the ids that a new one has. */
	tb_mask_report(report, NULL);
	tb_restore_traits(report);
	tb_report_filter(report, &args->filter);
	return report;
}

static bool load_one(const struct tb_args *args, const char *path, bool is_in_folder,
		     struct tb_reports *reports, struct tb_error *err)
{
	struct tb_report *report = tb_load_input(args, path, err);
	if (!report)
		return false;
	if (report->kind == TB_TRACE_REPORT && is_in_folder) {
		tb_error_cause(err, "%s: a folder may hold reports, but no traces", report->path);
		tb_report_free(report);
		return tb_fail_fix(err,
				   "name the files: all ranks for show, or two runs for compare");
	}
	if (args->best_over.count)
		tb_keep_best_over(report, &args->best_over);
	*TB_PUSH(reports) = report;
	return true;
}

bool tb_is_folder(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void tb_add_report_paths(struct tb_strings *paths, const char *path)
{
	struct tb_strings names = { 0 };
	if (tb_is_folder(path))
		tb_root_glob(path, "/*.json", &names);
	else
		tb_strings_add(paths, path);
	TB_EACH(name, &names)
		if (!tb_ends_with(*name, ".partial.json"))
			tb_strings_take(paths, tb_format("%s%s%s", path,
							 tb_ends_with(path, "/") ? "" : "/",
							 tb_base_name(*name)));
	tb_strings_free(&names);
}

static bool load_all(const struct tb_args *args, const char *path, struct tb_reports *reports,
		     struct tb_error *err)
{
	enum { MOST_IN_FOLDER = 20000 };
	struct tb_strings files = { 0 };
	tb_add_report_paths(&files, path);
	bool loaded = files.count <= MOST_IN_FOLDER;
	if (!loaded) {
		tb_error_cause(err, "%s: it has %zu reports, and the limit is %d", path,
			       files.count, MOST_IN_FOLDER);
		tb_error_fix(err, "move the oldest to another folder");
	}
	for (size_t i = 0; loaded && i < files.count; i++) {
		struct tb_error why = { 0 };
		struct stat status;
		/* Another job may have pruned it since the folder was listed. */
		loaded = load_one(args, files.items[i], tb_is_folder(path), reports, &why) ||
			 (tb_is_folder(path) && lstat(files.items[i], &status) != 0);
		if (!loaded)
			*err = why;
	}
	tb_strings_free(&files);
	return loaded;
}

static void warn_of(struct tb_strings unmatched)
{
	TB_EACH(pattern, &unmatched)
		tb_say("warning: %s matches no row; see their ids with tbench show REPORT --format "
		       "csv",
		       *pattern);
	tb_strings_free(&unmatched);
}

void tb_warn_of_unmatched_patterns(const struct tb_args *args)
{
	warn_of(tb_filter_unmatched(&args->filter));
}

void tb_warn_of_unmatched_rules(const struct tb_args *args, const struct tb_report *judged)
{
	if (judged->comparisons.count > 0)
		warn_of(tb_unmatched_rules(&args->rules));
}

bool tb_load_inputs(const struct tb_args *args, const struct tb_strings *paths,
		    struct tb_reports *reports, struct tb_error *err)
{
	TB_EACH(path, paths) {
		struct stat status;
		bool exists = stat(*path, &status) == 0;
		/* A CI cache that is still empty leaves no folder. */
		if (!exists && paths == &args->baselines &&
		    (args->rules.allow & TB_ALLOW_NO_BASELINE) && !tb_equal(*path, "-"))
			continue;
		if (!load_all(args, *path, reports, err))
			return false;
	}
	if (paths == &args->operands && reports->count > 0)
		tb_warn_of_unmatched_patterns(args);
	return true;
}

static bool read_host_file(const char *path, struct tb_strings *hosts, struct tb_error *err)
{
	enum { HOST_FILE_LIMIT = 16 << 20 };
	char *text = tb_read_text_file(path, HOST_FILE_LIMIT, err);
	bool read = text && tb_parse_hosts(text, hosts, err);
	free(text);
	if (!read)
		return tb_fail_in(err, "%s", path);
	return true;
}

bool tb_load_hosts(const char *source, struct tb_strings *hosts, struct tb_error *err)
{
	struct stat status;
	bool is_file = stat(source, &status) == 0 || strchr(source, '/') || tb_equal(source, "-");
	bool read =
		is_file ? read_host_file(source, hosts, err) : tb_parse_hosts(source, hosts, err);
	if (!read)
		return tb_fail_in(err, "--hosts");
	if (hosts->count > 0)
		return true;
	/* An empty list is more likely a failed export than a fleet, and would pass every gate. */
	tb_error_cause(err, "--hosts %.200s names no host", source);
	return tb_fail_fix(err, "give a host file, or a list such as n1,n2 or n[1-8]");
}
