#include "util/secrets.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "util/secret_names.h"

#define SPACE " \t\r\n"
#define QUOTES "\"'`"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

/* A shorter secret may be part of a harmless word, so it is masked only as a whole word. */
enum { SHORTEST_UNMISTAKABLE = 8 };
/* A URL's user name of this length, with no password, is a token. */
enum { SHORTEST_URL_TOKEN = 16 };

/* A placeholder, a shell's variable, and a mask. */
static bool stands_for_another(const char *value)
{
	return (*value == '{' && tb_ends_with(value, "}") && !strchr(value, ':')) ||
	       (*value == '$' && !strpbrk(value, "abcdefghijklmnopqrstuvwxyz")) ||
	       tb_after(value, TB_MASK_WORD);
}

static void add_value(struct tb_secrets *secrets, const char *value)
{
	if (strlen(value) >= TB_SHORTEST_SECRET && !stands_for_another(value) &&
	    tb_index_add(&secrets->values, value) == secrets->mask_numbers.count)
		*TB_PUSH(&secrets->mask_numbers) = 0;
}

/* A list of an axis, or a key of many lines, may appear piece by piece. */
static void add(struct tb_secrets *secrets, const char *value)
{
	add_value(secrets, value);
	TB_EACH_PART(piece, value, ",\n")
		add_value(secrets, tb_trim(piece));
}

static void add_span(struct tb_secrets *secrets, const char *start, const char *end)
{
	char *value = tb_strndup(start, (size_t)(end - start));
	add(secrets, value);
	free(value);
}

/* `rest` follows "://". A password that was not escaped may have any character. */
static void learn_url(struct tb_secrets *secrets, const char *rest)
{
	const char *user_end = rest + strcspn(rest, ":/@" SPACE);
	const char *at = NULL;
	for (const char *next = user_end; *next && !strchr(SPACE QUOTES, *next); next++) {
		if (*next == '/' && at)
			break;
		if (*next == '@')
			at = next;
	}
	if (*user_end == '@' && user_end - rest >= SHORTEST_URL_TOKEN)
		add_span(secrets, rest, user_end);
	if (*user_end != ':' || !at)
		return;
	bool is_port = user_end[1 + strspn(user_end + 1, "0123456789")] == '/';
	if (!is_port && !tb_after(user_end, ":{port}"))
		add_span(secrets, user_end + 1, at);
}

/* A copy of the value that starts there, without its quotes or HTTP's word for its scheme. */
static char *value_at(const char *text)
{
	static const char *const schemes[] = { "Bearer ", "Basic ", "Token " };
	char quote[2] = { 0 };
	if (*text && strchr(QUOTES, *text))
		*quote = *text++;
	for (size_t i = 0; i < TB_COUNT(schemes); i++)
		if (strncasecmp(text, schemes[i], strlen(schemes[i])) == 0)
			text += strlen(schemes[i]);
	return tb_strndup(text, strcspn(text, *quote ? quote : SPACE QUOTES "&;"));
}

/* Where the value of the name that ends there starts, or NULL: after "=" or ":", or an option. */
static const char *value_after(const char *name, const char *end)
{
	const char *sign = end + strspn(end, QUOTES);
	sign += strspn(sign, " ");
	if ((*sign == '=' || *sign == ':') && sign[1] != ':')
		return sign + 1 + strspn(sign + 1, " ");
	bool takes_next = *name == '-' || strcasecmp(name, "Bearer") == 0;
	end += strspn(end, " ");
	return takes_next && *end != '-' ? end : NULL;
}

static void learn_pair(struct tb_secrets *secrets, const char *name, const char *value)
{
	const char *colon = strchr(value, ':');
	if (tb_is_named_secret(strcasecmp(name, "Bearer") == 0 ? "auth" : name, value))
		add(secrets, value);
	/* As curl takes them; but docker's --user 1000:1000 is none. */
	else if (colon && tb_has_word("-u --user --proxy-user --auth", " ", name) &&
		 tb_is_named_secret("token", colon + 1) && colon[1] != '/')
		add(secrets, colon + 1);
}

/* *password_option is that of the last program that has one, or NULL. */
static void learn_word(struct tb_secrets *secrets, const char **password_option, const char *word,
		       const char *end)
{
	const char *start = value_after(word, end);
	const char *attached = *password_option ? tb_after(word, *password_option) : NULL;
	if (attached)
		start = *attached ? end - strlen(attached) : start;
	char *value = start ? value_at(start) : NULL;
	if (value)
		learn_pair(secrets, attached ? "password" : word, value);
	free(value);
	if (tb_is_known_token(word))
		add(secrets, word);
	if (tb_after(end, "://"))
		learn_url(secrets, end + strlen("://"));
	if (tb_password_option_of(word))
		*password_option = tb_password_option_of(word);
}

