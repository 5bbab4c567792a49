/* CPython's three formats for the table from instructions to lines. */
#include "stack/python.h"

enum { INSTRUCTION_BYTES = 2 };

/* Pairs of a step in bytes and a signed step in lines. */
static int line_by_pairs(const uint8_t *table, size_t length, uint64_t offset, bool steps_first)
{
	enum { NO_LINE = -128 };
	int line = 0;
	uint64_t at = 0;
	for (size_t i = 0; i + 1 < length; i += 2) {
		int step = table[i + 1] < 0x80 ? table[i + 1] : table[i + 1] - 0x100;
		at += table[i];
		if (at > offset && !steps_first)
			break;
		line += steps_first && step == NO_LINE ? 0 : step;
		if (at > offset)
			break;
	}
	return line;
}

/* Six bits a byte, the lowest first, with the sign in the lowest bit. */
static int signed_varint(const uint8_t *at, const uint8_t *end)
{
	enum { BITS = 6, MORE = 1 << BITS, MOST_BITS = 24 };
	unsigned value = 0;
	for (unsigned shift = 0; at < end && shift < MOST_BITS; shift += BITS) {
		value |= (unsigned)(*at & (MORE - 1)) << shift;
		if (!(*at++ & MORE))
			break;
	}
	return value & 1 ? -(int)(value >> 1) : (int)(value >> 1);
}

/* An entry starts with a byte of 1, four bits for its form, and three for its instructions. */
static int line_by_entries(const uint8_t *table, size_t length, uint64_t offset)
{
	enum { START = 0x80, SAME_LINE = 10, TWO_LINES_ON = 12, NO_COLUMNS, LONG_FORM };
	int64_t line = 0;
	uint64_t at = 0;
	for (size_t i = 0; i < length && at <= offset; i++) {
		if (!(table[i] & START))
			continue;
		int form = table[i] >> 3 & 0xF;
		if (form >= SAME_LINE && form <= TWO_LINES_ON)
			line += form - SAME_LINE;
		else if (form == NO_COLUMNS || form == LONG_FORM)
			line += signed_varint(table + i + 1, table + length);
		at += INSTRUCTION_BYTES * (uint64_t)((table[i] & 7) + 1);
	}
	return (int)line;
}

int tb_python_line_at(unsigned minor, const uint8_t *table, size_t length, uint64_t offset)
{
	return minor >= 11 ? line_by_entries(table, length, offset)
			   : line_by_pairs(table, length, offset, minor == 10);
}
