/* libcpuid reads these dumps too, but drops the leaf that marks AMD's dense cores. */
#include "probe/cpu/cpuid_dump.h"

#include <ctype.h>

#include "util/text.h"

enum { MOST_LEAVES = 1024 };

const uint32_t *tb_cpuid_get(const struct tb_cpuid_cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
	static const uint32_t zeros[4];
	TB_EACH(known, &cpu->leaves)
		if (known->leaf == leaf && known->subleaf == subleaf)
			return known->registers;
	return zeros;
}

/* Steps over separators and then eight hexadecimal digits. */
static const char *read_word(const char *text, uint32_t *word)
{
	if (!text)
		return NULL;
	text += strspn(text, " \t:-=]");
	if (strspn(text, "0123456789abcdefABCDEF") != 8)
		return NULL;
	*word = (uint32_t)strtoul(text, NULL, 16);
	return text + 8;
}

static const char *read_registers(const char *text, struct tb_cpuid_leaf *leaf)
{
	for (int i = 0; i < 4; i++)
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
	const struct tb_cpuid_leaf *previous =
		cpu && cpu->leaves.count ? &cpu->leaves.items[cpu->leaves.count - 1] : NULL;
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
		{ "basic_cpuid[", 0, false },
		{ "ext_cpuid[", 0x80000000, false },
		{ "intel_fn4[", 4, true },
		{ "intel_fn11[", 11, true },
		{ "amd_fn8000001dh[", 0x8000001D, true },
		{ "amd_fn80000026h[", 0x80000026, true },
	};
	for (size_t i = 0; i < TB_COUNT(arrays); i++) {
		char *end;
		if (!tb_after(line, arrays[i].name))
			continue;
		uint32_t index = (uint32_t)strtoul(tb_after(line, arrays[i].name), &end, 10);
		leaf->leaf = arrays[i].leaf + (arrays[i].indexes_subleaf ? 0 : index);
		leaf->subleaf = arrays[i].indexes_subleaf ? index : 0;
		return read_registers(end, leaf) != NULL;
	}
	return false;
}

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
	if (!cpu || (leaf.leaf == 0 && (leaf.subleaf == 0 || *heading >= 0))) {
		long next = cpu ? cpu->id + 1 : 0, id = TB_MAX(*heading, next);
		if (id >= TB_MAX_CPUS)
			return tb_fail(err, "it has more than %d CPUs", TB_MAX_CPUS);
		cpu = TB_PUSH(&dump->cpus);
		cpu->id = (int)id;
		leaf.subleaf = 0;
		*heading = -1;
	}
	if (cpu->leaves.count < MOST_LEAVES)
		*TB_PUSH(&cpu->leaves) = leaf;
	return true;
}

/* Each CPU must reach the last leaf that the first one has, or the dump was cut short. */
static bool is_whole(const struct tb_cpuid_dump *dump)
{
	const struct tb_cpuid_cpu *first = dump->cpus.items;
	TB_EACH(cpu, &dump->cpus) {
		if (!tb_cpuid_get(cpu, 0, 0)[TB_EBX] || !tb_cpuid_get(cpu, 1, 0)[TB_EAX])
			return false;
		if (cpu->leaves.items[cpu->leaves.count - 1].leaf !=
		    first->leaves.items[first->leaves.count - 1].leaf)
			return false;
	}
	return true;
}

bool tb_cpuid_parse(const char *text, struct tb_cpuid_dump *dump, struct tb_error *err)
{
	char *copy = tb_strdup(text), *rest = copy;
	long heading = -1;
	bool read = true;
	for (char *line; read && (line = strsep(&rest, "\r\n"));)
		read = read_line(tb_trim(line), dump, &heading, err);
	free(copy);
	if (read && dump->cpus.count == 0)
		read = tb_fail(err, "it holds no CPUID registers");
	else if (read && !is_whole(dump))
		read = tb_fail(err, "the registers of a CPU are cut short");
	return read ||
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
