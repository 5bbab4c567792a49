#include "watch/sources.h"

#include <sys/stat.h>

#include "os/file.h"

enum { MOST_BYTES = 16 << 20, LARGEST_FILE = 1 << 20 };

struct tb_sources {
	struct tb_index paths;
	TB_VECTOR(struct tb_strings) lines; /* parallel to the paths */
	size_t bytes;
};

static void read_lines(struct tb_sources *sources, long pid, const char *path,
		       struct tb_strings *lines)
{
	char *inside = tb_format("/proc/%ld/%s/%s", pid, *path == '/' ? "root" : "cwd", path);
	struct stat status;
	if (sources->bytes < MOST_BYTES && stat(inside, &status) == 0 && S_ISREG(status.st_mode) &&
	    status.st_size <= LARGEST_FILE) {
		char *text = tb_root_read("", "%s", inside);
		TB_EACH_PART(line, tb_text_or(text, ""), "\n")
			tb_strings_take(lines, tb_strndup(line, strcspn(line, "\r")));
		sources->bytes += (size_t)status.st_size;
		free(text);
	}
	free(inside);
}

const char *tb_source_line(struct tb_sources **sources, long pid, const char *path, unsigned line)
{
	if (!*sources)
		*sources = tb_alloc(1, sizeof(**sources));
	size_t number = tb_index_add(&(*sources)->paths, path);
	if (number == (*sources)->lines.count)
		read_lines(*sources, pid, path, TB_PUSH(&(*sources)->lines));
	const struct tb_strings *lines = &(*sources)->lines.items[number];
	return line >= 1 && line <= lines->count ? lines->items[line - 1] : "";
}

void tb_sources_free(struct tb_sources *sources)
{
	if (!sources)
		return;
	TB_EACH(lines, &sources->lines)
		tb_strings_free(lines);
	free(sources->lines.items);
	tb_index_free(&sources->paths);
	free(sources);
}
