/* The report: one shape for probe, run, watch and compare. data/report.schema.json describes it. */
#pragma once

#include "util/filter.h"
#include "util/json.h"

enum { TB_FORMAT_VERSION = 1 };

enum tb_status { TB_OK, TB_SKIPPED, TB_FAILED };
enum tb_severity { TB_INFO, TB_WARNING, TB_ERROR };

/* Each in the order of its enum, then NULL. */
extern const char *const tb_status_names[], *const tb_severity_names[];

struct tb_row {
	char *id, *benchmark;
	char *metric; /* what the samples measure, in words; may be NULL */
	char *unit;
	bool higher_is_better;
	double workload_version;
	enum tb_status status;
	char *reason, *fix;
	TB_VECTOR(double) samples;
	double between_runs; /* of pooled baselines: how far a run's median strays, as a log */
	cJSON *axes, *counters, *details; /* each may be NULL */
};

struct tb_rows {
	struct tb_row *items;
	size_t count;
};

struct tb_report {
	cJSON *json; /* all but the two lists of rows */
	struct tb_rows results, references;
	bool is_imported; /* from another tool */
	char *path;	  /* where it was read from, or NULL */
};

/* `command` is tbench's own arguments. Takes `machine`, which may be NULL. */
struct tb_report *tb_report_new(const char *kind, const struct tb_strings *command,
				const char *label, cJSON *machine);
void tb_report_free(struct tb_report *report);
bool tb_report_is(const struct tb_report *report, const char *kind);
bool tb_report_is_incomplete(const struct tb_report *report);
const cJSON *tb_report_machine(const struct tb_report *report);
/* Its label, else its path. */
const char *tb_report_name(const struct tb_report *report);
/* Drops the results and comparisons whose ids do not pass. */
void tb_report_filter(struct tb_report *report, const struct tb_filter *filter);

/* Takes the two strings. */
void tb_report_add_finding(struct tb_report *report, const char *id, enum tb_severity severity,
			   char *message, char *fix);
bool tb_report_has_warning(const struct tb_report *report);

/* NAN unless the row is ok. */
double tb_row_median(const struct tb_row *row);
/* How many times better `row` is than `other`. */
double tb_row_gain(const struct tb_row *row, const struct tb_row *other);
/* A deep copy. */
struct tb_row tb_row_copy(const struct tb_row *row);
void tb_row_free(struct tb_row *row);
void tb_rows_free(struct tb_rows *rows);
/* "AMD EPYC, 2 cores, budget 2 threads", or NULL for a machine of which nothing is known. */
char *tb_describe_machine(const cJSON *machine);
/* Half the 95% interval of the median, as a share of it: its wider side. NAN if there is none. */
double tb_row_spread(const struct tb_row *row);
