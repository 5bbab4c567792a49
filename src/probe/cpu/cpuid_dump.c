/* libcpuid reads these dumps too, but drops the leaf that marks AMD's dense cores. */
#include "probe/cpu/cpuid_dump.h"

#include <ctype.h>

#include "util/text.h"

/* Real CPUs have about a hundred; this bounds the memory that a damaged dump can take. */
enum { MAX_LEAVES = 1024 };
enum { HEX_DIGITS_IN_WORD = 8, NO_HEADING = -1 };

const uint32_t *tb_cpuid_get(const struct tb_cpuid_cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
	static const uint32_t zeros[TB_CPUID_REGISTERS];
	TB_EACH(known, &cpu->leaves)
		if (known->leaf == leaf && known->subleaf == subleaf)
			return known->registers;
	return zeros;
}

uint32_t tb_cpuid_bits(uint32_t word, unsigned high, unsigned low)
{
	uint32_t mask = (uint32_t)((UINT64_C(2) << (high - low)) - 1);
	return (word >> low) & mask;
}

static const struct tb_cpuid_leaf *last_leaf(const struct tb_cpuid_cpu *cpu)
{
	if (!cpu || cpu->leaves.count == 0)
		return NULL;
	return &cpu->leaves.items[cpu->leaves.count - 1];
}

/* Steps over separators and one word, and returns what follows. NULL if there is no word. */
static const char *read_word(const char *text, uint32_t *word)
{
	if (!text)
		return NULL;
	text += strspn(text, " \t:-=]");
	if (strspn(text, "0123456789abcdefABCDEF") != HEX_DIGITS_IN_WORD)
		return NULL;
	*word = (uint32_t)strtoul(text, NULL, 16);
	return text + HEX_DIGITS_IN_WORD;
}

static const char *read_registers(const char *text, struct tb_cpuid_leaf *leaf)
{
	for (int i = 0; i < TB_CPUID_REGISTERS; i++)
		text = read_word(text, &leaf->registers[i]);
	return text;
}

/* "CPUID 00000004: FC004121-02C0003F-0000003F-00000000 [SL 00]" */
static bool read_aida_line(const char *line, const struct tb_cpuid_cpu *cpu,
			   struct tb_cpuid_leaf *leaf)
{
	const char *rest = read_registers(read_word(tb_after(line, "CPUID"), &leaf->leaf), leaf);
	if (!rest)
		return false;
	const char *subleaf = tb_after(strstr(rest, "[SL "), "[SL ");
	const struct tb_cpuid_leaf *previous = last_leaf(cpu);
	if (subleaf)
		leaf->subleaf = (uint32_t)strtoul(subleaf, NULL, 16);
	else if (previous && previous->leaf == leaf->leaf)
		leaf->subleaf = previous->subleaf + 1;
	return true;
}

/* "intel_fn11[1]=00000004 00000010 00000201 00000000" */
static bool read_libcpuid_line(const char *line, struct tb_cpuid_leaf *leaf)
{
	static const struct {
		const char *name;
		uint32_t leaf;
		bool indexes_subleaf;
	} arrays[] = {
		{ "basic_cpuid[", TB_LEAF_VENDOR, false },
		{ "ext_cpuid[", TB_LEAF_EXTENDED, false },
		{ "intel_fn4[", TB_LEAF_INTEL_CACHES, true },
		{ "intel_fn11[", TB_LEAF_TOPOLOGY, true },
		{ "amd_fn8000001dh[", TB_LEAF_AMD_CACHES, true },
		{ "amd_fn80000026h[", TB_LEAF_AMD_CORE_TYPE, true },
	};
	for (size_t i = 0; i < TB_COUNT(arrays); i++) {
		const char *digits = tb_after(line, arrays[i].name);
		if (!digits)
			continue;
		char *end;
		uint32_t index = (uint32_t)strtoul(digits, &end, 10);
		*leaf = (struct tb_cpuid_leaf){ .leaf = arrays[i].leaf };
		if (arrays[i].indexes_subleaf)
			leaf->subleaf = index;
		else
			leaf->leaf += index;
		return read_registers(end, leaf) != NULL;
	}
	return false;
}

