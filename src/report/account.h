/*
 * Where a watched program's CPU-seconds went: shares of its budget times the wall time, which sum
 * to 1, and the places in its code that they belong to.
 */
#pragma once

#include "util/dict.h"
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

/* The kinds of a hang. */
#define TB_HANG_ALL_WAIT "all-wait"
#define TB_HANG_DEADLOCK "deadlock"
#define TB_HANG_LOST_THREADS "lost-threads"
#define TB_HANG_LOST_TEAM "lost-team"

/* The parts of some uses that have findings of their own. */
enum tb_part {
	TB_NO_PART,
	TB_PART_SLOW_BLAS,
	TB_PART_STARTUP,
	TB_PART_GC,
	TB_PART_SCHEDULER,
	TB_PART_PICKLING,
	TB_PART_TURNS,
	TB_PART_BOTTLENECK,
	TB_PART_SLEEP,
	TB_PART_BLOCKED_LOOP,
	TB_PARTS
};

/* A use and a part of it, or TB_NO_PART for what is in none of its parts. */
struct tb_portion {
	enum tb_use use;
	enum tb_part part;
};

TB_NAMED_VECTOR(tb_portion_list, struct tb_portion);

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

/* Each use, followed by its parts. Free `items`. */
struct tb_portion_list tb_all_portions(void);
struct tb_portion tb_portion_of_part(enum tb_part part);
/* No part for a name that is none. */
struct tb_portion tb_portion_named(enum tb_use use, const char *part);
/* Its key in JSON; NULL for no part. */
const char *tb_part_name(enum tb_part part);
const char *tb_portion_title(struct tb_portion portion);
const char *tb_portion_in_words(struct tb_portion portion);
double tb_share_of(const struct tb_time_facts *time, const struct tb_account_facts *account,
		   struct tb_portion portion);
bool tb_is_place_of(const struct tb_place *place, struct tb_portion portion);
/* The largest of that use, in whatever part; or NULL. */
const struct tb_place *tb_top_place(const struct tb_places *places, enum tb_use cause);
const struct tb_place *tb_top_place_of(const struct tb_places *places, struct tb_portion portion);

/* New strings, such as "update_index (libdb.so)" or "load (data.py:12)". NULL gives NULL. */
char *tb_place_in_words(const struct tb_place *place);
char *tb_wait_in_words(const struct tb_wait *wait);
