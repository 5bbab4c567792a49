/*
 * Named values, in the order in which they were set. It holds what is named at run time, such as
 * a case's axes or an environment's variables. A dict owns copies of its names and texts.
 */
#pragma once

#include "util/text.h"

enum tb_entry_kind {
	TB_NULL_ENTRY,
	TB_TEXT_ENTRY,
	TB_NUMBER_ENTRY,
	TB_FOREIGN_ENTRY, /* any other JSON from a file, kept as text to be written back */
};

struct tb_entry {
	char *name;
	enum tb_entry_kind kind;
	char *text;    /* NULL for a number or a null */
	double number; /* NAN unless it is one */
};

/* All zeros is an empty dict. */
TB_NAMED_VECTOR(tb_dict, struct tb_entry);

/* NULL if there is no such name. */
const struct tb_entry *tb_dict_find(const struct tb_dict *dict, const char *name);
/* NULL or NAN if there is no such name, or its value is of another kind. */
const char *tb_dict_text(const struct tb_dict *dict, const char *name);
double tb_dict_number(const struct tb_dict *dict, const char *name);

/* Each replaces a value of the same name. NULL, NAN and infinity are stored as a null. */
void tb_dict_set_text(struct tb_dict *dict, const char *name, const char *text);
void tb_dict_set_number(struct tb_dict *dict, const char *name, double number);
/* Stores a number if `text` is one in its plain form, and else the text. */
void tb_dict_set_parsed(struct tb_dict *dict, const char *name, const char *text);
void tb_dict_set(struct tb_dict *dict, const struct tb_entry *entry);
/* Like tb_dict_set(), but a number becomes text, as a variable needs it. */
void tb_dict_set_shown(struct tb_dict *dict, const struct tb_entry *entry);
/* Like tb_dict_set(), for a name that is known to be new. */
void tb_dict_append(struct tb_dict *dict, const struct tb_entry *entry);

struct tb_dict tb_dict_copy(const struct tb_dict *dict);
void tb_dict_free(struct tb_dict *dict);

/* A new string with the value as people would write it. NULL for a null, and for no entry. */
char *tb_entry_show(const struct tb_entry *entry);
/* A new string with the value of the {NAME} that `text` starts with, or NULL if there is none. */
char *tb_placeholder_value(const struct tb_dict *dict, const char *text);
/* A new string with each {NAME} replaced. Other braces stay. For a shell, see shell.h. */
char *tb_dict_substitute(const struct tb_dict *dict, const char *text);
