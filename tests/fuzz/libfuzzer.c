/* FUZZ_TARGET names the target. With FUZZ_SEED set, this only prints the target's seed. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const struct fuzz_target *target = fuzz_targets;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc, (void)argv;
	const char *name = getenv("FUZZ_TARGET");
	for (; target->name && (!name || strcmp(name, target->name) != 0); target++)
		if (!name)
			puts(target->name);
	if (target->name && getenv("FUZZ_SEED"))
		fputs(target->seed, stdout);
	if (!target->name || getenv("FUZZ_SEED"))
		exit(0);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	fuzz_feed(target, (const char *)bytes, length);
	return 0;
}
