#include "stack/go_table.h"

#include "util/text.h"

#define MAGIC_1_18 0xFFFFFFF0
#define MAGIC_1_20 0xFFFFFFF1

enum { WORD = sizeof(uint64_t), ENTRY_BYTES = 8 };
/* The header's words, and a byte of the first. */
enum { FUNCTIONS = 1, TEXT = 3, NAMES, UNITS, FILES, VALUES, ENTRIES, INSTRUCTION_SIZE_BYTE = 6 };
/* Where a function's record has its offsets into the other parts. */
enum { NAME = 4, FRAME_SIZES = 16, FILE_NUMBERS = 20, LINES = 24, UNIT = 32 };

/* 0 beyond the table. */
static uint64_t number_at(const struct tb_go_table *table, uint64_t offset, size_t size)
{
	uint64_t number = 0;
	if (table->length >= size && offset <= table->length - size)
		memcpy(&number, table->bytes + offset, size);
	return number;
}

static uint64_t offset_at(const struct tb_go_table *table, uint64_t offset)
{
	return number_at(table, offset, sizeof(uint32_t));
}

static const char *text_at(const struct tb_go_table *table, uint64_t offset)
{
	return offset < table->length && memchr(table->bytes + offset, 0, table->length - offset)
		       ? (const char *)table->bytes + offset
		       : NULL;
}

static uint64_t header_word(const struct tb_go_table *table, uint64_t number)
{
	return number_at(table, number * WORD, WORD);
}

struct tb_go_table tb_go_table_of(const uint8_t *bytes, size_t length, uint64_t text)
{
	struct tb_go_table table = { bytes, length };
	if (offset_at(&table, 0) != MAGIC_1_18 && offset_at(&table, 0) != MAGIC_1_20)
		return (struct tb_go_table){ 0 };
	table.text = header_word(&table, TEXT) ? header_word(&table, TEXT) : text;
	table.functions = TB_MIN(header_word(&table, FUNCTIONS), length / ENTRY_BYTES);
	table.names = header_word(&table, NAMES);
	table.units = header_word(&table, UNITS);
	table.files = header_word(&table, FILES);
	table.values = header_word(&table, VALUES);
	table.entries = header_word(&table, ENTRIES);
	return table;
}

struct function {
	uint64_t start, end, record; /* the last is 0 if there is none */
};

static uint64_t start_of(const struct tb_go_table *table, uint64_t number)
{
	return table->text + offset_at(table, table->entries + number * ENTRY_BYTES);
}

static struct function function_at(const struct tb_go_table *table, uint64_t address)
{
	uint64_t low = 0, high = table->functions;
	if (high == 0 || address < start_of(table, 0) || address >= start_of(table, high))
		return (struct function){ 0 };
	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;
		if (start_of(table, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	uint64_t record = offset_at(table, table->entries + low * ENTRY_BYTES + sizeof(uint32_t));
	return (struct function){ start_of(table, low), start_of(table, high),
				  table->entries + record };
}

struct tb_symbol tb_go_function_at(const struct tb_go_table *table, uint64_t address)
{
	struct function function = function_at(table, address);
	if (!function.record)
		return (struct tb_symbol){ 0 };
	return (struct tb_symbol){ function.start, function.end - function.start,
				   text_at(table, table->names + offset_at(table, function.record +
											  NAME)) };
}

static uint64_t read_varint(const struct tb_go_table *table, uint64_t *offset)
{
	enum { BITS = 7, MORE = 1 << BITS, MOST_BITS = 32 };
	uint64_t value = 0, byte = MORE;
	for (unsigned shift = 0; (byte & MORE) && shift < MOST_BITS; shift += BITS) {
		byte = number_at(table, (*offset)++, 1);
		value |= (byte & (MORE - 1)) << shift;
	}
	return value;
}

/* A value, and the code that it holds for. */
struct stretch {
	int64_t value;
	uint64_t start, end;
};

/* Such a list has pairs of a zigzag step in the value and a step in the address. */
static struct stretch stretch_at(const struct tb_go_table *table, const struct function *function,
				 uint64_t list, uint64_t address)
{
	uint64_t offset = table->values + offset_at(table, function->record + list);
	struct stretch stretch = { -1, function->start, function->start };
	while (stretch.end <= address) {
		uint64_t step = read_varint(table, &offset);
		if (step == 0 && (stretch.end > function->start || offset > table->length))
			return (struct stretch){ -1 };
		stretch.value += step & 1 ? ~(int64_t)(step >> 1) : (int64_t)(step >> 1);
		stretch.start = stretch.end;
		stretch.end +=
			read_varint(table, &offset) * number_at(table, INSTRUCTION_SIZE_BYTE, 1);
	}
	return stretch;
}

bool tb_go_frame_rule(const struct tb_go_table *table, uint64_t address, struct tb_frame_rule *rule)
{
	struct function function = function_at(table, address);
	struct stretch size = function.record ? stretch_at(table, &function, FRAME_SIZES, address)
					      : (struct stretch){ -1 };
	if (size.value < 0 || size.value > INT32_MAX - WORD)
		return false;
	bool is_last =
		tb_has_word("runtime.goexit runtime.mstart runtime.mcall runtime.systemstack", " ",
			    tb_text_or(tb_go_function_at(table, address).name, "?"));
	*rule = (struct tb_frame_rule){ size.start, size.end,
					is_last ? TB_LAST_FRAME : TB_BASE_STACK_POINTER };
#ifdef __aarch64__
	rule->size = (int32_t)size.value;
	rule->return_offset = -rule->size;
#else
	rule->size = (int32_t)size.value + WORD;
	rule->return_offset = -WORD;
#endif
	return true;
}

struct tb_source_line tb_go_line_at(const struct tb_go_table *table, uint64_t address)
{
	struct function function = function_at(table, address);
	if (!function.record)
		return (struct tb_source_line){ 0 };
	int64_t own_file = stretch_at(table, &function, FILE_NUMBERS, function.start).value;
	struct stretch file = stretch_at(table, &function, FILE_NUMBERS, address);
	/* Inlined code follows a mark that has the line of its call. */
	while (file.value != own_file && file.start > function.start) {
		address = file.start - 1;
		file = stretch_at(table, &function, FILE_NUMBERS, address);
	}
	uint64_t unit = offset_at(table, function.record + UNIT) + (uint64_t)own_file;
	uint64_t path = offset_at(table, table->units + sizeof(uint32_t) * unit);
	return (struct tb_source_line){
		text_at(table, table->files + path),
		(unsigned)TB_MAX(stretch_at(table, &function, LINES, address).value, 0)
	};
}
