/*
 * The ledger holds CPU time by cause and by stack, in bounded memory. Its causes are finer than
 * the report's uses, into which watch/account_facts.c turns them.
 */
#pragma once

#include <stdint.h>

#include "util/index.h"

enum tb_cause {
	TB_FOR_WORK,
	TB_FOR_SLOW_BLAS,
	TB_FOR_STARTUP, /* of processes, and Python's imports */
	TB_FOR_SPINNING,
	TB_FOR_FORK_JOIN,
	TB_FOR_CROWDING, /* waiting for a thread that lost its CPU to the program's own threads */
	TB_FOR_GC,
	TB_FOR_SCHEDULER,
	TB_FOR_PICKLING,
	TB_FOR_SYSTEM,
	TB_FOR_DENIAL,
	TB_FOR_LOCK,
	TB_FOR_TURNS,
	TB_FOR_GIL,
	TB_FOR_IO,
	TB_FOR_IO_STALL, /* the rest of the budget, while all that could run waits for I/O */
	TB_FOR_IMBALANCE,
	TB_FOR_BOTTLENECK,
	TB_FOR_SERIAL,
	TB_FOR_LONE_THREAD, /* the rest of the budget, while one thread runs */
	TB_FOR_IDLENESS,
	TB_FOR_SLEEP, /* the rest of the budget, while the program sleeps by its own choice */
	TB_FOR_BLOCKED_LOOP, /* the same, in a task of an event loop */
	TB_FOR_UNSEEN_CODE,
	TB_FOR_UNSEEN_PHASE,
	TB_FOR_UNSEEN_SLEEP,
	TB_FOR_UNSEEN_MOMENT,
	TB_CAUSES
};

struct tb_booking {
	enum tb_cause cause;
	uint32_t stack;
	uint32_t other; /* the stack of a lock's holder; for another cause, of one that waits for it
			 */
	double amount;
};

struct tb_bookings {
	struct tb_booking *items;
	size_t count;
};

/* All zeros is an empty ledger. */
struct tb_ledger {
	double totals[TB_CAUSES];
	struct tb_index keys;
	struct tb_bookings by_stack; /* one for each key */
};

/* The amount is in nanoseconds. One that is not positive is ignored. */
void tb_book(struct tb_ledger *ledger, struct tb_booking booking);
/* Books `ns` to `cause`, shared among the stacks of `like` by their amounts. */
void tb_book_like(struct tb_ledger *ledger, enum tb_cause cause, double ns,
		  const struct tb_bookings *like);
double tb_bookings_sum(const struct tb_bookings *bookings);
void tb_ledger_free(struct tb_ledger *ledger);
