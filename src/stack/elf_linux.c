#include "stack/elf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "stack/go_table.h"
#include "util/text.h"

/* DWARF's numbers for the registers. */
#ifdef __aarch64__
enum { FRAME_POINTER = 29, STACK_POINTER = 31 };
#else
enum { FRAME_POINTER = 6, STACK_POINTER = 7 };
#endif

struct tb_elf {
	int fd;
	Elf *file;
	Dwarf_CFI *rules;
	Elf_Scn *table; /* of symbols: the full one, else the dynamic one */
	GElf_Shdr table_header;
	Dwarf *lines;
	struct tb_go_table go;
	Elf_Data *starts; /* .eh_frame_hdr, which lists the functions */
	uint64_t starts_address;
	bool has_read_rules, has_read_lines, has_read_functions;
	TB_VECTOR(struct tb_symbol) functions;
};

static void find_symbol_table(struct tb_elf *elf)
{
	for (Elf_Scn *section = elf_nextscn(elf->file, NULL); section;
	     section = elf_nextscn(elf->file, section)) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header) || header.sh_entsize == 0)
			continue;
		if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !elf->table)) {
			elf->table = section;
			elf->table_header = header;
		}
	}
}

/* NULL if there is none. */
static Elf_Scn *find_section(struct tb_elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;
	if (!elf || elf_getshdrstrndx(elf->file, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->file, section));)
		if (gelf_getshdr(section, header) &&
		    tb_equal(elf_strptr(elf->file, names, header->sh_name), name))
			return section;
	return NULL;
}

struct tb_symbol tb_elf_section(struct tb_elf *elf, const char *name)
{
	GElf_Shdr header;
	return find_section(elf, name, &header)
		       ? (struct tb_symbol){ header.sh_addr, header.sh_size }
		       : (struct tb_symbol){ 0 };
}

static void find_go_table(struct tb_elf *elf)
{
	GElf_Shdr header;
	Elf_Scn *section = find_section(elf, ".gopclntab", &header);
	Elf_Data *data = elf_getdata(
		section ? section : find_section(elf, ".data.rel.ro.gopclntab", &header), NULL);
	if (data && data->d_buf)
		elf->go = tb_go_table_of(data->d_buf, data->d_size,
					 tb_elf_section(elf, ".text").start);
}

bool tb_elf_is_go(const struct tb_elf *elf)
{
	return elf && elf->go.bytes;
}

/* Not mapped, since a mapping faults if the user overwrites the file. */
struct tb_elf *tb_elf_open(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	struct tb_elf *elf = tb_alloc(1, sizeof(*elf));
	elf->fd = fd;
	elf->file = elf_begin(fd, ELF_C_READ, NULL);
	if (gelf_getclass(elf->file) != ELFCLASS64) {
		tb_elf_close(elf);
		return NULL;
	}
	find_symbol_table(elf);
	find_go_table(elf);
	return elf;
}

void tb_elf_close(struct tb_elf *elf)
{
	if (!elf)
		return;
	dwarf_cfi_end(elf->rules);
	dwarf_end(elf->lines);
	elf_end(elf->file);
	close(elf->fd);
	free(elf->functions.items);
	free(elf);
}

bool tb_elf_needs(struct tb_elf *elf, bool (*test)(const char *library))
{
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf->file, section));) {
		GElf_Shdr header;
		GElf_Dyn entry;
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
			continue;
		for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
			const char *name = elf_strptr(elf->file, header.sh_link, entry.d_un.d_val);
			if (entry.d_tag == DT_NEEDED && name && test(name))
				return true;
		}
	}
	return false;
}

uint64_t tb_elf_address_of(struct tb_elf *elf, uint64_t offset)
{
	GElf_Phdr segment;
	for (int i = 0; elf && gelf_getphdr(elf->file, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    offset < segment.p_offset + segment.p_filesz)
			return segment.p_vaddr - segment.p_offset + offset;
	return offset;
}

/* Returns false if the register is lost for good, as the return address is in the last frame. */
static bool find_saved(Dwarf_Frame *frame, int number, int32_t *offset)
{
	Dwarf_Op room[3], *steps;
	size_t count;
	if (dwarf_frame_register(frame, number, room, &steps, &count) != 0)
		return false;
	if (count == 2 && steps[0].atom == DW_OP_call_frame_cfa &&
	    steps[1].atom == DW_OP_plus_uconst)
		*offset = (int32_t)steps[1].number;
	return count > 0 || !steps;
}

static void find_base(Dwarf_Frame *frame, struct tb_frame_rule *rule)
{
	Dwarf_Op *steps;
	size_t count;
	if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count == 0)
		return;
	/* The linker's table has a formula, which gives this but while a symbol is first bound. */
	if (count > 2 && steps[0].atom == DW_OP_breg0 + STACK_POINTER &&
	    steps[0].number == sizeof(uint64_t)) {
		rule->base = TB_BASE_STACK_POINTER;
		rule->size = sizeof(uint64_t);
	}
	if (count != 1 || steps[0].atom != DW_OP_bregx)
		return;
	rule->size = (int32_t)steps[0].number2;
	if (steps[0].number == STACK_POINTER)
		rule->base = TB_BASE_STACK_POINTER;
	else if (steps[0].number == FRAME_POINTER)
		rule->base = TB_BASE_FRAME_POINTER;
}

