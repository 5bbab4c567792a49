#include "report/readings.h"

#include <math.h>

#include "stats/summary.h"
#include "util/fields.h"

#define TB_TABLES_OF "report/readings.def"
#include "util/record_rows.h"

struct tb_state tb_unknown_state(void)
{
	return tb_state_at(&(struct tb_readings){ 0 }, 0);
}

bool tb_has_readings(const struct tb_readings *readings)
{
	for (size_t kind = 0; kind < TB_READINGS; kind++)
		TB_EACH(value, &readings->of[kind])
			if (*value > 0)
				return true;
	return false;
}

void tb_readings_add(struct tb_readings *readings, const struct tb_state *state)
{
	for (size_t kind = 0; kind < TB_READINGS; kind++)
		*TB_PUSH(&readings->of[kind]) = state->of[kind];
}

struct tb_state tb_state_at(const struct tb_readings *readings, size_t sample)
{
	struct tb_state state;
	for (size_t kind = 0; kind < TB_READINGS; kind++) {
		const struct tb_numbers *values = &readings->of[kind];
		bool is_known = sample < values->count && values->items[sample] > 0;
		state.of[kind] = is_known ? values->items[sample] : NAN;
	}
	return state;
}

void tb_readings_extend(struct tb_readings *readings, const struct tb_readings *from, size_t first,
			size_t count)
{
	for (size_t i = first; i < first + count; i++) {
		struct tb_state state = tb_state_at(from, i);
		tb_readings_add(readings, &state);
	}
}

struct tb_numbers tb_known_readings(const struct tb_readings *readings, enum tb_reading_kind kind)
{
	struct tb_numbers known = { 0 };
	TB_EACH(value, &readings->of[kind])
		if (*value > 0)
			*TB_PUSH(&known) = *value;
	return known;
}

struct tb_state tb_usual_state(const struct tb_readings *readings)
{
	struct tb_state state;
	for (enum tb_reading_kind kind = 0; kind < TB_READINGS; kind++) {
		struct tb_numbers known = tb_known_readings(readings, kind);
		state.of[kind] = tb_median(known.items, known.count);
		free(known.items);
	}
	return state;
}

void tb_readings_free(struct tb_readings *readings)
{
	tb_record_free(&tb_readings_type, readings);
	*readings = (struct tb_readings){ 0 };
}