void tb_learn_text(struct tb_secrets *secrets, const char *text)
{
	const char *password_option = NULL;
	while (text && *(text += strcspn(text, NAME_CHARACTERS))) {
		size_t length = strspn(text, NAME_CHARACTERS);
		char *word = tb_strndup(text, length);
		text += length;
		learn_word(secrets, &password_option, word, text);
		free(word);
	}
}

void tb_learn_named(struct tb_secrets *secrets, const char *name, const char *value)
{
	if (!value)
		return;
	learn_pair(secrets, name, value);
	tb_learn_text(secrets, value);
}

static void learn_assignment(struct tb_secrets *secrets, const char *text)
{
	size_t length = strspn(text, NAME_CHARACTERS);
	char *name = tb_strndup(text, length);
	tb_learn_named(secrets, name, tb_after(text + length, "="));
	free(name);
}

void tb_learn_command(struct tb_secrets *secrets, const struct tb_strings *words)
{
	/* Only here is it known where a value with spaces or quotes ends. */
	for (char **word = words->items; word && *word; word++) {
		bool is_script =
			word > words->items && tb_has_word("-c --server --prepare", " ", word[-1]);
		if (**word == '-' && !strchr(*word, '=') && word[1] && *word[1] != '-')
			learn_pair(secrets, *word, word[1]);
		else if (!is_script)
			learn_assignment(secrets, *word);
	}
	char *line = tb_strings_join(words, " ");
	tb_learn_text(secrets, line);
	free(line);
}

void tb_learn_environment(struct tb_secrets *secrets, const struct tb_strings *env)
{
	TB_EACH(entry, env)
		learn_assignment(secrets, *entry);
}

/* How many bytes of `text` spell `value`, also as an id or a shell's quotes write it; or 0. */
static size_t spelling_at(const char *text, const char *value)
{
	const char *at = text;
	for (; *value; value++) {
		char escaped[sizeof("%FF")];
		if (*at != '%' && *at != '\'' && *at != *value)
			return 0;
		snprintf(escaped, sizeof(escaped), "%%%02X", (unsigned char)*value);
		if (tb_after(at, escaped) && !tb_after(value, escaped))
			at += strlen(escaped);
		else if (*value == '\'' && tb_after(at, "'\\''"))
			at += strlen("'\\''");
		else if (*at++ != *value)
			return 0;
	}
	return (size_t)(at - text);
}

static bool is_whole_word(const char *text, const char *at, size_t length)
{
	bool follows_option = at - text >= 2 && at[-2] == '-'; /* as in -pSECRET */
	return (at == text || !isalnum((unsigned char)at[-1]) || follows_option) &&
	       !isalnum((unsigned char)at[length]);
}

/* The length of the longest secret that starts at `at`, or 0. Sets *which to its number. */
static size_t longest_at(const struct tb_secrets *secrets, const char *text, const char *at,
			 size_t *which)
{
	size_t longest = 0;
	TB_EACH(value, &secrets->values.keys) {
		size_t length = spelling_at(at, *value);
		if (length > longest &&
		    (length >= SHORTEST_UNMISTAKABLE || is_whole_word(text, at, length))) {
			longest = length;
			*which = (size_t)(value - secrets->values.keys.items);
		}
	}
	return longest;
}

static void add_mask(struct tb_text *text, struct tb_secrets *secrets, size_t which)
{
	double *number = &secrets->mask_numbers.items[which];
	if (*number == 0)
		*number = ++secrets->masked;
	tb_text_add(text, TB_MASK_WORD);
	if (*number > 1)
		tb_text_add(text, "%g", *number);
}

void tb_mask(struct tb_secrets *secrets, char **text)
{
	struct tb_text masked = { 0 };
	const char *rest = *text;
	for (const char *at = rest; at && *at;) {
		size_t which = 0;
		size_t length = longest_at(secrets, *text, at, &which);
		if (length > 0) {
			tb_text_bytes(&masked, rest, (size_t)(at - rest));
			add_mask(&masked, secrets, which);
			rest = at + length;
		}
		at += TB_MAX(length, 1);
	}
	if (!masked.data)
		return;
	tb_text_add(&masked, "%s", rest);
	tb_replace(text, tb_text_take(&masked));
}

void tb_secrets_free(struct tb_secrets *secrets)
{
	tb_index_free(&secrets->values);
	free(secrets->mask_numbers.items);
}
