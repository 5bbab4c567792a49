/*
 * These functions read numbers from text, and write them for people to read. None of them
 * returns memory to free.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Digits only, to the end of the text. False for NULL. */
bool tb_parse_whole(const char *text, uint64_t *value);
/* A whole number that may end in Ki, Mi or Gi. */
bool tb_parse_size(const char *text, uint64_t *value);
/* A finite decimal number, to the end of the text. */
bool tb_parse_real(const char *text, double *value);
/* A count from a variable, which may have a sign and spaces around it. Else NAN, as for NULL. */
double tb_read_num_threads(const char *given);
/* The decimal number that `text` starts with, or NAN. */
double tb_leading_number(const char *text);

/* Returned by value, so that `tb_show_bytes(n).text` can be a printf argument. */
struct tb_shown {
	char text[64];
};

/* Three significant digits, with an exponent only at extreme sizes; "-" for NAN. */
struct tb_shown tb_show_number(double value);
/* With its unit. A time is scaled, and so is a large rate of things: "1.90 M kernels/s". */
struct tb_shown tb_show_quantity(double value, const char *unit);
struct tb_shown tb_show_bytes(double bytes);
/* A size that was asked for, without rounding: "4 MiB", or "4194305 B". */
struct tb_shown tb_show_size(double bytes);
/* A fraction as a whole percentage. */
struct tb_shown tb_show_share(double fraction);
/* Half an interval, as a fraction of its middle: "±2%". Empty for NAN. */
struct tb_shown tb_show_spread(double fraction);
/* The shortest text that reads back as the same double. */
struct tb_shown tb_show_exact(double value);
/* Nanoseconds in one `unit`, or NAN if it is no unit of time. */
double tb_unit_nanoseconds(const char *unit);
bool tb_is_time_unit(const char *unit);
