#include "stack/x86.h"

#include <string.h>

#define PAUSE "\xF3\x90"
#define SYSTEM_CALL "\x0F\x05"
#define END_BRANCH "\xF3\x0F\x1E\xFA"

/* Opcodes, with 0x0F00 added for those of two bytes. */
enum {
	COMPARE_BYTES = 0x38,
	COMPARE_WITH_MEMORY = 0x3B,
	COMPARE_AL = 0x3C,
	COMPARE_EAX = 0x3D,
	FIRST_BRANCH = 0x70,
	LAST_BRANCH = 0x7F,
	GROUP_BYTE = 0x80,
	GROUP_SHORT = 0x83,
	TEST_BYTES = 0x84,
	TEST = 0x85,
	EXCHANGE_BYTES = 0x86,
	EXCHANGE = 0x87,
	STORE = 0x89,
	LOAD_BYTE = 0x8A,
	LOAD = 0x8B,
	NO_OPERATION = 0x90,
	TEST_AL = 0xA8,
	CALL = 0xE8,
	FAR_JUMP = 0xE9,
	JUMP = 0xEB,
	GROUP_INDIRECT = 0xFF,
	BOUND_PREFIX = 0xF2,
	REPEAT_PREFIX = 0xF3,
	ESCAPE = 0x0F,
	LOAD_WIDENED_BYTE = 0x0FB6,
	LOAD_WIDENED_HALF = 0x0FB7,
};

/* Within the GROUP opcodes. */
enum { GROUP_CALL = 2, GROUP_JUMP = 4, GROUP_COMPARE = 7 };
enum { REX = 0x40, REX_B = 1, REX_X = 2, REX_R = 4, IN_REGISTER = 3, HAS_INDEX = 4, NO_BASE = 5 };

/* One of the few instructions that a loop needs in order to watch memory. */
struct instruction {
	size_t length;
	unsigned reads, writes; /* a bit for each register */
	bool looks_at_memory, branches;
	int distance; /* of a branch, from the next instruction */
};

static unsigned bit_for(unsigned number, bool is_high)
{
	return 1U << ((number & 7) + (is_high ? 8 : 0));
}

/* Steps over the operand that starts at `code`, and notes the registers that it is made of. */
static size_t read_operand(const uint8_t *code, unsigned rex, struct instruction *it)
{
	static const size_t displacements[] = { 0, 1, 4, 0 };
	unsigned mode = code[0] >> 6, base = code[0] & 7;
	size_t length = 1 + displacements[mode];
	it->looks_at_memory = mode != IN_REGISTER;
	if (it->looks_at_memory && base == HAS_INDEX) {
		it->reads |= bit_for(code[1] >> 3, rex & REX_X);
		base = code[1] & 7;
		length++;
	}
	if (mode == 0 && base == NO_BASE)
		return length + sizeof(int32_t);
	it->reads |= bit_for(base, rex & REX_B);
	return length;
}

/* `code` is at the byte that names the operands. Returns how many bytes are left, or 0. */
static size_t read_operands(unsigned opcode, const uint8_t *code, unsigned rex,
			    struct instruction *it)
{
	unsigned other = bit_for(code[0] >> 3, rex & REX_R);
	size_t length = read_operand(code, rex, it);
	if (opcode == LOAD || opcode == LOAD_BYTE || opcode == LOAD_WIDENED_BYTE ||
	    opcode == LOAD_WIDENED_HALF) {
		it->writes = other;
	} else if (opcode == STORE && !it->looks_at_memory) {
		it->writes = it->reads;
		it->reads = other;
	} else if (opcode == EXCHANGE || opcode == EXCHANGE_BYTES) {
		it->writes = other;
		it->reads |= other;
	} else if (opcode == TEST || opcode == TEST_BYTES ||
		   (opcode >= COMPARE_BYTES && opcode <= COMPARE_WITH_MEMORY)) {
		it->reads |= other;
	} else {
		bool is_group = opcode == GROUP_BYTE || opcode == GROUP_SHORT;
		return is_group && (code[0] >> 3 & 7) == GROUP_COMPARE ? length + 1 : 0;
	}
	return length;
}

/* Its length is 0 if it is any other. It may look at LONGEST bytes. */
enum { LONGEST = 10 };
static struct instruction read_instruction(const uint8_t *code)
{
	struct instruction it = { 0 };
	const uint8_t *at = code + (*code == REPEAT_PREFIX && code[1] == NO_OPERATION);
	unsigned rex = (*at & 0xF0) == REX ? *at++ : 0;
	unsigned opcode = *at++;
	if (opcode == ESCAPE)
		opcode = ESCAPE << 8 | *at++;
	it.branches = opcode == JUMP || (opcode >= FIRST_BRANCH && opcode <= LAST_BRANCH);
	if (it.branches) {
		it.distance = *at < 0x80 ? *at : *at - 0x100;
		at++;
	} else if (opcode == COMPARE_AL || opcode == TEST_AL || opcode == COMPARE_EAX) {
		at += opcode == COMPARE_EAX ? sizeof(int32_t) : 1;
	} else if (opcode != NO_OPERATION) {
		size_t rest = read_operands(opcode, at, rex, &it);
		if (rest == 0)
			return it;
		at += rest;
	}
	it.length = (size_t)(at - code);
	return it;
}

/* A loop that carries no register from one turn to the next gets nowhere by itself. */
static bool only_watches(const uint8_t *code, size_t start, size_t end)
{
	unsigned read_first = 0, written = 0;
	bool looks_at_memory = false;
	while (start < end) {
		struct instruction it = read_instruction(code + start);
		if (it.length == 0)
			return false;
		read_first |= it.reads & ~written;
		written |= it.writes;
		looks_at_memory |= it.looks_at_memory;
		start += it.length;
	}
	return start == end && looks_at_memory && !(read_first & written);
}

