#include "os/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/number.h"
#include "util/unicode.h"

enum { BLOCK_BYTES = 256 << 10 };

struct tb_input {
	gzFile file;
	size_t size_on_disk;  /* 0 for a pipe */
	int flags_to_restore; /* of standard input, or 0 */
	bool block_is_unread;
	size_t length;
	char block[BLOCK_BYTES + 1];
};

static bool cannot_read(struct tb_error *err)
{
	tb_error_cause(err, "cannot read it: %s", strerror(errno));
	return tb_fail_fix(err, "give the path of a file that you may read");
}

static bool fill_block(struct tb_input *input, struct tb_error *err)
{
	int length = gzread(input->file, input->block, BLOCK_BYTES);
	int code;
	gzerror(input->file, &code);
	if (code == Z_ERRNO)
		return cannot_read(err);
	if (length < 0 || code != Z_OK) {
		tb_error_cause(err, "it is gzipped, and %s",
			       code == Z_BUF_ERROR ? "cut short" : "damaged");
		return tb_fail_fix(err, "copy or write it again, and check that the disk has room");
	}
	input->length = (size_t)length;
	input->block[length] = '\0';
	return true;
}

struct tb_input *tb_input_open(const char *path, struct tb_error *err)
{
	int fd = tb_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		cannot_read(err);
		return NULL;
	}
	struct tb_input *input = tb_alloc(1, sizeof(*input));
	struct stat status;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		input->size_on_disk = (size_t)status.st_size;
	/* zlib cannot wait for a pipe that does not block. */
	if (fcntl(fd, F_GETFL) & O_NONBLOCK) {
		input->flags_to_restore = fcntl(fd, F_GETFL);
		fcntl(fd, F_SETFL, input->flags_to_restore & ~O_NONBLOCK);
	}
	input->file = tb_must(gzdopen(fd, "rb"));
	gzbuffer(input->file, BLOCK_BYTES / 2);
	input->block_is_unread = true;
	if (fill_block(input, err))
		return input;
	tb_input_close(input);
	return NULL;
}

void tb_input_close(struct tb_input *input)
{
	if (input && input->flags_to_restore)
		fcntl(STDIN_FILENO, F_SETFL, input->flags_to_restore);
	if (input)
		gzclose(input->file);
	free(input);
}

const char *tb_input_head(const struct tb_input *input)
{
	return input->block;
}

bool tb_input_is_plain_file(const struct tb_input *input)
{
	return input && input->size_on_disk > 0 && gzdirect(input->file);
}

ssize_t tb_input_next(struct tb_input *input, const char **bytes, struct tb_error *err)
{
	if (!input->block_is_unread && !fill_block(input, err))
		return -1;
	input->block_is_unread = false;
	*bytes = input->block;
	return (ssize_t)input->length;
}

static bool read_within(struct tb_input *input, size_t limit, struct tb_text *all,
			struct tb_error *err)
{
	/* A regular file can be refused without being read; a pipe cannot. */
	while (input->size_on_disk <= limit && all->length <= limit) {
		const char *bytes;
		ssize_t length = tb_input_next(input, &bytes, err);
		if (length < 0)
			return false;
		tb_text_bytes(all, bytes, (size_t)length);
		if (length == 0)
			return true;
	}
	tb_error_cause(err, "it is larger than the limit of %s", tb_show_bytes((double)limit).text);
	return tb_fail_fix(err, "check that it is the right file, or split it");
}

char *tb_input_text(struct tb_input *input, size_t limit, struct tb_error *err)
{
	struct tb_text bytes = { 0 };
	char *text = NULL;
	if (read_within(input, limit, &bytes, err)) {
		text = tb_decode_text(bytes.data, bytes.length);
		if (!text) {
			tb_error_cause(err, "it is not a text file in UTF-8, or in UTF-16 with a "
					    "byte-order mark");
			tb_error_fix(err, "if it is compressed, and not by gzip, unpack it first");
		}
	}
	free(bytes.data);
	return text;
}

char *tb_read_text_file(const char *path, size_t limit, struct tb_error *err)
{
	struct tb_input *input = tb_input_open(path, err);
	char *text = input ? tb_input_text(input, limit, err) : NULL;
	tb_input_close(input);
	return text;
}
