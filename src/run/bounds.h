/* A bound is what --limit puts on one of the program's metrics, such as p99<=50. */
#pragma once

#include "report/row.h"
#include "report/tuning.h"
#include "run/metrics.h"

struct tb_bound {
	char *metric;
	bool is_upper;
	double value;
	char *unit;   /* that the user wrote after the value; may be empty */
	size_t place; /* of its metric among the program's, once it is checked */
};

struct tb_bounds {
	struct tb_bound *items;
	size_t count;
};

/* NAME<=VALUE or NAME>=VALUE */
bool tb_bounds_add(struct tb_bounds *bounds, const char *spec, struct tb_error *err);
/* Finds each one's metric, and puts its value in that metric's unit. */
bool tb_bounds_check(struct tb_bounds *bounds, const struct tb_metrics *metrics,
		     struct tb_error *err);
void tb_bounds_free(struct tb_bounds *bounds);

/* A new string, such as "p99<=50 ms". */
char *tb_bound_in_words(const struct tb_bound *bound);
/* How far one round of a case's figures went beyond the nearest bound, as a log; below 0 within. */
double tb_bounds_excess(const struct tb_bounds *bounds, const struct tb_rows *figures,
			size_t round);
/* Kept means that each metric's median is within its bound, with 95% confidence. */
enum tb_limit_status tb_bounds_status(const struct tb_bounds *bounds,
				      const struct tb_rows *figures);
