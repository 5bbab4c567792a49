/*
 * A Go program keeps its functions' names, lines and frame sizes in a table, also when it is
 * stripped. This reads the formats of Go 1.18 on, and trusts no offset in them.
 */
#pragma once

#include "stack/elf.h"

/* It borrows the bytes. All zeros for a file that has no such table. */
struct tb_go_table {
	const uint8_t *bytes;
	uint64_t length, text, functions;
	uint64_t names, units, files, values, entries; /* where each part starts */
};

/* `text` is where the code starts, for a table that does not say. */
struct tb_go_table tb_go_table_of(const uint8_t *bytes, size_t length, uint64_t text);
/* Its name is NULL if no Go function holds the address. */
struct tb_symbol tb_go_function_at(const struct tb_go_table *table, uint64_t address);
bool tb_go_frame_rule(const struct tb_go_table *table, uint64_t address,
		      struct tb_frame_rule *rule);
/* In the function's own file, so for inlined code that of the call. Its path may be NULL. */
struct tb_source_line tb_go_line_at(const struct tb_go_table *table, uint64_t address);
