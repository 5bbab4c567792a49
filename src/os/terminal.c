#include "os/terminal.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "os/draft.h"
#include "util/number.h"
#include "util/secrets.h"
#include "util/unicode.h"

enum { DEFAULT_COLUMNS = 80, MIN_COLUMNS = 20 };

static bool is_set(const char *value)
{
	return value && *value;
}

/* Read from the variables, since setlocale() fails for locales that are not installed. */
static bool locale_is_utf8(void)
{
	static const char *const names[] = { "LC_ALL", "LC_CTYPE", "LANG" };
	for (size_t i = 0; i < TB_COUNT(names); i++) {
		const char *locale = getenv(names[i]);
		if (is_set(locale))
			return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
	}
	return false;
}

static size_t columns_of(int fd)
{
	struct winsize size;
	if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
		return size.ws_col;
	uint64_t columns;
	if (tb_parse_whole(getenv("COLUMNS"), &columns) && columns > 0)
		return columns;
	return DEFAULT_COLUMNS;
}

struct tb_terminal tb_terminal_of(int fd)
{
	struct tb_terminal terminal = { .unicode = locale_is_utf8() };
	if (!isatty(fd))
		return terminal;
	terminal.interactive = !tb_equal(getenv("TERM"), "dumb");
	terminal.colour = terminal.interactive && !is_set(getenv("NO_COLOR"));
	size_t columns = columns_of(fd);
	terminal.columns = TB_MAX(columns, MIN_COLUMNS);
	return terminal;
}

static const char *ascii_for(int32_t character)
{
	switch (character) {
	case U'±':
		return "+-";
	case U'µ':
		return "u";
	case U'×':
		return "x";
	default:
		return "?";
	}
}

char *tb_terminal_text(const struct tb_terminal *terminal, const char *text)
{
	char *printable = tb_printable(text);
	if (terminal->unicode)
		return printable;
	struct tb_text ascii = { 0 };
	for (const char *at = printable; *at;) {
		int32_t character = tb_utf8_next(&at);
		if (isascii(character))
			tb_text_add(&ascii, "%c", character);
		else
			tb_text_add(&ascii, "%s", ascii_for(character));
	}
	free(printable);
	return tb_text_take(&ascii);
}

static struct tb_secrets unsaid;

void tb_never_say_secrets_of(const struct tb_strings *command, const struct tb_strings *env)
{
	tb_learn_command(&unsaid, command);
	tb_learn_environment(&unsaid, env);
}

void tb_say(const char *format, ...)
{
	char message[4096];
	va_list args;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	char *line = tb_strdup(message);
	tb_mask(&unsaid, &line);
	tb_replace(&line,
		   tb_terminal_text(&(struct tb_terminal){ .unicode = locale_is_utf8() }, line));
	tb_replace(&line, tb_format("%s\n", line));
	tb_write_all(STDERR_FILENO, line, strlen(line));
	free(line);
}
