/*
 * What a program's or a library's file says about its code: names, and how to get from a function
 * to its caller. It is read through libdw, and works for stripped files. Addresses are the file's
 * own, as its symbols have them.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum tb_frame_base { TB_BASE_UNKNOWN, TB_BASE_STACK_POINTER, TB_BASE_FRAME_POINTER, TB_LAST_FRAME };

/* The caller's stack pointer is `base` plus `size`, and the two offsets are from that. */
struct tb_frame_rule {
	uint64_t start, end; /* the code that it holds for */
	enum tb_frame_base base;
	int32_t size;
	int32_t return_offset;	      /* 0 while the return address is still in its register */
	int32_t frame_pointer_offset; /* 0 unless the function has saved it */
};

struct tb_symbol {
	uint64_t start, size;
	const char *name; /* as the linker has it */
};

struct tb_source_line {
	const char *path; /* NULL if it is not known */
	unsigned number;
};

struct tb_elf;

/* NULL if it cannot be read. The others accept that. */
struct tb_elf *tb_elf_open(const char *path);
void tb_elf_close(struct tb_elf *elf);

/* Whether it was linked with a library whose name passes the test. */
bool tb_elf_needs(struct tb_elf *elf, bool (*test)(const char *library));
/* The address at which the code at that offset of the file starts. */
uint64_t tb_elf_address_of(struct tb_elf *elf, uint64_t offset);
/* False if the file has no rule for that address. */
bool tb_elf_frame_rule(struct tb_elf *elf, uint64_t address, struct tb_frame_rule *rule);
size_t tb_elf_symbol_count(const struct tb_elf *elf);
/* The function that holds the address; all zeros if none does. The first call sorts the symbols. */
struct tb_symbol tb_elf_function_at(struct tb_elf *elf, uint64_t address);
/* The same without the name, which is quick, and works for a stripped file. */
struct tb_symbol tb_elf_extent_at(struct tb_elf *elf, uint64_t address);
/* For inlined code, the line of the call. It is slow. */
struct tb_source_line tb_elf_line_at(struct tb_elf *elf, uint64_t address);
/* Its start and size; all zeros if there is no such section. */
struct tb_symbol tb_elf_section(struct tb_elf *elf, const char *name);
bool tb_elf_is_go(const struct tb_elf *elf);
/* All zeros if it defines no such symbol. */
struct tb_symbol tb_elf_symbol_named(struct tb_elf *elf, const char *name);

/* A new string: a C++ or Rust name without parameters, or without libiberty still mangled. */
char *tb_demangle(const char *name);
