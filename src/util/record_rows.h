/*
 * Reads a .def file of records, in which one row declares a member of a struct, its key in JSON and
 * its description. A header defines TB_STRUCTS_OF as that file's name and includes this, and its .c
 * file does the same with TB_TABLES_OF. ./dev generate makes the schema from the tables.
 *
 *   RECORD(tag, type) ... END              a struct, and its types `type` and tag_list_type
 *   NUMBER(member, about...)               a double; the other common kinds are defined below
 *   LIST(tag, member, about...)            a vector of records
 *   FIELD(C type, member, type, about...)  a member of any other type
 *   MEMBER(declaration)                    only in the struct, so it is not stored
 *   KEY(key, member, type, about...)       only in JSON
 *
 * `about` is the description, then any of REQUIRED, OR_NULL, IF_KNOWN and the later members of
 * struct tb_field.
 */

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names */
#ifdef TB_STRUCTS_OF
#define RECORD(tag, type) \
	extern const struct tb_type type, tag##_list_type; \
	struct tag { struct tb_record record;
#define MEMBER(...) __VA_ARGS__;
#define KEY(...)
#define END };
#else
/* The table is inside a function, so that its rows can all call their struct `self`. */
#define RECORD(tag, type) \
	static const struct tb_field *tag##_fields(void); \
	const struct tb_type type = \
		{ &tb_record_ops, sizeof(struct tag), .fields = tag##_fields }; \
	const struct tb_type tag##_list_type = TB_LIST_TYPE(&type); \
	static const struct tb_field *tag##_fields(void) { \
		typedef struct tag self; \
		static const struct tb_field fields[] = {
#define MEMBER(...)
#define KEY(key, member, type, ...) \
	{ key, offsetof(self, member), &type, .description = __VA_ARGS__ },
#define END { 0 } }; return fields; }
#define REQUIRED .is_required = true
#define OR_NULL .is_nullable = true
#define IF_KNOWN .left_out = tb_when_unknown
#endif

#define FIELD(c_type, member, ...) MEMBER(c_type member) KEY(#member, member, __VA_ARGS__)
#define LIST(tag, member, ...) FIELD(TB_VECTOR(struct tag), member, tag##_list_type, __VA_ARGS__)
#define NUMBER(member, ...) FIELD(double, member, tb_number_type, __VA_ARGS__)
#define INTEGER(member, ...) NUMBER(member, __VA_ARGS__, .is_integer = true)
#define TEXT(member, ...) FIELD(char *, member, tb_text_type, __VA_ARGS__)
#define FLAG(member, ...) FIELD(bool, member, tb_bool_type, __VA_ARGS__)
#define USUALLY_TRUE(member, ...) FIELD(bool, member, tb_usually_true_type, __VA_ARGS__)
#define NUMBERS(member, ...) FIELD(struct tb_numbers, member, tb_numbers_type, __VA_ARGS__)
#define TEXTS(member, ...) FIELD(struct tb_strings, member, tb_strings_type, __VA_ARGS__)
#define DICT(member, ...) FIELD(struct tb_dict, member, tb_dict_type, __VA_ARGS__)
#define INTERVAL(member, ...) \
	FIELD(struct tb_interval, member, tb_interval_type, __VA_ARGS__, OR_NULL)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#ifdef TB_STRUCTS_OF
#include TB_STRUCTS_OF
#else
#include TB_TABLES_OF
#endif

#undef TB_STRUCTS_OF
#undef TB_TABLES_OF
#undef RECORD
#undef MEMBER
#undef KEY
#undef END
#undef FIELD
#undef LIST
#undef NUMBER
#undef INTEGER
#undef TEXT
#undef FLAG
#undef USUALLY_TRUE
#undef NUMBERS
#undef TEXTS
#undef DICT
#undef INTERVAL
