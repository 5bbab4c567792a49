/*
 * Two machines seldom ran the same thread counts, and the few that both ran say little. So this
 * chooses, for each kind of work, the rows that show each machine at its own best.
 */
#pragma once

#include "report/report.h"

/* What one machine brings to a work. */
struct tb_work_side {
	size_t report;			       /* its position among the reports */
	TB_VECTOR(const struct tb_row *) rows; /* parallel to those of the other sides */
	double least_threads, most_threads;    /* that it tried */
	double devices;			       /* its GPUs that did the work, or 1 */
};

struct tb_shared_work {
	char *id, *title;
	const char *workload; /* in words; a constant, or NULL */
	bool is_throughput;   /* more cores or GPUs get more of it done */
	bool is_own;	      /* the rows are the user's choice, and no kind of tbench's */
	TB_VECTOR(struct tb_work_side) sides; /* two or more, in the order of the reports */
};

TB_NAMED_VECTOR(tb_works, struct tb_shared_work);

/* The user's own rows come first. The works borrow the reports' rows. */
struct tb_works tb_works_of(const struct tb_reports *reports);
void tb_works_free(struct tb_works *works);
