/*
 * A record is a struct that can be stored as a JSON object. A table of its fields (see fields.h)
 * drives reading, writing, copying and freeing, so code elsewhere uses only its members.
 *
 * A record owns its strings, lists and inner records. What is not known is NAN or NULL.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The first member of every record, called `record`. All zeros suits one that code fills in. */
struct tb_record {
	bool absent; /* there is no such record here, and all its fields are unknown */
	/* The rest lets a record from a file be written back as it came. */
	bool was_read;
	uint64_t fields_read;	    /* a bit for each row of its table */
	struct cJSON *unknown_keys; /* also known ones whose value is of the wrong type */
};

#define TB_PRESENT(member) (!(member).record.absent)

struct tb_type;

/* Makes the memory at `record` a record that is present, with every field unknown. */
void tb_record_start(const struct tb_type *type, void *record);
/* Overwrites `to`, without freeing it, with a deep copy. */
void tb_record_copy(const struct tb_type *type, void *to, const void *from);
/* Frees what the record owns, but not its own memory. */
void tb_record_free(const struct tb_type *type, void *record);
/* Whether it gives `member`, if only as null or empty. A record from a file may leave one out. */
bool tb_record_states(const struct tb_type *type, const void *record, const void *member);
