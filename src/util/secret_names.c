#include "util/secret_names.h"

#include <ctype.h>

#include "util/text.h"

#define DIGITS "0123456789"

/* Any word of a name that ends in one of these marks a secret, as in PGPASSWORD. */
static const char *const endings[] = { "password",  "passwd",	  "passphrase",	 "secret",
				       "secrets",   "token",	  "apikey",	 "accesskey",
				       "secretkey", "credential", "credentials", "authorization",
				       "cookie",    "webhook",	  "sshpass",	 NULL };
/* So do these as the last word. */
static const char SURE_WORDS[] = "pw pwd";
/* These also have harmless uses, as in --sort-key=name or pass=forward. */
static const char UNSURE_WORDS[] = "key pass auth pat dsn sig signature creds jwt";
static const char KINDS_OF_KEY[] = "api access private license licence encryption master account";
/* A name that ends in one of these is about a secret, and does not hold it. */
static const char ABOUT_WORDS[] =
	"file path dir name type id count size length len limit budget stdin";
/* An option that starts with one of these is a switch, and what follows is not its value. */
static const char SWITCH_WORDS[] = "no use with without skip enable disable ask";

enum { LONGEST_PLAIN_NUMBER = 6, SHORTEST_RANDOM = 8, SHORTEST_TOKEN = 20 };

/* In lower case. "-Ddb.apiKey2" has the words ddb, api and key. */
static struct tb_strings words_of(const char *name)
{
	struct tb_strings words = { 0 };
	struct tb_text word = { 0 };
	for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
		if (isalpha(*at))
			tb_text_add(&word, "%c", tolower(*at));
		if (word.length && (!isalpha(at[1]) || (islower(*at) && isupper(at[1]))))
			tb_strings_take(&words, tb_text_take(&word));
	}
	return words;
}

static bool has_sure_word(const struct tb_strings *words)
{
	TB_EACH(word, words) {
		for (const char *const *ending = endings; *ending; ending++)
			if (tb_ends_with(*word, *ending))
				return true;
		if (tb_has_word(KINDS_OF_KEY, " ", *word) && tb_equal(word[1], "key"))
			return true;
	}
	return tb_has_word(SURE_WORDS, " ", words->items[words->count - 1]);
}

static bool is_number(const char *value)
{
	return value[strspn(value, DIGITS ".-")] == '\0';
}

static bool looks_random(const char *value)
{
	size_t length = strlen(value);
	return length >= SHORTEST_TOKEN ||
	       (length >= SHORTEST_RANDOM && strpbrk(value, DIGITS) && !is_number(value));
}

/* As in DB_PASS: the environment has few harmless names of that form. */
static bool is_variable(const char *name)
{
	return strchr(name, '_') && !strpbrk(name, "-abcdefghijklmnopqrstuvwxyz");
}

static bool is_plain_value(const char *name, const char *value)
{
	bool is_pin = strcasestr(name, "passw") || strcasestr(name, "pw");
	return strlen(value) < TB_SHORTEST_SECRET ||
	       tb_has_word("true false True False TRUE FALSE none None null auto", " ", value) ||
	       (is_number(value) && strlen(value) <= LONGEST_PLAIN_NUMBER && !is_pin);
}

bool tb_is_named_secret(const char *name, const char *value)
{
	if (is_plain_value(name, value) || tb_equal(name, "PWD"))
		return false;
	/* The JVM's -Dpw=... names "pw". */
	struct tb_strings words = words_of(tb_text_or(tb_after(name, "-D"), name));
	const char *last = words.count ? words.items[words.count - 1] : NULL;
	bool is_secret = last && !tb_has_word(ABOUT_WORDS, " ", last) &&
			 !(*name == '-' && tb_has_word(SWITCH_WORDS, " ", words.items[0]) &&
			   !looks_random(value)) &&
			 (has_sure_word(&words) || (tb_has_word(UNSURE_WORDS, " ", last) &&
						    (looks_random(value) || is_variable(name))));
	tb_strings_free(&words);
	return is_secret;
}

bool tb_is_known_token(const char *word)
{
	/* Of GitHub, GitLab, Hugging Face, OpenAI and its like, Slack, AWS, Google, and any JWT. */
	static const char *const starts[] = { "ghp_",	"gho_", "ghs_", "ghu_",	 "github_pat_",
					      "glpat-", "hf_",	"sk-",	"xoxb-", "xoxp-",
					      "AKIA",	"AIza", "eyJ" };
	for (size_t i = 0; i < TB_COUNT(starts); i++) {
		const char *rest = tb_after(word, starts[i]);
		/* A script such as hf_finetune_llama_7b has no capitals. */
		if (rest && strlen(word) >= SHORTEST_TOKEN &&
		    strpbrk(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
			return true;
	}
	return false;
}

const char *tb_password_option_of(const char *program)
{
	if (tb_after(program, "mysql") || tb_after(program, "mariadb") ||
	    tb_has_word("sshpass mongo mongosh mongodump mongorestore", " ", program))
		return "-p";
	if (tb_has_word("redis-cli redis-benchmark valkey-cli valkey-benchmark memtier_benchmark",
			" ", program))
		return "-a";
	return NULL;
}
