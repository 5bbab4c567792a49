/*
 * What a report concludes: findings, and recommended counts. The rules in advice/ make them, and
 * data/report.schema.json describes each field.
 */
#pragma once

#include "util/record.h"

enum tb_severity { TB_INFO, TB_WARNING, TB_ERROR };
/* In the order of the enum, then NULL. */
extern const char *const tb_severity_names[];

struct tb_finding {
	struct tb_record record;
	char *id;
	enum tb_severity severity;
	char *message, *fix;
};

/* The smallest value of an axis that comes close to the best. */
struct tb_recommendation {
	struct tb_record record;
	char *id, *benchmark, *axis;
	double value, best, least, gain;
	/* Only for a count of threads, where `limit` is set. */
	char *pool;
	double rule_of_thumb;
	char *limit, *evidence;
	bool headline;
	/* Only for the user's program, where `paste` is set. */
	double serial_fraction, gain_over_inherit;
	char *paste;
};

extern const struct tb_type tb_finding_type, tb_recommendation_type;
