#include "os/write.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"

bool tb_check_write(const char *path, int code, struct tb_error *err)
{
	if (code == 0)
		return true;
	tb_error_cause(err, "cannot write %s: %s", path, strerror(code));
	if (code == ENOSPC || code == EDQUOT || code == EFBIG)
		return tb_fail_fix(err, "free some space, or write to another disk");
	if (code == ENOENT)
		return tb_fail_fix(err, "create its folder first");
	return tb_fail_fix(err, "name a file in a folder that you may write to");
}

bool tb_check_writable(const char *path, struct tb_error *err)
{
	return tb_check_write(path, tb_draft_obstacle(path), err);
}

bool tb_write_file(const char *path, const char *text, struct tb_error *err)
{
	struct tb_draft draft;
	int code = tb_draft_open(&draft, path);
	if (code != 0)
		return tb_check_write(path, code, err);
	if (tb_write_all(draft.fd, text, strlen(text)))
		return tb_check_write(path, tb_draft_commit(&draft), err);
	code = errno;
	tb_draft_discard(&draft);
	return tb_check_write(path, code, err);
}

bool tb_append_file(const char *path, const char *text, struct tb_error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	int code = fd >= 0 && tb_write_all(fd, text, strlen(text)) ? 0 : errno;
	if (fd >= 0 && close(fd) != 0 && code == 0)
		code = errno;
	return tb_check_write(path, code, err);
}

static int make_folder(const char *path)
{
	if (mkdir(path, 0777) != 0 && errno != EEXIST)
		return errno;
	return 0;
}

bool tb_make_folders(const char *path, struct tb_error *err)
{
	int code = make_folder(path);
	if (code != ENOENT || !strchr(path, '/'))
		return tb_check_write(path, code, err);
	char *parent = tb_folder_name(path);
	bool made_parent = tb_make_folders(parent, err);
	free(parent);
	return made_parent && tb_check_write(path, make_folder(path), err);
}
