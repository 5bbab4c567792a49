/*
 * A row's id holds "/" and "%" from names and values as "%2F" and "%25". People type and read the
 * characters themselves.
 */
#pragma once

/* A new string with those two codes undone. Any other "%" stays. */
char *tb_percent_decode(const char *text);
