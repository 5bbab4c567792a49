#include "os/write.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"
#include "os/os.h"

/* It ends a loop of symbolic links. */
enum { MAX_LINK_HOPS = 16 };

bool tb_write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t wrote = write(fd, (const char *)bytes + done, length - done);
		if (wrote >= 0)
			done += (size_t)wrote;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

/* True if `code` is 0. Otherwise it is an errno value, which this explains in `err`. */
static bool check_write(const char *path, int code, struct tb_error *err)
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

/* Renaming over /dev/stdout or a FIFO would replace it, not write to it. */
static bool is_special(const char *path)
{
	struct stat status;
	if (tb_after(path, "/dev/std") || tb_after(path, "/dev/fd/") || tb_after(path, "/proc/"))
		return true;
	return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* Unlike realpath(), this also follows a link whose target does not exist yet. */
static char *follow_links(const char *path)
{
	char *target = tb_strdup(path);
	for (int hops = 0; hops < MAX_LINK_HOPS; hops++) {
		char link[PATH_MAX];
		ssize_t length = readlink(target, link, sizeof(link) - 1);
		if (length < 0)
			break;
		link[length] = '\0';
		char *folder = tb_folder_name(target);
		if (link[0] == '/')
			tb_replace(&target, tb_strdup(link));
		else
			tb_replace(&target, tb_format("%s/%s", folder, link));
		free(folder);
	}
	return target;
}

/* Each function below that returns an int returns 0 or an errno value. */
static int error_of(int result)
{
	return result == 0 ? 0 : errno;
}

static int obstacle_to_writing(const char *path)
{
	struct stat status;
	if (stat(path, &status) == 0) {
		if (S_ISDIR(status.st_mode))
			return EISDIR;
		if (access(path, W_OK) != 0)
			return errno;
	} else if (errno != ENOENT || !*path) {
		return errno;
	}
	if (is_special(path))
		return error_of(access(path, W_OK));
	char *target = follow_links(path);
	char *folder = tb_folder_name(target);
	int code = error_of(access(folder, W_OK | X_OK));
	free(folder);
	free(target);
	return code;
}

bool tb_check_writable(const char *path, struct tb_error *err)
{
	return check_write(path, obstacle_to_writing(path), err);
}

static int append_to(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (fd < 0)
		return errno;
	if (!tb_write_all(fd, text, strlen(text))) {
		int code = errno;
		close(fd);
		return code;
	}
	return error_of(close(fd));
}

/* Fills the new file, and gives it the permissions of the one that it will replace. */
static int fill(int fd, const char *target, const char *text)
{
	struct stat old;
	if (stat(target, &old) == 0)
		fchmod(fd, old.st_mode & 0777);
	if (!tb_write_all(fd, text, strlen(text)))
		return errno;
	/* EINVAL means that the file system cannot sync. */
	if (fsync(fd) != 0 && errno != EINVAL)
		return errno;
	return 0;
}

/* Where the system allows, the new file has no name until it is whole, so a kill leaves nothing. */
static int replace_file(const char *target, const char *folder, const char *temporary,
			const char *text)
{
	int fd = tb_os_open_unnamed(folder);
	bool unnamed = fd >= 0;
	if (!unnamed)
		fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return errno;
	int code = fill(fd, target, text);
	if (code == 0 && unnamed && !tb_os_name_file(fd, temporary))
		code = errno;
	if (code == 0)
		code = error_of(rename(temporary, target));
	if (code != 0)
		unlink(temporary);
	close(fd);
	return code;
}

bool tb_write_file(const char *path, const char *text, struct tb_error *err)
{
	if (is_special(path))
		return tb_append_file(path, text, err);
	char *target = follow_links(path);
	char *folder = tb_folder_name(target);
	/* The host's name keeps apart nodes that share a folder and a process id. */
	char *temporary =
		tb_format("%s/.tbench-%.64s-%ld.tmp", folder, tb_os_hostname(), (long)getpid());
	unlink(temporary);
	int code = replace_file(target, folder, temporary, text);
	free(temporary);
	free(folder);
	free(target);
	return check_write(path, code, err);
}

bool tb_append_file(const char *path, const char *text, struct tb_error *err)
{
	return check_write(path, append_to(path, text), err);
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
		return check_write(path, code, err);
	char *parent = tb_folder_name(path);
	bool made_parent = tb_make_folders(parent, err);
	free(parent);
	if (!made_parent)
		return false;
	return check_write(path, make_folder(path), err);
}