/* `heading` holds the number from a line with "CPU #N" until that CPU's first leaf is read. */
static bool read_line(const char *line, struct tb_cpuid_dump *dump, long *heading,
		      struct tb_error *err)
{
	struct tb_cpuid_cpu *cpu =
		dump->cpus.count ? &dump->cpus.items[dump->cpus.count - 1] : NULL;
	struct tb_cpuid_leaf leaf = { 0 };
	if (!read_aida_line(line, cpu, &leaf) && !read_libcpuid_line(line, &leaf)) {
		const char *number = tb_after(strstr(line, "CPU #"), "CPU #");
		if (number && isdigit((unsigned char)*number))
			*heading = strtol(number, NULL, 10);
		return true;
	}
	/* Every CPU starts with leaf 0, which also serves dumps that have no headings. */
	if (!cpu ||
	    (leaf.leaf == TB_LEAF_VENDOR && (leaf.subleaf == 0 || *heading != NO_HEADING))) {
		long next = cpu ? cpu->id + 1 : 0;
		long id = TB_MAX(*heading, next);
		if (id >= TB_MAX_CPUS)
			return tb_fail(err, "it has more than %d CPUs", TB_MAX_CPUS);
		cpu = TB_PUSH(&dump->cpus);
		cpu->id = (int)id;
		leaf.subleaf = 0;
		*heading = NO_HEADING;
	}
	if (cpu->leaves.count < MAX_LEAVES)
		*TB_PUSH(&cpu->leaves) = leaf;
	return true;
}

/* Each CPU must reach the last leaf that the first one has, or the dump was cut short. */
static bool is_whole(const struct tb_cpuid_dump *dump)
{
	const struct tb_cpuid_cpu *first = dump->cpus.items;
	TB_EACH(cpu, &dump->cpus) {
		if (!tb_cpuid_get(cpu, TB_LEAF_VENDOR, 0)[TB_EBX] ||
		    !tb_cpuid_get(cpu, TB_LEAF_VERSION, 0)[TB_EAX])
			return false;
		if (last_leaf(cpu)->leaf != last_leaf(first)->leaf)
			return false;
	}
	return true;
}

static bool read_dump(const char *text, struct tb_cpuid_dump *dump, struct tb_error *err)
{
	long heading = NO_HEADING;
	TB_EACH_PART(line, text, "\r\n")
		if (!read_line(tb_trim(line), dump, &heading, err))
			return false;
	if (dump->cpus.count == 0)
		return tb_fail(err, "it holds no CPUID registers");
	if (!is_whole(dump))
		return tb_fail(err, "the registers of a CPU are cut short");
	return true;
}

bool tb_cpuid_parse(const char *text, struct tb_cpuid_dump *dump, struct tb_error *err)
{
	return read_dump(text, dump, err) ||
	       tb_fail_fix(err, "give a whole dump from AIDA64, or from cpuid_tool --save=FILE");
}

char *tb_cpuid_print(const struct tb_cpuid_dump *dump)
{
	struct tb_text text = { 0 };
	TB_EACH(cpu, &dump->cpus) {
		tb_text_add(&text, "------[ CPUID Registers / Logical CPU #%d ]------\n", cpu->id);
		TB_EACH(leaf, &cpu->leaves)
			tb_text_add(&text, "CPUID %08X: %08X-%08X-%08X-%08X [SL %02X]\n",
				    leaf->leaf, leaf->registers[0], leaf->registers[1],
				    leaf->registers[2], leaf->registers[3], leaf->subleaf);
	}
	return tb_text_take(&text);
}

void tb_cpuid_free(struct tb_cpuid_dump *dump)
{
	TB_EACH(cpu, &dump->cpus)
		free(cpu->leaves.items);
	free(dump->cpus.items);
	*dump = (struct tb_cpuid_dump){ 0 };
}
