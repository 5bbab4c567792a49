/* What the importers share: making rows of wall times, and naming the machine. */
#pragma once

#include "report/import/importers.h"
#include "util/index.h"
#include "util/json.h"

/* The new row, which stays where it is until the next is added. */
struct tb_row *tb_import_row(struct tb_report *report, const char *id, const char *benchmark,
			     const char *unit);
/* A row in seconds. If `ids` has its id already it gets a number, so that no row is lost. */
struct tb_row *tb_import_distinct_row(struct tb_report *report, struct tb_index *ids,
				      const char *id, const char *benchmark);
/* Adds the array `times`. A row that still has no sample gets `summary`, or else fails. */
void tb_import_samples(struct tb_row *row, const cJSON *times, double summary);
/* An object's "median", else its "mean", else NAN. */
double tb_median_or_mean(const cJSON *stats);
void tb_import_machine(struct tb_report *report, const char *hostname, const char *model,
		       double cpus);