bool tb_elf_frame_rule(struct tb_elf *elf, uint64_t address, struct tb_frame_rule *rule)
{
	if (!elf)
		return false;
	if (tb_go_frame_rule(&elf->go, address, rule))
		return true;
	if (!elf->has_read_rules)
		elf->rules = dwarf_getcfi_elf(elf->file);
	elf->has_read_rules = true;
	Dwarf_Frame *frame;
	if (!elf->rules || dwarf_cfi_addrframe(elf->rules, address, &frame) != 0)
		return false;
	*rule = (struct tb_frame_rule){ 0 };
	int return_register = dwarf_frame_info(frame, &rule->start, &rule->end, NULL);
	find_base(frame, rule);
	find_saved(frame, FRAME_POINTER, &rule->frame_pointer_offset);
	if (!find_saved(frame, return_register, &rule->return_offset))
		rule->base = TB_LAST_FRAME;
	free(frame);
	return rule->start <= address && address < rule->end;
}

size_t tb_elf_symbol_count(const struct tb_elf *elf)
{
	return elf && elf->table ? elf->table_header.sh_size / elf->table_header.sh_entsize : 0;
}

/* False after the last. The name is NULL for a symbol that another file defines. */
static bool read_symbol(struct tb_elf *elf, size_t number, struct tb_symbol *symbol, int *type)
{
	GElf_Sym raw;
	if (number >= tb_elf_symbol_count(elf) ||
	    !gelf_getsym(elf_getdata(elf->table, NULL), (int)number, &raw))
		return false;
	*type = GELF_ST_TYPE(raw.st_info);
	*symbol = (struct tb_symbol){ raw.st_value, raw.st_size };
	if (raw.st_shndx != SHN_UNDEF)
		symbol->name = elf_strptr(elf->file, elf->table_header.sh_link, raw.st_name);
	return true;
}

/* Of two names for one function, the one with fewer underscores comes last, and is taken. */
static int by_address(const void *a, const void *b)
{
	const struct tb_symbol *x = a, *y = b;
	if (x->start != y->start)
		return x->start < y->start ? -1 : 1;
	return (int)strspn(y->name, "_") - (int)strspn(x->name, "_");
}

static void read_functions(struct tb_elf *elf)
{
	struct tb_symbol symbol;
	int type;
	for (size_t i = 0; read_symbol(elf, i, &symbol, &type); i++)
		if (symbol.name && symbol.size > 0 && type == STT_FUNC)
			*TB_PUSH(&elf->functions) = symbol;
	TB_SORT(&elf->functions, by_address);
	elf->has_read_functions = true;
}

