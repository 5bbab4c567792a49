#include "cli/keep.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "judge/differences.h"
#include "judge/measures.h"
#include "judge/row_histories.h"
#include "judge/usable.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/write.h"
#include "probe/source.h"
#include "report/masking.h"
#include "util/index.h"
#include "util/random.h"

/* Only files with such a name are ever removed. */
#define KEPT_NAMES "tbench-[0-9]*T[0-9]*Z-????????.json"
/* Creep is measured from the oldest of a level, and the newest show today's level and noise. */
enum { OLDEST_KEPT = 8, NEWEST_KEPT = 24 };

/* A new string. Names sort by date, to the microsecond, and the last digits are random. */
static char *new_path(const char *folder)
{
	enum { RANDOM_DIGITS = 0xFFF };
	char date[32];
	struct timespec now;
	struct tm utc;
	clock_gettime(CLOCK_REALTIME, &now);
	uint64_t seed = (uint64_t)(tb_now_ns() ^ getpid());
	strftime(date, sizeof(date), "%Y%m%dT%H%M%SZ", gmtime_r(&now.tv_sec, &utc));
	return tb_format("%s%stbench-%s-%05lx%03" PRIx64 ".json", folder,
			 tb_ends_with(folder, "/") ? "" : "/", date, now.tv_nsec / 1000,
			 tb_random(&seed) & RANDOM_DIGITS);
}

static bool check_options(const struct tb_args *args, struct tb_error *err)
{
	struct stat status;
	const char *folder = args->baselines.count == 1 ? args->baselines.items[0] : NULL;
	if (!folder || tb_equal(folder, "-") ||
	    (stat(folder, &status) == 0 && !S_ISDIR(status.st_mode))) {
		tb_error_cause(err, "--keep needs one folder to keep the report in");
		return tb_fail_fix(err, "give --baseline DIR once, and no other baseline");
	}
	if (args->best_over.count == 0)
		return true;
	tb_error_cause(err, "--best-over merges rows, which --keep would then store");
	return tb_fail_fix(err, "leave one of them out");
}

int tb_prepare_keeping(const struct tb_args *args, struct tb_error *err)
{
	if (!args->keep)
		return TB_EXIT_OK;
	if (!check_options(args, err))
		return TB_EXIT_USAGE;
	if (args->list)
		return TB_EXIT_OK;
	char *path = new_path(args->baselines.items[0]);
	bool is_ready =
		tb_make_folders(args->baselines.items[0], err) && tb_check_writable(path, err);
	free(path);
	return is_ready ? TB_EXIT_OK : TB_EXIT_FAILED;
}

static bool has_same_rows(const struct tb_report *one, const struct tb_report *other)
{
	if (one->results.count != other->results.count)
		return false;
	for (size_t i = 0; i < one->results.count; i++)
		if (!tb_equal(one->results.items[i].id, other->results.items[i].id) ||
		    one->results.items[i].workload_version !=
			    other->results.items[i].workload_version)
			return false;
	return true;
}

/* The first reports at each level of any row, and the last before it, which bounds its commits. */
static struct tb_index paths_at_steps(const struct tb_reports *reports,
				      const struct tb_rules *rules)
{
	struct tb_reports copies =
		tb_with_measures(reports, TB_JUDGE_TIME | TB_JUDGE_CPU | TB_JUDGE_MEMORY);
	struct tb_report *shown = tb_report_new(TB_HISTORY_REPORT, NULL, NULL);
	struct tb_index paths = { 0 };
	tb_add_histories(&copies, rules, shown);
	TB_EACH(history, &shown->history)
		TB_EACH(step, &history->steps)
			for (size_t i = (size_t)step->point - 1;
			     i < TB_MIN((size_t)step->point + OLDEST_KEPT, history->points.count);
			     i++)
				tb_index_add(&paths, history->points.items[i].path);
	tb_report_free(shown);
	tb_reports_free(&copies);
	return paths;
}

/* A filter may hide rows of a stored report, which no other then stands in for. */
static void prune(const struct tb_report *report, const struct tb_reports *baselines,
		  const struct tb_rules *rules)
{
	struct tb_reports alike = { 0 }; /* in the order of their names */
	TB_EACH(each, baselines)
		if (fnmatch(KEPT_NAMES, tb_base_name((*each)->path), 0) == 0 &&
		    (*each)->filtered_rows == 0 && tb_same_machine(*each, report) &&
		    has_same_rows(*each, report))
			*TB_PUSH(&alike) = *each;
	struct tb_index needed = paths_at_steps(&alike, rules);
	for (size_t i = OLDEST_KEPT; i + NEWEST_KEPT <= alike.count; i++)
		if (tb_index_find(&needed, alike.items[i]->path) == TB_NOT_FOUND)
			unlink(alike.items[i]->path);
	tb_index_free(&needed);
	free(alike.items);
}

static const char *objection_to(const struct tb_gate *gate, const struct tb_report *report,
				const struct tb_reports *baselines)
{
	if (gate->status != TB_GATE_PASS)
		return "it does not pass the gate";
	TB_EACH(row, &report->results)
		if (row->status == TB_FAILED)
			return "a row failed";
	return tb_is_among(report, baselines) ? "it is there already" : NULL;
}

/* What a report that compare has judged does not know by itself. */
static void annotate(struct tb_report *report, const struct tb_report *verdicts)
{
	TB_EACH(id, &verdicts->accepted)
		tb_strings_add_once(&report->accepted, *id);
	if (!TB_PRESENT(report->judging))
		tb_record_copy(&tb_judging_type, &report->judging, &verdicts->judging);
	if (report->is_imported && !TB_PRESENT(report->source))
		report->source = tb_read_source();
	tb_mask_report(report, NULL);
}

bool tb_keep(const struct tb_args *args, const struct tb_report *verdicts, struct tb_report *report,
	     const struct tb_reports *baselines, struct tb_error *err)
{
	if (!args->keep)
		return true;
	const char *objection = objection_to(&verdicts->gate, report, baselines);
	if (objection && !args->quiet)
		tb_say("The report was not kept, since %s.", objection);
	if (objection)
		return true;
	if (report != verdicts)
		annotate(report, verdicts);
	char *path = new_path(args->baselines.items[0]);
	char *text = tb_render_json(report, &(struct tb_terminal){ .unicode = true });
	bool is_written = tb_write_file(path, text, err);
	if (is_written)
		prune(report, baselines, &args->rules);
	if (is_written && !args->quiet)
		tb_say("Kept the report as %s.", path);
	free(text);
	free(path);
	return is_written;
}
