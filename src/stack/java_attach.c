/* HotSpot's attach protocol. A JVM opens its socket on SIGQUIT, if it finds a file that says to. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "stack/java.h"

enum { MOST_ANSWER_BYTES = 8 << 20, COUNTERS_BYTES = 32768, PATIENCE_MS = 4 };

#define CAPABILITIES "sun.rt.jvmCapabilities"
/* The protocol's version, the command, and its three arguments. */
#define REQUEST "1\0threaddump\0\0\0"

static char *request_file(long pid)
{
	return tb_format("/proc/%ld/root/tmp/.attach_pid%ld", pid, pid);
}

/* By its published counters. One that cannot would print its threads on the program's output. */
static bool says_it_can_attach(long pid)
{
	char *root = tb_format("/proc/%ld/root", pid),
	     *pattern = tb_format("/tmp/hsperfdata_*/%ld", pid);
	struct tb_strings paths = { 0 };
	tb_root_glob(root, pattern, &paths);
	char *path = tb_format("%s%s", root, paths.count ? paths.items[0] : "");
	char *counters = tb_alloc(COUNTERS_BYTES + 1, 1);
	int fd = paths.count ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW) : -1;
	ssize_t length = fd < 0 ? 0 : read(fd, counters, COUNTERS_BYTES);
	const char *name =
		memmem(counters, (size_t)TB_MAX(length, 0), CAPABILITIES, sizeof(CAPABILITIES));
	bool can = name && name[sizeof(CAPABILITIES)] == '1';
	if (fd >= 0)
		close(fd);
	free(counters);
	free(path);
	tb_strings_free(&paths);
	free(pattern);
	free(root);
	return can;
}

/* It heeds only a file of its own user's, and before it has a handler the signal would end it. */
static bool may_signal(long pid)
{
	char *status = tb_root_read("", "/proc/%ld/status", pid);
	uint64_t caught = strtoull(tb_text_or(tb_field(status, "SigCgt"), ""), NULL, 16);
	bool is_ours = tb_field_number(status, "Uid") == geteuid();
	free(status);
	return is_ours && (caught >> (SIGQUIT - 1) & 1) && says_it_can_attach(pid);
}

static void ask_for_socket(struct tb_java_attachment *attachment)
{
	if (attachment->was_signalled || !may_signal(attachment->pid))
		return;
	char *path = request_file(attachment->pid);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	free(path);
	if (fd < 0)
		return;
	close(fd);
	/* That path is gone with the process. */
	char *folder = tb_format("/proc/%ld/root/tmp", attachment->pid);
	attachment->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	attachment->was_signalled = attachment->has_file = true;
	free(folder);
	kill((pid_t)attachment->pid, SIGQUIT);
}

static void remove_file(struct tb_java_attachment *attachment)
{
	char *path = request_file(attachment->pid);
	if (attachment->has_file) {
		unlinkat(attachment->folder, tb_base_name(path), 0);
		close(attachment->folder);
	}
	attachment->has_file = false;
	free(path);
}

static void send_request(struct tb_java_attachment *attachment)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/%ld/root/tmp/.java_pid%ld",
		 attachment->pid, attachment->pid);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (fd < 0)
		return;
	attachment->is_asking = fcntl(fd, F_SETFL, O_NONBLOCK) == 0 &&
				connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
				send(fd, REQUEST, sizeof(REQUEST), MSG_NOSIGNAL) == sizeof(REQUEST);
	attachment->socket = fd;
	if (attachment->is_asking) {
		remove_file(attachment);
		return;
	}
	close(fd);
	ask_for_socket(attachment);
}

char *tb_java_ask_for_dump(struct tb_java_attachment *attachment)
{
	char bytes[16384];
	int patience_ms = attachment->is_asking ? 0 : PATIENCE_MS;
	if (!attachment->is_asking)
		send_request(attachment);
	while (attachment->is_asking) {
		poll(&(struct pollfd){ attachment->socket, POLLIN }, 1, patience_ms);
		ssize_t length = read(attachment->socket, bytes, sizeof(bytes));
		if (length < 0 && (errno == EAGAIN || errno == EINTR))
			break;
		if (length <= 0 || attachment->answer.length > MOST_ANSWER_BYTES) {
			close(attachment->socket);
			attachment->is_asking = false;
			return tb_text_take(&attachment->answer);
		}
		tb_text_bytes(&attachment->answer, bytes, (size_t)length);
	}
	return NULL;
}

void tb_java_detach(struct tb_java_attachment *attachment)
{
	enum { SIGNAL_NS = 200000000 };
	/* A JVM that gets the signal and finds no file prints its threads. */
	if (attachment->has_file && kill((pid_t)attachment->pid, 0) == 0)
		tb_sleep_ns(SIGNAL_NS);
	remove_file(attachment);
	if (attachment->is_asking)
		close(attachment->socket);
	free(attachment->answer.data);
}
