#include "account/ledger.h"

#include <stdio.h>

/* Past this, a new stack adds only to the totals. */
enum { MOST_BOOKINGS = 32768 };

void tb_book(struct tb_ledger *ledger, struct tb_booking booking)
{
	if (!(booking.amount > 0))
		return;
	ledger->totals[booking.cause] += booking.amount;
	if (!booking.stack)
		return;
	char key[32];
	snprintf(key, sizeof(key), "%x %x %x", booking.cause, booking.stack, booking.other);
	size_t number = tb_index_find(&ledger->keys, key);
	if (number != TB_NOT_FOUND) {
		ledger->by_stack.items[number].amount += booking.amount;
	} else if (ledger->by_stack.count < MOST_BOOKINGS) {
		tb_index_add(&ledger->keys, key);
		*TB_PUSH(&ledger->by_stack) = booking;
	}
}

double tb_bookings_sum(const struct tb_bookings *bookings)
{
	double sum = 0;
	TB_EACH(booking, bookings)
		sum += booking->amount;
	return sum;
}

void tb_book_like(struct tb_ledger *ledger, enum tb_cause cause, double ns,
		  const struct tb_bookings *like)
{
	double sum = tb_bookings_sum(like);
	if (!(sum > 0)) {
		tb_book(ledger, (struct tb_booking){ cause, .amount = ns });
		return;
	}
	TB_EACH(each, like)
		tb_book(ledger, (struct tb_booking){ cause, each->stack,
						     .amount = ns * each->amount / sum });
}

void tb_ledger_free(struct tb_ledger *ledger)
{
	tb_index_free(&ledger->keys);
	free(ledger->by_stack.items);
}
