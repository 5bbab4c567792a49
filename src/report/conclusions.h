/*
 * What a report concludes: findings, and recommended counts. The rules in advice/ make them, and
 * data/report.schema.json describes each field.
 */
#pragma once

#include "report/account.h"
#include "stats/summary.h"
#include "util/record.h"

enum tb_severity { TB_INFO, TB_WARNING, TB_ERROR };
/* In the order of the enum, then NULL. */
extern const char *const tb_severity_names[];

struct tb_finding {
	struct tb_record record;
	char *id;
	enum tb_severity severity;
	char *message, *fix;
	double cost; /* the share of time that it loses, or 0; not stored, since it only orders them
		      */
};

/* The smallest value of an axis that no larger one clearly beats. */
struct tb_recommendation {
	struct tb_record record;
	char *id, *benchmark, *axis;
	char *title; /* the work in words, or NULL */
	double value, best, least, gain;
	struct tb_interval interval; /* of the gain */
	char *note;		     /* the evidence, in words */
	bool cannot_tell;	     /* the rounds were too few to show any gain */
	bool headline;		     /* the text shows it */
	/* Only for a count of threads, where `limit` is set. */
	char *pool;
	double rule_of_thumb;
	char *limit, *evidence;
	double serial_fraction; /* only for the user's program */
	struct tb_speedup_stack stack;
};

extern const struct tb_type tb_finding_type, tb_recommendation_type;
