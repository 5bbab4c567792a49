#include "util/unicode.h"

static bool is_surrogate(uint32_t character)
{
	return character >= 0xD800 && character <= 0xDFFF;
}

uint32_t tb_utf8_next(const char **text)
{
	static const uint32_t smallest[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)(*text)++;
	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
		return TB_REPLACEMENT_CHARACTER;
	unsigned following = bytes[0] >= 0xF0 ? 3 : bytes[0] >= 0xE0 ? 2 : 1;
	uint32_t character = bytes[0] & (0x3FU >> following);
	for (unsigned i = 1; i <= following; i++) {
		if ((bytes[i] & 0xC0) != 0x80)
			return TB_REPLACEMENT_CHARACTER;
		character = character << 6 | (bytes[i] & 0x3F);
	}
	if (character < smallest[following] || character > 0x10FFFF || is_surrogate(character))
		return TB_REPLACEMENT_CHARACTER;
	*text += following;
	return character;
}

void tb_utf8_append(struct tb_text *text, uint32_t character)
{
	static const unsigned char lead[] = { 0, 0xC0, 0xE0, 0xF0 };
	unsigned following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
	char bytes[4];
	for (unsigned i = following; i > 0; i--, character >>= 6)
		bytes[i] = (char)(0x80 | (character & 0x3F));
	bytes[0] = (char)(lead[following] | character);
	tb_text_bytes(text, bytes, following + 1);
}

char *tb_utf8_valid(const char *text)
{
	struct tb_text valid = { 0 };
	while (*text)
		tb_utf8_append(&valid, tb_utf8_next(&text));
	return tb_text_take(&valid);
}

/* Controls, the marks that reverse the direction of text, and what XML cannot hold. */
static bool is_unprintable(uint32_t c)
{
	return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
	       (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

char *tb_printable(const char *text)
{
	struct tb_text safe = { 0 };
	while (*text) {
		uint32_t character = tb_utf8_next(&text);
		if (character == '\n' || character == '\t' || character == '\r')
			character = ' ';
		tb_utf8_append(&safe, is_unprintable(character) ? '?' : character);
	}
	return tb_text_take(&safe);
}

/* wcwidth() needs a UTF-8 locale to be installed; these ranges cover the common scripts. */
static size_t character_width(uint32_t c)
{
	if ((c >= 0x300 && c <= 0x36F) || (c >= 0x200B && c <= 0x200F) ||
	    (c >= 0xFE00 && c <= 0xFE0F))
		return 0;
	bool wide = (c >= 0x1100 && c <= 0x115F) || (c >= 0x2E80 && c <= 0xA4CF) ||
		    (c >= 0xAC00 && c <= 0xD7A3) || (c >= 0xF900 && c <= 0xFAFF) ||
		    (c >= 0xFF00 && c <= 0xFF60) || (c >= 0x1F300 && c <= 0x1FAFF) || c >= 0x20000;
	return wide ? 2 : 1;
}

size_t tb_display_width(const char *text)
{
	size_t width = 0;
	while (*text)
		width += character_width(tb_utf8_next(&text));
	return width;
}

static uint32_t utf16_unit(const unsigned char *bytes, bool big_endian)
{
	return (uint32_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

static char *from_utf16(const unsigned char *bytes, size_t length, bool big_endian)
{
	struct tb_text text = { 0 };
	for (size_t i = 0; i + 1 < length; i += 2) {
		uint32_t unit = utf16_unit(bytes + i, big_endian);
		uint32_t next = i + 3 < length ? utf16_unit(bytes + i + 2, big_endian) : 0;
		if (unit == 0) {
			free(text.data);
			return NULL;
		}
		if ((unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
			unit = 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF));
			i += 2;
		}
		if (i > 0 || unit != 0xFEFF)
			tb_utf8_append(&text, is_surrogate(unit) ? TB_REPLACEMENT_CHARACTER : unit);
	}
	return tb_text_take(&text);
}

char *tb_decode_text(const char *bytes, size_t length)
{
	const unsigned char *raw = (const unsigned char *)bytes;
	if (length >= 2 && ((raw[0] == 0xFF && raw[1] == 0xFE) || (raw[0] && !raw[1])))
		return from_utf16(raw, length, false);
	if (length >= 2 && ((raw[0] == 0xFE && raw[1] == 0xFF) || (!raw[0] && raw[1])))
		return from_utf16(raw, length, true);
	if (memchr(bytes, '\0', length))
		return NULL;
	size_t mark = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
	return tb_strndup(bytes + mark, length - mark);
}
