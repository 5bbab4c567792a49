/* The tables that map records to JSON. They come from .def files, through record_rows.h. */
#pragma once

#include <stddef.h>

#include "util/dict.h"
#include "util/json.h"
#include "util/record.h"

struct tb_type_ops {
	const char *json_type; /* as JSON Schema names it */
	/* Gives zeroed memory the value "unknown". NULL if zeros mean that. */
	void (*init)(const struct tb_type *type, void *value);
	/* Into an unknown value. False, with the value still unknown, if `json` does not fit. */
	bool (*read)(const struct tb_type *type, const cJSON *json, void *value);
	cJSON *(*write)(const struct tb_type *type, const void *value);
	bool (*is_known)(const struct tb_type *type, const void *value);
	/* After a shallow copy, gives it its own memory. NULL, like `free`, if it has none. */
	void (*unshare)(const struct tb_type *type, void *value);
	void (*free)(const struct tb_type *type, void *value);
};

struct tb_type {
	const struct tb_type_ops *ops;
	size_t size;
	const struct tb_field *(*fields)(void); /* of a record: at most 64, then one with no key */
	const struct tb_type *item;		/* of a list */
	const char *const *words;		/* of an enum: in its order, then NULL */
	int fallback; /* of an enum or a bool: its value where a file gives none */
};

struct tb_field {
	const char *key;
	size_t offset;
	const struct tb_type *type;
	/* An unknown value is written as null or as empty, unless this leaves the key out. */
	bool (*left_out)(const void *record);

	/* The rest is for the schema and the manual. */
	const char *description;
	bool is_required, is_nullable, is_integer;
	const char *items;	  /* the JSON types in a dict or a list, such as "string null" */
	const char *const *words; /* all that a text may be, then NULL */
};

extern const struct tb_type_ops tb_record_ops, tb_list_ops, tb_enum_ops;
extern const struct tb_type tb_number_type, tb_text_type, tb_bool_type, tb_dict_type;
/* A bool that is true unless a file says otherwise. */
extern const struct tb_type tb_usually_true_type;
/* Lists. The second may hold NULL, and the third NAN. */
extern const struct tb_type tb_strings_type, tb_optional_strings_type, tb_numbers_type;

/* clang-format off */
/* For a TB_VECTOR. */
#define TB_LIST_TYPE(item_type) { &tb_list_ops, sizeof(struct tb_numbers), .item = (item_type) }
#define TB_ENUM_TYPE(names, otherwise) \
	{ &tb_enum_ops, sizeof(int), .words = (names), .fallback = (otherwise) }
/* clang-format on */

/* A `left_out` for a key that is only written with a value. */
bool tb_when_unknown(const void *record);

/* Overwrites `record` without freeing it. If `json` is no object, the record is absent. */
void tb_record_read(const struct tb_type *type, const cJSON *json, void *record);
/* A new object, or a null for an absent record. */
cJSON *tb_record_write(const struct tb_type *type, const void *record);
/* Forgets the keys that its file had or lacked, so that it is written like a new record. */
void tb_record_forget_file(struct tb_record *record);

/* May replace *text, which may be NULL. */
typedef void tb_text_editor(char **text, void *context);
/* Calls it for each text within a value of that type, also under keys that are not known. */
void tb_edit_texts(const struct tb_type *type, void *value, tb_text_editor *edit, void *context);