bool tb_x86_has_pause(const uint8_t *code, size_t length)
{
	return memmem(code, length, PAUSE, strlen(PAUSE));
}

bool tb_x86_follows_system_call(const uint8_t *code)
{
	return memcmp(code - strlen(SYSTEM_CALL), SYSTEM_CALL, strlen(SYSTEM_CALL)) == 0;
}

bool tb_x86_is_spin_loop(const uint8_t *code, size_t length, size_t at)
{
	size_t pause = strlen(PAUSE);
	if (at < pause || at + LONGEST > length)
		return false;
	if (memcmp(code + at - pause, PAUSE, pause) == 0 || memcmp(code + at, PAUSE, pause) == 0)
		return true;
	for (size_t end = at; end + 2 * (size_t)LONGEST <= length;) {
		struct instruction it = read_instruction(code + end);
		if (it.length == 0)
			return false;
		end += it.length;
		int64_t target = (int64_t)end + it.distance;
		if (it.branches && target <= (int64_t)at)
			return target >= 0 && only_watches(code, (size_t)target, end);
	}
	return false;
}

static int32_t read_distance(const uint8_t *code)
{
	int32_t distance;
	memcpy(&distance, code, sizeof(distance));
	return distance;
}

bool tb_x86_read_call(const uint8_t code[TB_CALL_BYTES], struct tb_x86_target *target)
{
	*target =
		(struct tb_x86_target){ read_distance(code + 2), memcmp(code, "\xFF\x15", 2) == 0 };
	return target->is_pointer || code[1] == CALL;
}

bool tb_x86_read_jump(const uint8_t code[TB_JUMP_BYTES], struct tb_x86_target *target)
{
	size_t at = memcmp(code, END_BRANCH, strlen(END_BRANCH)) == 0 ? strlen(END_BRANCH) : 0;
	at += code[at] == BOUND_PREFIX;
	int64_t end = (int64_t)(at + 2 + sizeof(int32_t));
	*target = (struct tb_x86_target){ end + read_distance(code + at + 2), true };
	return memcmp(code + at, "\xFF\x25", 2) == 0;
}

bool tb_x86_ends_in_indirect_call(const uint8_t code[TB_LONGEST_CALL])
{
	uint8_t padded[TB_LONGEST_CALL + 1] = { 0 };
	memcpy(padded, code, TB_LONGEST_CALL);
	for (size_t at = 0; at + 1 < TB_LONGEST_CALL; at++)
		if (padded[at] == GROUP_INDIRECT && (padded[at + 1] >> 3 & 7) == GROUP_CALL &&
		    at + 1 + read_operand(padded + at + 1, 0, &(struct instruction){ 0 }) ==
			    TB_LONGEST_CALL)
			return true;
	return false;
}

/* It does not know where instructions start, so it errs towards yes. */
bool tb_x86_may_jump_out(const uint8_t *code, size_t length, uint64_t size)
{
	enum { FAR_JUMP_BYTES = 5, FURTHEST = 1 << 28, POP = 0x58, LEAVE = 0xC9 };
	for (size_t at = 0; at + FAR_JUMP_BYTES <= length; at++) {
		int64_t target = (int64_t)(at + FAR_JUMP_BYTES) + read_distance(code + at + 1);
		if (code[at] == FAR_JUMP && (uint64_t)target >= size && target > -FURTHEST &&
		    target < FURTHEST)
			return true;
	}
	for (size_t at = 0; at + 1 < length; at++) {
		bool has_no_frame =
			size <= 2 * (uint64_t)TB_JUMP_BYTES ||
			(at > 0 && ((code[at - 1] & ~7) == POP || code[at - 1] == LEAVE));
		if (has_no_frame && code[at] == GROUP_INDIRECT &&
		    (code[at + 1] >> 3 & 7) == GROUP_JUMP)
			return true;
	}
	return false;
}

bool tb_x86_has_call(const uint8_t *code, size_t length, int64_t target)
{
	enum { CALL_BYTES = 5 };
	for (size_t at = 0; at + CALL_BYTES <= length; at++)
		if (code[at] == CALL &&
		    (int64_t)(at + CALL_BYTES) + read_distance(code + at + 1) == target)
			return true;
	return false;
}

/* Compilers put moves between the pushes. Those between two registers are stepped over. */
uint32_t tb_x86_frame_size(const uint8_t code[TB_PROLOGUE_BYTES])
{
	enum { WORD = 8, PUSH = 0x50, PREFIX = 0x40, MOVE = 0x89, REGISTERS = 0xC0 };
	uint32_t size = WORD;
	size_t at = memcmp(code, END_BRANCH, strlen(END_BRANCH)) == 0 ? strlen(END_BRANCH) : 0;
	while (at + LONGEST < TB_PROLOGUE_BYTES) {
		const uint8_t *opcode = code + at + ((code[at] & ~0xF) == PREFIX);
		if (memcmp(code + at, "\x48\x83\xEC", 3) == 0)
			return size + code[at + 3];
		if (memcmp(code + at, "\x48\x81\xEC", 3) == 0)
			return size + (uint32_t)read_distance(code + at + 3);
		bool is_push = (*opcode & ~7) == PUSH;
		if (!is_push && !(*opcode == MOVE && opcode[1] >= REGISTERS))
			break;
		size += is_push ? WORD : 0;
		at = (size_t)(opcode - code) + (is_push ? 1 : 2);
	}
	return size > WORD ? size : 0;
}
