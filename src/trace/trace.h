/* Turns profilers' files into a report of kind `trace`, which has no findings yet. */
#pragma once

#include "report/report.h"
#include "trace/ranks.h"
#include "trace/source.h"

/* The files of one job. All zeros has none yet. */
struct tb_traced_job {
	struct tb_report *report;
	struct tb_ranks ranks;
	size_t files;
	struct tb_index given_ranks;
};

bool tb_is_trace(const struct tb_trace_file *file);
/* Only a summary of the file stays in memory. */
bool tb_add_trace(struct tb_traced_job *job, const struct tb_trace_file *file,
		  struct tb_error *err);
/* Frees the job, and returns its report: NULL if it has no file. */
struct tb_report *tb_finish_job(struct tb_traced_job *job);
