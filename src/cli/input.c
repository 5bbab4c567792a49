#include "cli/input.h"

#include <sys/stat.h>

#include "os/file.h"
#include "report/read.h"
#include "util/list.h"

struct tb_report *tb_load_input(const struct tb_args *args, const char *path, struct tb_error *err)
{
	struct tb_report *report = tb_report_load(path, err);
	if (!report)
		return NULL;
	bool needs_rows = !tb_report_is(report, "probe") && !tb_report_is(report, "watch") &&
			  !tb_report_is(report, "compare");
	if (needs_rows && report->results.count == 0) {
		tb_error_cause(err, "%s: it has no rows", report->path);
		tb_error_fix(err, "check that the job that wrote it ran its benchmarks");
		tb_report_free(report);
		return NULL;
	}
	tb_report_filter(report, &args->filter);
	return report;
}

static bool load_one(const struct tb_args *args, const char *path, struct tb_reports *reports,
		     struct tb_error *err)
{
	struct tb_report *report = tb_load_input(args, path, err);
	if (report && args->best_over.count)
		tb_keep_best_over(report, &args->best_over);
	if (report)
		*TB_PUSH(reports) = report;
	return report != NULL;
}

static bool load_folder(const struct tb_args *args, const char *folder, struct tb_reports *reports,
			struct tb_error *err)
{
	struct tb_strings names = { 0 };
	bool loaded = true;
	tb_root_glob(folder, "/*.json", &names);
	TB_EACH(name, &names) {
		char *path = tb_format("%s%s", folder, *name + tb_ends_with(folder, "/"));
		loaded = loaded && (tb_ends_with(path, ".partial.json") ||
				    load_one(args, path, reports, err));
		free(path);
	}
	tb_strings_free(&names);
	return loaded;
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
		if (!(exists && S_ISDIR(status.st_mode) ? load_folder : load_one)(args, *path,
										  reports, err))
			return false;
	}
	return true;
}

void tb_reports_free(struct tb_reports *reports)
{
	TB_EACH(report, reports)
		tb_report_free(*report);
	free(reports->items);
}

static bool read_host_file(const char *path, struct tb_strings *hosts, struct tb_error *err)
{
	char *text = tb_read_text_file(path, 16 << 20, err), *rest = text;
	if (!text)
		return tb_fail_in(err, "%s", path);
	for (char *line; (line = strsep(&rest, "\r\n"));) {
		size_t length = strcspn(tb_trim(line), " \t#:");
		if (length)
			tb_strings_take(hosts, tb_strndup(line, length));
	}
	free(text);
	return true;
}

bool tb_load_hosts(const char *source, struct tb_strings *hosts, struct tb_error *err)
{
	struct stat status;
	if (stat(source, &status) == 0 || strchr(source, '/') ? !read_host_file(source, hosts, err)
							      : !tb_list_split(source, hosts, err))
		return tb_fail_in(err, "--hosts");
	TB_EACH(host, hosts) {
		if (strchr(*host, '[')) {
			tb_error_cause(err, "--hosts: %.100s is a range of hosts", *host);
			return tb_fail_fix(err,
					   "expand it first: --hosts <(scontrol show hostnames)");
		}
	}
	return true;
}
