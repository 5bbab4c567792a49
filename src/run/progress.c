#include "run/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "util/unicode.h"

struct tb_progress tb_progress_new(bool quiet)
{
	struct tb_progress progress = { .terminal = tb_terminal_of(STDERR_FILENO) };
	progress.terminal.interactive &= !quiet;
	return progress;
}

char *tb_show_duration(double seconds)
{
	if (seconds < 100)
		return tb_format("%.0f s", ceil(fmax(seconds, 1)));
	return seconds < 6000 ? tb_format("%.0f min", seconds / 60)
			      : tb_format("%.1f h", seconds / 3600);
}

void tb_progress_show(struct tb_progress *progress, size_t round, size_t rounds,
		      double seconds_left, const char *id)
{
	if (!progress->terminal.interactive)
		return;
	char *left = isnan(seconds_left) ? NULL : tb_show_duration(seconds_left);
	char *whole = tb_format("round %zu of %zu%s%s%s: %s", round, rounds, left ? ", about " : "",
				left ? left : "", left ? " left" : "", id);
	char *line = tb_terminal_text(&progress->terminal, whole);
	/* A line that wrapped could not be erased. */
	size_t length = strnlen(line, progress->terminal.columns - 1);
	while (length > 0 && (line[length] & 0xC0) == 0x80)
		length--;
	fprintf(stderr, "\r%.*s\033[K", (int)length, line);
	progress->showing = true;
	free(line);
	free(whole);
	free(left);
}

void tb_progress_clear(struct tb_progress *progress)
{
	if (progress->showing)
		fputs("\r\033[K", stderr);
	progress->showing = false;
}
