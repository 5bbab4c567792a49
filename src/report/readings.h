/*
 * A host moves a guest's CPUs, changes their clock and runs other guests beside them. Readings show
 * that. The code under test does not run while one is taken, so it cannot change them.
 */
#pragma once

#include "util/alloc.h"
#include "util/record.h"

enum tb_reading_kind {
	TB_LINE_NS,
	TB_CHAIN_NS,
	TB_WIDE_NS,
	TB_ATOMIC_NS,
	TB_SLOWEST_ATOMIC_NS,
	TB_OWN_ATOMIC_NS,
	TB_OWN_CALL_NS,
	TB_READINGS,
};

/* One reading of each kind, or NAN. */
struct tb_state {
	double of[TB_READINGS];
};

#define TB_STRUCTS_OF "report/readings.def"
#include "util/record_rows.h"

struct tb_state tb_unknown_state(void);
bool tb_has_readings(const struct tb_readings *readings);
void tb_readings_add(struct tb_readings *readings, const struct tb_state *state);
/* The state under that sample. */
struct tb_state tb_state_at(const struct tb_readings *readings, size_t sample);
/* Appends the states under `count` samples, from `first` on. */
void tb_readings_extend(struct tb_readings *readings, const struct tb_readings *from, size_t first,
			size_t count);
/* The median of each kind. */
struct tb_state tb_usual_state(const struct tb_readings *readings);
/* Those of one kind that are known. The caller frees `items`. */
struct tb_numbers tb_known_readings(const struct tb_readings *readings, enum tb_reading_kind kind);
void tb_readings_free(struct tb_readings *readings);
