/* The copies of the user's server, which stay up while a job, their load, runs. */
#pragma once

#include <regex.h>

#include "process/copy.h"

struct tb_servers {
	struct tb_copies copies;
	struct tb_numbers ports; /* one for each copy */
	regex_t *ready;		 /* if NULL, a copy is ready when its port accepts */
	double timeout_seconds;	 /* for becoming ready */
	double stop_seconds;	 /* for shutting down */
	struct tb_listening listening;
};

/* Waits until all are ready. Call tb_servers_end() even after a failure. */
bool tb_servers_start(struct tb_servers *servers, bool echo, struct tb_error *err);
/* Reads their logs. False if one has failed. */
bool tb_servers_tend(struct tb_servers *servers, struct tb_error *err);
/* The same once the load has ended, when it also shows that a daemon has gone. */
bool tb_servers_are_up(struct tb_servers *servers, struct tb_error *err);
/* Ends them with all their children, and frees the members. False if any had to be killed. */
bool tb_servers_end(struct tb_servers *servers);
