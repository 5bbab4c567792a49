#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util/number.h"

enum { SYSTEM_FILE_LIMIT = 64 << 20 };

bool tb_read_all(int fd, size_t limit, struct tb_text *into)
{
	char block[16384];
	tb_text_bytes(into, "", 0);
	while (into->length <= limit) {
		ssize_t got = read(fd, block, sizeof(block));
		if (got == 0)
			break;
		if (got > 0)
			tb_text_bytes(into, block, (size_t)got);
		else if (errno != EINTR)
			return false;
	}
	return true;
}

__attribute__((format(printf, 2, 0))) static char *read_below(const char *root,
							      const char *path_format, va_list args)
{
	char path[PATH_MAX];
	size_t start = (size_t)snprintf(path, sizeof(path), "%s", root);
	if (start >= sizeof(path))
		return NULL;
	size_t room = sizeof(path) - start;
	if ((size_t)vsnprintf(path + start, room, path_format, args) >= room)
		return NULL;
	/* Non-blocking, so that a FIFO in a saved tree cannot hang us. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	struct tb_text text = { 0 };
	bool whole = tb_read_all(fd, SYSTEM_FILE_LIMIT, &text);
	close(fd);
	if (whole)
		return tb_trim(tb_text_take(&text));
	free(text.data);
	return NULL;
}

char *tb_root_read(const char *root, const char *path_format, ...)
{
	va_list args;
	va_start(args, path_format);
	char *text = read_below(root, path_format, args);
	va_end(args);
	return text;
}

double tb_root_number(const char *root, const char *path_format, ...)
{
	va_list args;
	va_start(args, path_format);
	char *text = read_below(root, path_format, args);
	va_end(args);
	double value = tb_leading_number(text);
	free(text);
	return value;
}

void tb_root_glob(const char *root, const char *pattern, struct tb_strings *paths)
{
	struct tb_text full = { 0 };
	glob_t found = { 0 };
	/* The root is a plain path, so its wildcards are escaped. */
	for (const char *at = root; *at; at++) {
		if (strchr("*?[\\", *at))
			tb_text_add(&full, "\\");
		tb_text_bytes(&full, at, 1);
	}
	tb_text_add(&full, "%s", pattern);
	if (glob(full.data, 0, NULL, &found) == 0)
		for (size_t i = 0; i < found.gl_pathc; i++)
			tb_strings_add(paths, found.gl_pathv[i] + strlen(root));
	globfree(&found);
	free(full.data);
}

const char *tb_field(const char *text, const char *key)
{
	for (const char *line = text; line; line = tb_after(strchr(line, '\n'), "\n")) {
		const char *rest = tb_after(line, key);
		if (!rest || !*rest || !strchr(": \t", *rest))
			continue;
		rest += strspn(rest, " \t");
		if (*rest == ':')
			return rest + 1 + strspn(rest + 1, " \t");
		/* "model name : x" is not the field "model". */
		if (rest[strcspn(rest, ":\n")] != ':')
			return rest;
	}
	return NULL;
}

char *tb_field_text(const char *text, const char *key)
{
	const char *value = tb_field(text, key);
	return value ? tb_trim(tb_strndup(value, strcspn(value, "\n"))) : NULL;
}

double tb_field_number(const char *text, const char *key)
{
	return tb_leading_number(tb_field(text, key));
}

const char *tb_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

char *tb_folder_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	if (!slash)
		return tb_strdup(".");
	if (slash == path)
		return tb_strdup("/");
	return tb_strndup(path, (size_t)(slash - path));
}
