/* Every read is refused, since watch does not run on macOS. */
#include "stack/elf.h"
#include "stack/snapshot.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct tb_elf *tb_elf_open(const char *path)
{
	return NULL;
}

void tb_elf_close(struct tb_elf *elf)
{
}

bool tb_elf_needs(struct tb_elf *elf, bool (*test)(const char *library))
{
	return false;
}

uint64_t tb_elf_address_of(struct tb_elf *elf, uint64_t offset)
{
	return offset;
}

bool tb_elf_frame_rule(struct tb_elf *elf, uint64_t address, struct tb_frame_rule *rule)
{
	return false;
}

size_t tb_elf_symbol_count(const struct tb_elf *elf)
{
	return 0;
}

struct tb_symbol tb_elf_function_at(struct tb_elf *elf, uint64_t address)
{
	return (struct tb_symbol){ 0 };
}

struct tb_symbol tb_elf_extent_at(struct tb_elf *elf, uint64_t address)
{
	return (struct tb_symbol){ 0 };
}

struct tb_source_line tb_elf_line_at(struct tb_elf *elf, uint64_t address)
{
	return (struct tb_source_line){ 0 };
}

struct tb_symbol tb_elf_section(struct tb_elf *elf, const char *name)
{
	return (struct tb_symbol){ 0 };
}

bool tb_elf_is_go(const struct tb_elf *elf)
{
	return false;
}

long tb_thread_of_pthread(long pid, uint64_t pthread)
{
	return 0;
}

uint64_t tb_thread_record(long thread)
{
	return 0;
}

struct tb_symbol tb_elf_symbol_named(struct tb_elf *elf, const char *name)
{
	return (struct tb_symbol){ 0 };
}

size_t tb_read_memory(long pid, uint64_t address, void *into, size_t size)
{
	return 0;
}

uint64_t tb_read_word(long pid, uint64_t address)
{
	return 0;
}

enum tb_call_state tb_read_system_call(long pid, long thread, struct tb_system_call *call)
{
	return TB_CALL_REFUSED;
}

struct tb_perf_sampler *tb_perf_sampler_start(long thread)
{
	return NULL;
}

bool tb_perf_sampler_next(struct tb_perf_sampler *sampler, struct tb_snapshot *snapshot)
{
	return false;
}

void tb_perf_sampler_end(struct tb_perf_sampler *sampler)
{
}
