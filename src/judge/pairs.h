/*
 * The first step of judging: each row is paired with the base's row for the same work. Two reports,
 * the sides of one run, and the nodes of a fleet are all paired here.
 */
#pragma once

#include "report/gain.h"
#include "report/report.h"

/* How the samples of the two rows relate, which decides the test. */
enum tb_design {
	TB_SEPARATE_RUNS,
	TB_SAME_ROUNDS,	  /* sample i of each was measured in the same round */
	TB_AGAINST_FLEET, /* the base's one sample is the median of many nodes */
	TB_TRACED,	  /* the samples are the steps of two traces */
};

struct tb_pair {
	const struct tb_row *base, *other; /* borrowed; one of them may be NULL */
	enum tb_design design;
	double report;	  /* the position of the other's report among the compared ones, or NAN */
	const char *node; /* the other's, in a fleet */
	bool is_on_one_machine; /* or on two of one kind, so that their readings compare */
	bool is_in_guest;	/* of a hypervisor */
	double step, noise; /* of traces: what a change is a part of, and how runs differ in it */
	double drift;	    /* how far the machine itself moved, as the log of a cost */

	/* The judge sets the rest. */
	double own_margin, log_margin; /* the first is NAN if the usual one holds */
	enum tb_verdict verdict;
	enum tb_concern concern;
	bool cpus_moved;	   /* apart, between the two runs */
	char *reason;		   /* may be NULL */
	struct tb_shift shift;	   /* of the log of the cost; all NAN if the rows were not tested */
	struct tb_scatter scatter; /* of separate runs */
	double error_of_rounds;	   /* the shift's standard error, by the samples alone */
	double standard_error;	   /* the same, with the differences between runs */
	double least_change;	   /* that stands out from the differences between runs or nodes */
	double detectable;    /* the shift that would be called slower nine times in ten; or NAN */
	double rounds_needed; /* to settle an unresolved pair; else NAN */
};

struct tb_pairs {
	struct tb_pair *items;
	size_t count;
};

/*
 * Appends a pair for each row of `base`, then one for each row that only `other` has. Each starts
 * as a copy of `like`.
 */
void tb_pair_rows(struct tb_pairs *pairs, const struct tb_rows *base, const struct tb_rows *other,
		  const struct tb_pair *like);
/* Pairs each row that has `axis` with the one that has the first value of it. */
struct tb_pairs tb_pair_along(const struct tb_report *report, const char *axis);
void tb_pairs_free(struct tb_pairs *pairs);

/* Above 0 if a host decides the difference between these two runs. */
static inline double tb_host_deviation(const struct tb_pair *pair)
{
	return pair->is_in_guest && pair->design == TB_SEPARATE_RUNS
		       ? pair->other->traits.host_deviation
		       : 0;
}
