/*
 * Drift is how much faster or slower the machine itself became between two runs. It is read from
 * the reference workloads that every run times, and from the CPU time that others took.
 */
#pragma once

#include "report/report.h"

/* Logs of costs; 0 where nothing is known. */
struct tb_drift {
	double compute, memory, wake;
	double taken; /* by the hypervisor, or by throttling that the cases did not cause */
};

struct tb_drift tb_drift_between(const struct tb_report *base, const struct tb_report *other);
/* The largest of those changes that points the way in which `row` moved from `base`; else 0. */
double tb_drift_for(const struct tb_drift *drift, const struct tb_row *base,
		    const struct tb_row *row);
