#include "util/unicode.h"

#include <errno.h>
#include <iconv.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD, MAX_UTF8_BYTES = 4 };

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

int32_t tb_utf8_next(const char **text)
{
	int32_t character;
	utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*text,
						   strnlen(*text, MAX_UTF8_BYTES), &character);
	if (length <= 0) {
		*text += 1;
		return REPLACEMENT_CHARACTER;
	}
	*text += length;
	return character;
}

static void append_character(struct tb_text *text, int32_t character)
{
	uint8_t bytes[MAX_UTF8_BYTES];
	size_t length = (size_t)utf8proc_encode_char(character, bytes);
	tb_text_bytes(text, (const char *)bytes, length);
}

char *tb_utf8_valid(const char *text)
{
	struct tb_text valid = { 0 };
	while (*text)
		append_character(&valid, tb_utf8_next(&text));
	return tb_text_take(&valid);
}

static bool is_unprintable(int32_t character)
{
	/* XML cannot hold these two. */
	if (character == 0xFFFE || character == 0xFFFF)
		return true;
	const utf8proc_property_t *property = utf8proc_get_property(character);
	switch (property->category) {
	case UTF8PROC_CATEGORY_CC: /* controls */
	case UTF8PROC_CATEGORY_ZL: /* the line separator */
	case UTF8PROC_CATEGORY_ZP: /* the paragraph separator */
		return true;
	default:
		break;
	}
	/* The marks that change the direction of the text after them. */
	switch (property->bidi_class) {
	case UTF8PROC_BIDI_CLASS_LRE:
	case UTF8PROC_BIDI_CLASS_RLE:
	case UTF8PROC_BIDI_CLASS_LRO:
	case UTF8PROC_BIDI_CLASS_RLO:
	case UTF8PROC_BIDI_CLASS_PDF:
	case UTF8PROC_BIDI_CLASS_LRI:
	case UTF8PROC_BIDI_CLASS_RLI:
	case UTF8PROC_BIDI_CLASS_FSI:
	case UTF8PROC_BIDI_CLASS_PDI:
		return true;
	default:
		return false;
	}
}

char *tb_printable(const char *text)
{
	struct tb_text safe = { 0 };
	while (*text) {
		int32_t character = tb_utf8_next(&text);
		if (character == '\n' || character == '\t' || character == '\r')
			character = ' ';
		else if (is_unprintable(character))
			character = '?';
		append_character(&safe, character);
	}
	return tb_text_take(&safe);
}

size_t tb_display_width(const char *text)
{
	size_t width = 0;
	while (*text)
		width += (size_t)utf8proc_charwidth(tb_utf8_next(&text));
	return width;
}

size_t tb_fitting_bytes(const char *text, size_t columns)
{
	const char *end = text;
	size_t width = 0;
	while (*end) {
		const char *next = end;
		width += (size_t)utf8proc_charwidth(tb_utf8_next(&next));
		if (width > columns)
			break;
		end = next;
	}
	return (size_t)(end - text);
}

/* By its byte-order mark. */
static const char *utf16_encoding(const char *bytes, size_t length)
{
	if (length < 2)
		return NULL;
	if (memcmp(bytes, "\xFF\xFE", 2) == 0)
		return "UTF-16LE";
	if (memcmp(bytes, "\xFE\xFF", 2) == 0)
		return "UTF-16BE";
	return NULL;
}

const char *tb_after_byte_order_mark(const char *text)
{
	return tb_text_or(tb_after(text, UTF8_BYTE_ORDER_MARK), text);
}

static char *copy_without_mark(const char *utf8, size_t length)
{
	if (memchr(utf8, '\0', length))
		return NULL;
	size_t mark = strlen(UTF8_BYTE_ORDER_MARK);
	if (length < mark || memcmp(utf8, UTF8_BYTE_ORDER_MARK, mark) != 0)
		mark = 0;
	return tb_strndup(utf8 + mark, length - mark);
}

static char *from_utf16(const char *encoding, const char *bytes, size_t length)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	if ((intptr_t)converter == -1)
		return NULL;
	/* Two bytes of UTF-16 become at most three of UTF-8. */
	size_t room = length / 2 * 3;
	char *utf8 = tb_alloc(room, 1);
	char *in = (char *)bytes;
	char *out = utf8;
	char *text = NULL;
	/* EINVAL means half a character at the end, such as a newline that a shell appended. */
	if (iconv(converter, &in, &length, &out, &room) != (size_t)-1 || errno == EINVAL)
		text = copy_without_mark(utf8, (size_t)(out - utf8));
	free(utf8);
	iconv_close(converter);
	return text;
}

char *tb_decode_text(const char *bytes, size_t length)
{
	const char *encoding = utf16_encoding(bytes, length);
	if (encoding)
		return from_utf16(encoding, bytes, length);
	return copy_without_mark(bytes, length);
}

static const char *past_bytes(const char *text, char least, char most)
{
	while (*text >= least && *text <= most)
		text++;
	return text;
}

/* By ECMA-48. `text` is what follows the escape character. */
static const char *past_escape(const char *text)
{
	if (*text == ']') {
		text += strcspn(text, "\a\033");
		return *text == '\a' ? text + 1 : text;
	}
	if (*text == '[')
		text = past_bytes(text + 1, '0', '?');
	text = past_bytes(text, ' ', '/');
	return *text ? text + 1 : text;
}

char *tb_without_escapes(const char *text)
{
	struct tb_text plain = { 0 };
	while (*text) {
		size_t length = strcspn(text, "\033");
		tb_text_bytes(&plain, text, length);
		text = text[length] ? past_escape(text + length + 1) : text + length;
	}
	return tb_text_take(&plain);
}

char *tb_utf8_escaped(const char *text)
{
	struct tb_text valid = { 0 };
	while (*text) {
		const char *start = text;
		tb_utf8_next(&text);
		unsigned char first = (unsigned char)*start;
		if (text == start + 1 && first > INT8_MAX)
			tb_text_add(&valid, "\\x%02X", first);
		else
			tb_text_bytes(&valid, start, (size_t)(text - start));
	}
	return tb_text_take(&valid);
}
