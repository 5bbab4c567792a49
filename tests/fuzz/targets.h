/* Each parser that we wrote, with what must hold for any input. A breach aborts. */
#pragma once

#include <stddef.h>

struct fuzz_target {
	const char *name;
	const char *seed; /* a valid input to mutate */
	void (*run)(const char *text);
};

/* Ends in a row with no name. */
extern const struct fuzz_target fuzz_targets[];

/* Decodes the bytes as a file's are, then runs the target. */
void fuzz_feed(const struct fuzz_target *target, const char *bytes, size_t length);
