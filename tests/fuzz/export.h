/* Turns the fuzzer's text into an export of Nsight Systems, so that its values get past SQLite. */
#pragma once

/* Each line is a row: its table's digit, and then its values. Returns the path of a new file. */
char *write_export(const char *text);
