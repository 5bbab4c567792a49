#include "cli/tuned_env.h"

#include "util/filter.h"

/* Loaders, shells and interpreters find code through these, even by a bare word. */
#define CHOOSES_CODE                                                                        \
	"^(LD_|DYLD_|BASH|GIT_|PERL5|LUA_)|PATH|PRELOAD|INJECTION|LIBRAR|PLUGIN|"           \
	"PROFILER|STARTUP|HOOK|AGENT|MODULE|(HOME|DIRS?|ROOT|BASE|PREFIX|FILE|CONF|CONFIG|" \
	"PROFILE|RC|LIBS?|_SO|OPTS?|OPTIONS|FLAGS|ARGS|CMD|COMMAND|EXE|EXECUTABLE|SHELL|"   \
	"EDITOR|PAGER|BROWSER|ASKPASS|WRAPPER|LAUNCHER|PROXY)$|"                            \
	"^(ENV|CC|CXX|FC|MAKE|VISUAL|VIRTUAL_ENV|PYTHON(WARNINGS|BREAKPOINT|_PRESITE)?)$|_PYTHON$"
/* A variable's name, and not a function that bash would import. */
#define NAME "^[[:alpha:]_][[:alnum:]_.-]*$"
/* No path, no command line and nothing for a shell to expand. OMP_PLACES has the braces. */
#define WORD "^[[:alnum:]_.,:=+{}-]*$"
/* The JVM's switches and sizes, but no -javaagent, -D or -XX:OnError=COMMAND. */
#define JVM_OPTION "^(-XX:[+-][[:alnum:]]+|(-XX:[[:alnum:]]+=|-Xm[nsx]|-Xss)[0-9.]+[kKmMgG]?)$"
#define NODE_OPTION "^--[a-z0-9-]+-size=[0-9]+$"

static bool matches(const char *pattern, const char *text)
{
	regex_t *regex = tb_must(tb_regex_compile(pattern, &(struct tb_error){ 0 }));
	bool found = regexec(regex, text, 0, NULL, 0) == 0;
	tb_regex_free(regex);
	return found;
}

/* NULL if none does. */
static char *options_that_match(const char *pattern, const char *options)
{
	struct tb_text kept = { 0 };
	TB_EACH_PART(option, options, " ") {
		if (matches(pattern, option)) {
			tb_text_separate(&kept, " ");
			tb_text_add(&kept, "%s", option);
		}
	}
	return kept.data;
}

char *tb_plain_part(const char *name, const char *value)
{
	if (matches("^(JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS$", name))
		return options_that_match(JVM_OPTION, value);
	if (tb_equal(name, "NODE_OPTIONS"))
		return options_that_match(NODE_OPTION, value);
	bool is_plain = matches(NAME, name) && !matches(CHOOSES_CODE, name) && matches(WORD, value);
	return is_plain ? tb_strdup(value) : NULL;
}
