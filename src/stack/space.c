#include "stack/space.h"

#include <utf8proc.h>

#include "os/clock.h"
#include "os/file.h"
#include "stack/snapshot.h"
#include "stack/x86.h"

enum { LEAST_NS_BETWEEN_READS = 100000000 };

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
static void add_mapping(struct tb_space *space, char *line)
{
	char *range = strsep(&line, " ");
	char *permissions = strsep(&line, " ");
	char *offset = strsep(&line, " ");
	char *identity = line;
	char *inode = identity ? strchr(identity, ' ') : NULL;
	if (!inode || !strchr(permissions, 'x') || !strchr(range, '-'))
		return;
	char *path = inode + 1 + strcspn(inode + 1, " ");
	*TB_PUSH(&space->mappings) = (struct tb_mapping){
		.start = strtoull(range, NULL, 16),
		.end = strtoull(strchr(range, '-') + 1, NULL, 16),
		.offset = strtoull(offset, NULL, 16),
		.identity = tb_strndup(identity, (size_t)(path - identity)),
		.path = tb_strdup(*tb_trim(path) ? path : "generated code"),
	};
}

void tb_space_take_maps(struct tb_space *space, const char *maps)
{
	tb_space_free(space);
	TB_EACH_PART(line, maps, "\n")
		add_mapping(space, line);
	space->read_at_ns = tb_now_ns();
}

void tb_space_free(struct tb_space *space)
{
	TB_EACH(mapping, &space->mappings) {
		free(mapping->path);
		free(mapping->identity);
	}
	free(space->mappings.items);
	free(space->calls);
	space->calls = NULL;
	space->mappings.items = NULL;
	space->mappings.count = 0;
}

static int holds(const void *address, const void *item)
{
	const struct tb_mapping *mapping = item;
	if (*(const uint64_t *)address < mapping->start)
		return -1;
	return *(const uint64_t *)address >= mapping->end;
}

static struct tb_mapping *find(const struct tb_space *space, uint64_t address)
{
	if (space->mappings.count == 0 || address < space->mappings.items[0].start)
		return NULL;
	return bsearch(&address, space->mappings.items, space->mappings.count,
		       sizeof(struct tb_mapping), holds);
}

bool tb_space_has_code(const struct tb_space *space, uint64_t address)
{
	return find(space, address) != NULL;
}

void tb_space_expect_code(struct tb_space *space, uint64_t address)
{
	if (find(space, address) || tb_now_ns() - space->read_at_ns < LEAST_NS_BETWEEN_READS)
		return;
	char *maps = tb_root_read("", "/proc/%ld/maps", space->pid);
	tb_space_take_maps(space, maps);
	free(maps);
}

const struct tb_mapping *tb_space_mapping(struct tb_space *space, uint64_t address)
{
	struct tb_mapping *mapping = find(space, address);
	if (!mapping || mapping->file)
		return mapping;
	mapping->file = tb_code_file(space->store, space->pid, mapping->path, mapping->identity);
	if (!mapping->file)
		return NULL;
	mapping->bias = mapping->start - tb_elf_address_of(mapping->file->elf, mapping->offset);
	return mapping;
}

struct tb_code *tb_space_code(struct tb_space *space, uint64_t address)
{
	const struct tb_mapping *mapping = tb_space_mapping(space, address);
	return mapping ? tb_code_at(space->store, mapping->file, address - mapping->bias) : NULL;
}

struct tb_symbol tb_space_extent(struct tb_space *space, uint64_t address)
{
	const struct tb_mapping *mapping = tb_space_mapping(space, address);
	struct tb_symbol extent =
		mapping ? tb_elf_extent_at(mapping->file->elf, address - mapping->bias)
			: (struct tb_symbol){ 0 };
	extent.start += mapping && extent.size ? mapping->bias : 0;
	return extent;
}

uint64_t tb_space_frame_size(struct tb_space *space, uint64_t return_address)
{
	struct tb_code *code = tb_space_code(space, return_address - 1);
	if (code && code->rule.base == TB_BASE_STACK_POINTER)
		return (uint64_t)code->rule.size;
	if (!TB_RUNS_X86 || !code || code->rule.base != TB_BASE_FRAME_POINTER)
		return 0;
	if (!code->knows_prologue) {
		uint8_t prologue[TB_PROLOGUE_BYTES] = { 0 };
		tb_read_memory(space->pid, tb_space_extent(space, return_address - 1).start,
			       prologue, sizeof(prologue));
		code->first_frame_size = tb_x86_frame_size(prologue);
		code->knows_prologue = true;
	}
	return code->first_frame_size;
}

const char *tb_space_text(struct tb_space *space, uint64_t address, uint64_t length, uint64_t width)
{
	enum { MOST_CHARACTERS = 512 };
	uint8_t raw[sizeof(int32_t) * MOST_CHARACTERS], text[sizeof(raw) + 1], *end = text;
	if (width == 0 || width > sizeof(int32_t) || length > MOST_CHARACTERS ||
	    tb_read_memory(space->pid, address, raw, width * length) != width * length)
		return NULL;
	for (size_t i = 0; i < length; i++) {
		int32_t character = 0;
		memcpy(&character, raw + i * width, width);
		end += utf8proc_encode_char(utf8proc_codepoint_valid(character) ? character : '?',
					    end);
	}
	*end = '\0';
	return tb_intern(space->store, (const char *)text);
}
