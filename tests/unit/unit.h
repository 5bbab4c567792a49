#pragma once

#include <check.h>

#include "util/alloc.h"

/* Each test file defines this. */
void add_tests(TCase *tests);

#define ADD_TABLE(tests, test, table) tcase_add_loop_test(tests, test, 0, (int)TB_COUNT(table))

/* Compares a string that the caller owns, and frees it. */
#define ASSERT_TAKEN(owned, wanted)               \
	do {                                      \
		char *taken = (owned);            \
		ck_assert_pstr_eq(taken, wanted); \
		free(taken);                      \
	} while (0)
