/* What a few bytes of x86-64 code give away. These are pure, and give no answer for other code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__
#define TB_RUNS_X86 true
#else
#define TB_RUNS_X86 false
#endif

/* How many bytes on each side of an address are enough for tb_x86_is_spin_loop(). */
enum { TB_LOOP_REACH = 40 };

bool tb_x86_has_pause(const uint8_t *code, size_t length);
/* It looks at the two bytes before `code`. */
bool tb_x86_follows_system_call(const uint8_t *code);
/* Whether code[at] is just after a pause, or in a loop that only another thread can end. */
bool tb_x86_is_spin_loop(const uint8_t *code, size_t length, size_t at);

/* Where a call leads, or a jump of the linker's table. */
struct tb_x86_target {
	int64_t distance; /* from the end of the bytes for a call, from their start for a jump */
	bool is_pointer;  /* what lies there is the target's address */
};

enum { TB_CALL_BYTES = 6, TB_LONGEST_CALL = 7, TB_JUMP_BYTES = 16, TB_PROLOGUE_BYTES = 64 };

/* `code` ends at a return address. */
bool tb_x86_read_call(const uint8_t code[TB_CALL_BYTES], struct tb_x86_target *target);
bool tb_x86_read_jump(const uint8_t code[TB_JUMP_BYTES], struct tb_x86_target *target);
/* Whether `code` ends in a call through a register or through memory. */
bool tb_x86_ends_in_indirect_call(const uint8_t code[TB_LONGEST_CALL]);
/* Whether a function of `size` bytes, which starts with those, seems to end in a tail call. */
bool tb_x86_may_jump_out(const uint8_t *code, size_t length, uint64_t size);
/* Whether it has a call to what lies that far from its start. */
bool tb_x86_has_call(const uint8_t *code, size_t length, int64_t target);
/* With the return address, by the start of a function that keeps a frame pointer; else 0. */
uint32_t tb_x86_frame_size(const uint8_t code[TB_PROLOGUE_BYTES]);
