/* What the views of a run's rows share. */
#pragma once

#include "render/document.h"

/* Some of a report's rows, such as those of one benchmark and metric. */
TB_NAMED_VECTOR(tb_row_group, const struct tb_row *);

/* A paragraph for each reason, since one absent back end can skip dozens of cases. */
void tb_add_unmeasured(struct tb_document *document, const struct tb_row_group *group,
		       enum tb_status status);
/* Whether they are several of a built-in benchmark's curves, with many counts of threads. */
bool tb_has_long_curves(const struct tb_row_group *group);
/* A line for each curve. `axes` are those that tell the rows apart, with the threads last. */
void tb_add_curve_table(struct tb_document *document, const struct tb_row_group *group,
			const struct tb_strings *axes);
/* The row's time between each pair of CPUs, if it has those. */
void tb_add_matrix_table(struct tb_document *document, const struct tb_row *row);
