/*
 * The importers share these functions. They make rows from samples or from a summary, and note
 * where and when a file's results were measured.
 */
#pragma once

#include "report/import/importers.h"
#include "util/index.h"
#include "util/json.h"

/* What a tool kept of a benchmark's rounds, in the row's unit. NAN for what it did not keep. */
struct tb_import_summary {
	double middle; /* the median, else the mean */
	double rounds;
	double iqr; /* the distance between the quartiles */
	double stddev;
};

/* Whether `list` is an array that holds a result, or is empty. */
bool tb_import_lists(const cJSON *list, bool (*is_result)(const cJSON *item));

/* A new row of wall times, which stays where it is until the next is added. */
struct tb_row *tb_import_row(struct tb_report *report, const char *id, const char *benchmark,
			     const char *unit);
/* A row in seconds. If `ids` has its id already it gets a number, so that no row is lost. */
struct tb_row *tb_import_distinct_row(struct tb_report *report, struct tb_index *ids,
				      const char *id, const char *benchmark);
/* Call it last. Each item of `list` that `name_of` finds no name for becomes a failed row. */
void tb_import_nameless(struct tb_report *report, const cJSON *list,
			const char *(*name_of)(const cJSON *item), const char *benchmark);
/* Adds the array `times`. A row that still has no sample gets `summary`, or else fails. */
void tb_import_samples(struct tb_row *row, const cJSON *times, double summary);
/* Gives a row with no samples the summary's middle as its one, and the rest as counters. */
void tb_import_summary(struct tb_row *row, const struct tb_import_summary *summary);
/* An object's "median", else its "mean", else NAN. */
double tb_median_or_mean(const cJSON *stats);

/* Call it once at most. `gpus` holds their models' names. What is not known is NULL or NAN. */
void tb_import_machine(struct tb_report *report, const char *hostname, const char *model,
		       double cpus, const struct tb_strings *gpus);
/* Sets `created`, unless `date` is NULL or no date. A time without a zone counts as UTC. */
void tb_import_date(struct tb_report *report, const char *date);
