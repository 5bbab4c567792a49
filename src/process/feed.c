#include "process/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process/spawn.h"

enum { READING, WRITING };

struct tb_feed tb_feed_of_stdin(void)
{
	struct stat input;
	/* nohup leaves one that is open only for writing. */
	if (fstat(STDIN_FILENO, &input) != 0 || isatty(STDIN_FILENO) ||
	    (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
		return (struct tb_feed){ TB_NO_FEED };
	if (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode))
		return (struct tb_feed){ TB_PIPE_FEED, .ends = { -1, -1 } };
	return (struct tb_feed){ TB_FILE_FEED, lseek(STDIN_FILENO, 0, SEEK_CUR) };
}

bool tb_feed_start(struct tb_feed *feed, struct tb_error *err)
{
	if (feed->kind != TB_PIPE_FEED)
		return true;
	feed->has_offered = false;
	if (!tb_open_pipe(feed->ends, err))
		return false;
	fcntl(feed->ends[READING], F_SETFL, 0);
	tb_feed_tend(feed);
	return true;
}

bool tb_feed_open(const struct tb_feed *feed, int *fd, struct tb_error *err)
{
	*fd = TB_DEV_NULL;
	if (feed->kind == TB_NO_FEED)
		return true;
	/* Opened and not duplicated, so that each copy of the program has its own offset. */
	*fd = feed->kind == TB_FILE_FEED ? open("/dev/fd/0", O_RDONLY | O_CLOEXEC)
					 : fcntl(feed->ends[READING], F_DUPFD_CLOEXEC, 0);
	if (*fd < 0) {
		tb_error_cause(err, "cannot open standard input again for each run: %s",
			       strerror(errno));
		return tb_fail_fix(err,
				   "redirect it from a file that you may read, or from /dev/null");
	}
	if (feed->kind == TB_FILE_FEED)
		lseek(*fd, feed->offset, SEEK_SET);
	return true;
}

struct pollfd tb_feed_event(const struct tb_feed *feed)
{
	bool is_waiting = feed->kind == TB_PIPE_FEED && feed->ends[WRITING] >= 0;
	return (struct pollfd){ is_waiting ? STDIN_FILENO : -1, POLLIN, 0 };
}

static bool has_data(int fd)
{
	int bytes = 0;
	return ioctl(fd, FIONREAD, &bytes) == 0 && bytes > 0;
}

void tb_feed_tend(struct tb_feed *feed)
{
	struct pollfd event = tb_feed_event(feed);
	if (event.fd < 0 || poll(&event, 1, 0) <= 0)
		return;
	feed->has_offered = has_data(STDIN_FILENO) && write(feed->ends[WRITING], "\n", 1) == 1;
	tb_close(&feed->ends[WRITING]);
}

bool tb_feed_end(struct tb_feed *feed, struct tb_error *err)
{
	if (feed->kind != TB_PIPE_FEED)
		return true;
	bool was_read = feed->has_offered && !has_data(feed->ends[READING]);
	tb_close(&feed->ends[READING]);
	tb_close(&feed->ends[WRITING]);
	if (!was_read)
		return true;
	tb_error_cause(err, "the command reads its standard input, which is a pipe, and so cannot "
			    "reach every run");
	return tb_fail_fix(err, "save the input in a file, and end the line with < FILE; if the "
				"input is not meant for the command, with < /dev/null");
}
