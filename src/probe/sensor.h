/* Reads the state of the machine, in about 0.2 ms for each pair of CPUs. */
#pragma once

#include "probe/machine.h"
#include "report/readings.h"

enum { TB_MOST_SENSED_CPUS = 6 };

/* A run always reads the same CPUs, so that the readings of all its rows compare. */
struct tb_sensor {
	int cpus[TB_MOST_SENSED_CPUS];
	size_t count;
	struct tb_state last;
	int64_t last_ns;
};

struct tb_sensor tb_sensor_for(const struct tb_machine *machine);
/* Only while none of the measured processes is running. */
struct tb_state tb_sensor_read(struct tb_sensor *sensor);
/* The last reading, if it was taken just now; else a new one. */
struct tb_state tb_sensor_recent(struct tb_sensor *sensor);
/* The geometric mean of the two. */
struct tb_state tb_state_between(const struct tb_state *before, const struct tb_state *after);
