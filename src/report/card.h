/*
 * The machine's card: its headline figures, which a report keeps under "summary". advice/card.h
 * makes it from a run's rows.
 */
#pragma once

#include "stats/summary.h"
#include "util/record.h"
#include "util/text.h"

struct tb_card {
	struct tb_figure *items;
	size_t count;
};

#define TB_STRUCTS_OF "report/card.def"
#include "util/record_rows.h"

/* NULL if it has none with that id. */
const struct tb_figure *tb_figure_named(const struct tb_card *card, const char *id);
