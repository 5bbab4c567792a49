/*
 * Reads the state of the machine, in about 0.1 ms. Threads take all the chosen CPUs at once, and
 * so displace whatever spins there: the measured code never runs beside a reading.
 */
#pragma once

#include "probe/machine.h"
#include "report/readings.h"

struct tb_sensor;

/* Every hardware thread of a few cores; none where threads are scarce or cannot be bound.
 * The caller frees `items`. */
struct tb_numbers tb_cpus_to_read(const struct tb_machine *machine);
/* Its threads sleep between readings. The caller calls tb_sensor_end(). */
struct tb_sensor *tb_sensor_start(const struct tb_numbers *cpus);
void tb_sensor_read_before(struct tb_sensor *sensor);
void tb_sensor_read_after(struct tb_sensor *sensor);
/* Frees it, and returns the geometric mean of the two readings; NAN where neither was taken. */
struct tb_state tb_sensor_end(struct tb_sensor *sensor);