struct tb_symbol tb_elf_function_at(struct tb_elf *elf, uint64_t address)
{
	if (!elf)
		return (struct tb_symbol){ 0 };
	struct tb_symbol in_go = tb_go_function_at(&elf->go, address);
	if (in_go.name)
		return in_go;
	if (!elf->has_read_functions)
		read_functions(elf);
	size_t low = 0, high = elf->functions.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (elf->functions.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	/* In a stripped file, the nearest name is often that of another function. */
	const struct tb_symbol *nearest = low ? &elf->functions.items[low - 1] : NULL;
	return nearest && address - nearest->start < nearest->size ? *nearest
								   : (struct tb_symbol){ 0 };
}

/* After a header of 12 bytes, each entry has a function's start and its rules, as two distances. */
enum { STARTS_HEADER = 12, START_BYTES = 8 };
#define USUAL_ENCODINGS "\x01\x1B\x03\x3B"

static uint64_t start_number(const struct tb_elf *elf, size_t number)
{
	int32_t distance;
	memcpy(&distance, (char *)elf->starts->d_buf + STARTS_HEADER + number * START_BYTES,
	       sizeof(distance));
	return elf->starts_address + (uint64_t)(int64_t)distance;
}

static size_t count_starts(struct tb_elf *elf)
{
	GElf_Shdr header = { 0 };
	if (!elf->starts_address) {
		elf->starts = elf_rawdata(find_section(elf, ".eh_frame_hdr", &header), NULL);
		elf->starts_address = elf->starts ? header.sh_addr : 1;
	}
	const Elf_Data *data = elf->starts;
	return data && data->d_buf && data->d_size > STARTS_HEADER &&
			       memcmp(data->d_buf, USUAL_ENCODINGS, strlen(USUAL_ENCODINGS)) == 0
		       ? (data->d_size - STARTS_HEADER) / START_BYTES
		       : 0;
}

struct tb_symbol tb_elf_extent_at(struct tb_elf *elf, uint64_t address)
{
	enum { LONGEST_LAST_FUNCTION = 1 << 16 };
	struct tb_symbol in_go =
		elf ? tb_go_function_at(&elf->go, address) : (struct tb_symbol){ 0 };
	size_t count = elf && !in_go.name ? count_starts(elf) : 0, low = 0, high = count;
	if (count == 0)
		return elf && !in_go.name ? tb_elf_function_at(elf, address) : in_go;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (start_number(elf, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0)
		return (struct tb_symbol){ 0 };
	uint64_t start = start_number(elf, low - 1);
	return (struct tb_symbol){ start, low < count ? start_number(elf, low) - start
						      : LONGEST_LAST_FUNCTION };
}

/* Clang writes no index of the units' addresses. */
static bool find_unit(Dwarf *lines, uint64_t address, Dwarf_Die *unit)
{
	if (dwarf_addrdie(lines, address, unit))
		return true;
	for (Dwarf_CU *each = NULL;
	     dwarf_get_units(lines, each, &each, NULL, NULL, unit, NULL) == 0;)
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
}

/* Moves the line to the outermost inlined call that holds the address. Rust nests its functions. */
static bool find_inlined_call(Dwarf_Die *unit, Dwarf_Die *parent, uint64_t address,
			      struct tb_source_line *line, int depth)
{
	enum { DEEPEST = 16 };
	Dwarf_Die child;
	Dwarf_Attribute room;
	Dwarf_Word file, number;
	Dwarf_Files *files;
	for (int end = depth < DEEPEST ? dwarf_child(parent, &child) : 1; end == 0;
	     end = dwarf_siblingof(&child, &child)) {
		bool holds = dwarf_haspc(&child, address) > 0;
		if (!holds && dwarf_tag(&child) != DW_TAG_namespace)
			continue;
		if (dwarf_tag(&child) != DW_TAG_inlined_subroutine) {
			if (find_inlined_call(unit, &child, address, line, depth + 1) || holds)
				return true;
			continue;
		}
		if (dwarf_formudata(dwarf_attr(&child, DW_AT_call_file, &room), &file) == 0 &&
		    dwarf_formudata(dwarf_attr(&child, DW_AT_call_line, &room), &number) == 0 &&
		    dwarf_getsrcfiles(unit, &files, NULL) == 0)
			*line = (struct tb_source_line){ dwarf_filesrc(files, file, NULL, NULL),
							 (unsigned)number };
		return true;
	}
	return false;
}

struct tb_source_line tb_elf_line_at(struct tb_elf *elf, uint64_t address)
{
	if (tb_elf_is_go(elf))
		return tb_go_line_at(&elf->go, address);
	if (elf && !elf->has_read_lines) {
		elf->lines = dwarf_begin_elf(elf->file, DWARF_C_READ, NULL);
		elf->has_read_lines = true;
	}
	Dwarf_Die unit;
	int number = 0;
	Dwarf_Line *found = elf && elf->lines && find_unit(elf->lines, address, &unit)
				    ? dwarf_getsrc_die(&unit, address)
				    : NULL;
	if (!found || dwarf_lineno(found, &number) != 0)
		return (struct tb_source_line){ 0 };
	struct tb_source_line line = { dwarf_linesrc(found, NULL, NULL), (unsigned)number };
	find_inlined_call(&unit, &unit, address, &line, 0);
	return line;
}

struct tb_symbol tb_elf_symbol_named(struct tb_elf *elf, const char *name)
{
	struct tb_symbol symbol;
	int type;
	for (size_t i = 0; read_symbol(elf, i, &symbol, &type); i++)
		if (tb_equal(symbol.name, name))
			return symbol;
	return (struct tb_symbol){ 0 };
}
