/* How far the machine itself moved between two runs, by the reference workloads. */
#pragma once

#include "report/report.h"

/* Logs of costs; 0 where nothing is known. */
struct tb_drift {
	double compute, memory, wake;
	double taken; /* by the hypervisor, or by throttling that the cases did not cause */
};

struct tb_drift tb_drift_between(const struct tb_report *base, const struct tb_report *other);
/* The largest part of it that could have moved `row` the way that it went from `base`. */
double tb_drift_for(const struct tb_drift *drift, const struct tb_row *base,
		    const struct tb_row *row);
