/*
 * Where a watched program's CPU-seconds went: shares of its budget times the wall time, which sum
 * to 1, and the places in its code that they belong to.
 */
#pragma once

#include "util/record.h"
#include "util/text.h"

enum tb_use {
	TB_USE_WORK,
	TB_USE_RUNTIME,
	TB_USE_SYSTEM,
	TB_USE_DENIED,
	TB_USE_LOCK,
	TB_USE_GIL,
	TB_USE_IO,
	TB_USE_IMBALANCE,
	TB_USE_SERIAL,
	TB_USE_IDLE,
	TB_USE_UNEXPLAINED,
	TB_USES
};

/* The function of a place at which Python imports a module. */
#define TB_IMPORTING "import"

struct tb_places {
	struct tb_place *items;
	size_t count;
};

/* A cause of missing speed-up that is not a use. */
#define TB_INFLATION "inflation"

#define TB_STRUCTS_OF "report/account.def"
#include "util/record_rows.h"

/* In the order of the enum, then NULL. */
extern const char *const tb_use_names[];

/* As a table names it. */
const char *tb_use_title(enum tb_use use);
/* What follows "the rest", such as "waited for a lock". */
const char *tb_use_in_words(enum tb_use use);
/* The title for a missing speed-up's cause. */
const char *tb_missing_title(const char *cause);
/* The largest use other than work. */
enum tb_use tb_largest_loss(const struct tb_time_facts *time);
/* The largest of that cause, or NULL. */
const struct tb_place *tb_top_place(const struct tb_places *places, enum tb_use cause);
/* A new string, such as "update_index (libdb.so)". NULL gives NULL. */
char *tb_place_in_words(const struct tb_place *place);
