/*
 * What the runner and a child process say to each other for one observation: a request (see
 * trial.h) and a reply. They are JSON only on the way.
 */
#pragma once

#include "bench/support/trial.h"
#include "report/row.h"
#include "report/watch.h"
#include "run/work.h"

#define TB_OBSERVE_ROLE "observe"

struct tb_reply {
	struct tb_record record;
	enum tb_status status;
	double value;
	char *reason, *fix; /* unless it is ok */
	char *absent;	    /* of a skip: the axis whose value cannot be had here */
	bool absence_may_pass, was_cut_off;
	struct tb_counters counters;
	struct tb_details details;
	struct tb_rows figures;	   /* the program's own, with one sample each */
	char *doubt;		   /* a warning about how one of them was read, or NULL */
	struct tb_work_signs work; /* if its output was kept */
	struct tb_strings code_files;
	struct tb_numbers pair_values;
	struct tb_watch_facts watch; /* of a diagnosis */
};

extern const struct tb_type tb_request_type, tb_reply_type;
