/* What a thread that sleeps on descriptors waits for, and who has their other ends. */
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>

#include "os/file.h"
#include "watch/reading.h"

enum { MOST_DESCRIPTORS = 16 };

struct descriptors {
	struct pollfd items[MOST_DESCRIPTORS];
	size_t count;
};

static void add_descriptor(struct descriptors *list, int number, bool is_write)
{
	if (list->count < MOST_DESCRIPTORS && number >= 0)
		list->items[list->count++] =
			(struct pollfd){ number, is_write ? POLLOUT : POLLIN, 0 };
}

static void add_selected(struct descriptors *list, long pid, uint64_t set, uint64_t count,
			 bool is_write)
{
	enum { SET_BYTES = 128, BITS = 8 };
	uint8_t bits[SET_BYTES] = { 0 };
	size_t length = TB_MIN((count + BITS - 1) / BITS, sizeof(bits));
	tb_read_memory(pid, set, bits, length);
	for (size_t number = 0; number < TB_MIN(count, BITS * length); number++)
		if (bits[number / BITS] >> number % BITS & 1)
			add_descriptor(list, (int)number, is_write);
}

/* Its lines are "tfd: NUMBER events: MASK ...". */
static void add_epolled(struct descriptors *list, long pid, int epoll)
{
	char *text = tb_root_read("", "/proc/%ld/fdinfo/%d", pid, epoll);
	TB_EACH_PART(line, tb_text_or(text, ""), "\n") {
		const char *events = tb_after(strstr(line, "events:"), "events:");
		if (tb_after(line, "tfd:") && events)
			add_descriptor(list, (int)strtol(tb_after(line, "tfd:"), NULL, 10),
				       !(strtoul(events, NULL, 16) & POLLIN));
	}
	free(text);
}

static struct descriptors descriptors_of(const struct tb_reading *reading)
{
	const uint64_t *arguments = reading->call->arguments;
	long pid = reading->process->space.pid;
	struct descriptors list = { 0 };
	if (reading->call->class == TB_DESCRIPTOR_SLEEP) {
		add_descriptor(&list, (int)arguments[0], reading->call->is_write);
	} else if (reading->call->class == TB_POLL_SLEEP) {
		size_t size = TB_MIN(arguments[1], MOST_DESCRIPTORS) * sizeof(*list.items);
		list.count =
			tb_read_memory(pid, arguments[0], list.items, size) / sizeof(*list.items);
	} else if (reading->call->class == TB_SELECT_SLEEP) {
		add_selected(&list, pid, arguments[1], arguments[0], false);
		add_selected(&list, pid, arguments[2], arguments[0], true);
	} else {
		add_epolled(&list, pid, (int)arguments[0]);
	}
	return list;
}

/* A terminal or an event is nothing that the program could have faster. */
static struct tb_sample wait_on(const struct tb_reading *reading, const struct pollfd *descriptor,
				bool *is_listener)
{
	struct tb_readers *shared = reading->process->shared;
	struct tb_sample sample = reading->sample;
	struct stat status;
	char path[64];
	sample.activity = TB_IDLE;
	snprintf(path, sizeof(path), "/proc/%ld/fd/%d", reading->process->space.pid,
		 descriptor->fd);
	if (stat(path, &status) != 0)
		return sample;
	if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))
		sample.activity = TB_ON_DISK;
	if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
		return sample;
	sample.is_held_back = !(descriptor->events & POLLIN);
	struct tb_other_end end =
		tb_other_end_of(&shared->streams, shared->tree, sample.pid, status.st_ino,
				S_ISSOCK(status.st_mode), sample.is_held_back);
	*is_listener |= end.is_listener;
	sample.activity = S_ISSOCK(status.st_mode) ? TB_ON_SOCKET : TB_ON_PIPE;
	sample.has_peer = end.is_watched;
	sample.holder = end.pid;
	sample.holder_is_process = true;
	sample.may_end_alone = !end.is_watched || reading->call->class != TB_DESCRIPTOR_SLEEP;
	return sample;
}

/* Of several, a socket to the outside says most, and an event loop's own wake-up nothing. */
static int rank_of(const struct tb_sample *sample, bool is_one_of_several)
{
	if (sample->activity == TB_IDLE || (is_one_of_several && sample->holder == sample->pid))
		return 0;
	return 1 + (sample->activity == TB_ON_SOCKET) +
	       (sample->activity == TB_ON_SOCKET && !sample->has_peer);
}

void tb_read_streams(struct tb_reading *reading)
{
	struct descriptors list = descriptors_of(reading);
	bool are_several = list.count > 1 || reading->call->class == TB_EPOLL_SLEEP,
	     is_server = false;
	struct tb_sample best = reading->sample;
	best.activity = TB_IDLE;
	for (size_t i = 0; i < list.count && !is_server; i++) {
		struct tb_sample each = wait_on(reading, &list.items[i], &is_server);
		if (rank_of(&each, are_several) > rank_of(&best, are_several))
			best = each;
	}
	/* A wait on nothing is a way to sleep. A server that waits for a client is idle. */
	if (is_server)
		reading->sample.activity = TB_IDLE;
	else if (list.count == 0 && !are_several)
		reading->sample.activity = TB_ON_TIMER;
	else
		reading->sample = best;
}
