#include "watch/stream_ends.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "util/index.h"

/* The list is made anew once it is this old, and so many times as old as making it took. */
enum { LEAST_AGE_NS = 20000000, OLDEST_NS = 400000000, AGE_PER_COST = 300 };
enum { MOST_DESCRIPTORS = 1024 };

struct end {
	uint64_t inode;
	long pid;
	bool reads, writes;
};

struct connection {
	uint64_t inode, peer; /* the second is 0 if it is on another host */
	bool is_listener;
};

struct tb_streams {
	TB_VECTOR(struct end) ends;		  /* by inode */
	TB_VECTOR(struct connection) connections; /* by inode; only once a socket is asked for */
	bool has_connections;
	int64_t made_at_ns, cost_ns;
};

static int by_inode(const void *a, const void *b)
{
	return TB_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A link's own mode says which way its descriptor is open. */
static void add_ends(struct tb_streams *streams, const struct tb_live_process *process)
{
	char text[64];
	snprintf(text, sizeof(text), "/proc/%ld/fd", process->threads.items[0].id);
	DIR *folder = opendir(text);
	if (!folder)
		return;
	const struct dirent *entry;
	for (int i = 0; i < MOST_DESCRIPTORS && (entry = readdir(folder)); i++) {
		struct stat link;
		ssize_t length = readlinkat(dirfd(folder), entry->d_name, text, sizeof(text) - 1);
		text[TB_MAX(length, 0)] = '\0';
		const char *inode =
			tb_text_or(tb_after(text, "pipe:["), tb_after(text, "socket:["));
		if (inode && fstatat(dirfd(folder), entry->d_name, &link, AT_SYMLINK_NOFOLLOW) == 0)
			*TB_PUSH(&streams->ends) =
				(struct end){ strtoull(inode, NULL, 10), process->pid,
					      link.st_mode & S_IRUSR, link.st_mode & S_IWUSR };
	}
	closedir(folder);
}

/* The words of a line of a table in /proc/net. Returns whether it has that many. */
static bool split_words(char *line, char **words, size_t count)
{
	char *rest = NULL;
	for (size_t i = 0; i < count; i++)
		words[i] = strtok_r(i ? NULL : line, " ", &rest);
	return words[count - 1] != NULL;
}

/* A connection within this host has a second line, with its two addresses the other way round. */
static void add_tcp(struct tb_streams *streams, long pid, const char *file)
{
	enum { LOCAL = 1, REMOTE, STATE, INODE = 9, WORDS };
	char *table = tb_root_read("", "/proc/%ld/net/%s", pid, file), *words[WORDS];
	struct tb_index seen = { 0 };
	size_t first = streams->connections.count;
	TB_EACH_PART(line, tb_text_or(table, ""), "\n") {
		if (!split_words(line, words, WORDS))
			continue;
		char *turned = tb_format("%s %s", words[REMOTE], words[LOCAL]);
		size_t other = tb_index_find(&seen, turned);
		free(turned);
		if (tb_index_take(&seen, tb_format("%s %s", words[LOCAL], words[REMOTE])) <
		    streams->connections.count - first)
			continue;
		struct connection *added = TB_PUSH(&streams->connections);
		*added = (struct connection){ strtoull(words[INODE], NULL, 10), 0,
					      tb_equal(words[STATE], "0A") };
		if (other != TB_NOT_FOUND) {
			added->peer = streams->connections.items[first + other].inode;
			streams->connections.items[first + other].peer = added->inode;
		}
	}
	tb_index_free(&seen);
	free(table);
}

/* This table names no peers, but socketpair() gives its two ends neighbouring numbers. */
static void add_local(struct tb_streams *streams, long pid)
{
	enum { FLAGS = 3, INODE = 6, WORDS };
	char *table = tb_root_read("", "/proc/%ld/net/unix", pid), *words[WORDS];
	size_t first = streams->connections.count;
	TB_EACH_PART(line, tb_text_or(table, ""), "\n")
		if (split_words(line, words, WORDS))
			*TB_PUSH(&streams->connections) =
				(struct connection){ strtoull(words[INODE], NULL, 10), 0,
						     tb_equal(words[FLAGS], "00010000") };
	free(table);
	struct connection *all = streams->connections.items;
	if (!all)
		return;
	tb_sort(all + first, streams->connections.count - first, sizeof(*all), by_inode);
	for (size_t i = first + 1; i < streams->connections.count; i++) {
		if (!all[i - 1].peer && all[i].inode == all[i - 1].inode + 1) {
			all[i].peer = all[i - 1].inode;
			all[i - 1].peer = all[i].inode;
		}
	}
}

/* The first end with that inode, or where it would be. */
static size_t first_end(const struct tb_streams *streams, uint64_t inode)
{
	size_t low = 0, high = streams->ends.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (streams->ends.items[middle].inode < inode)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_listed(const struct tb_streams *streams, uint64_t inode)
{
	size_t first = first_end(streams, inode);
	return first < streams->ends.count && streams->ends.items[first].inode == inode;
}

static void renew(struct tb_streams *streams, const struct tb_tree *tree, long pid, uint64_t inode,
		  bool is_socket)
{
	int64_t age_ns = tb_now_ns() - streams->made_at_ns, before_ns = tb_process_cpu_ns();
	bool is_known = is_listed(streams, inode) && (!is_socket || streams->has_connections);
	if (age_ns < TB_MAX(is_known ? OLDEST_NS : LEAST_AGE_NS, AGE_PER_COST * streams->cost_ns))
		return;
	streams->ends.count = streams->connections.count = 0;
	TB_EACH(process, &tree->processes)
		add_ends(streams, process);
	TB_SORT(&streams->ends, by_inode);
	streams->has_connections |= is_socket;
	if (streams->has_connections) {
		add_tcp(streams, pid, "tcp");
		add_tcp(streams, pid, "tcp6");
		add_local(streams, pid);
		TB_SORT(&streams->connections, by_inode);
	}
	streams->made_at_ns = tb_now_ns();
	streams->cost_ns = tb_process_cpu_ns() - before_ns;
}

/* After a fork, a process often keeps an end that it does not use, so others count before it. */
static struct tb_other_end owners_of(const struct tb_streams *streams, uint64_t inode, long pid,
				     bool is_write)
{
	struct tb_other_end other = { 0 };
	for (size_t i = first_end(streams, inode); i < streams->ends.count; i++) {
		const struct end *end = &streams->ends.items[i];
		if (end->inode != inode)
			break;
		if (!(is_write ? end->reads : end->writes))
			continue;
		if (!other.is_watched || other.pid == pid)
			other = (struct tb_other_end){ .is_watched = true, .pid = end->pid };
		else if (end->pid != pid && end->pid != other.pid)
			other.pid = 0;
	}
	return other;
}

struct tb_other_end tb_other_end_of(struct tb_streams **streams, const struct tb_tree *tree,
				    long pid, uint64_t inode, bool is_socket, bool is_write)
{
	if (!*streams)
		*streams = tb_alloc(1, sizeof(**streams));
	struct tb_streams *known = *streams;
	renew(known, tree, pid, inode, is_socket);
	/* A pipe that is too new for the list was made by the program. A named one is never in it.
	 */
	if (!is_socket)
		return is_listed(known, inode)
			       ? owners_of(known, inode, pid, is_write)
			       : (struct tb_other_end){ .is_watched = tree->processes.count > 1 };
	const struct connection *connection =
		known->connections.count
			? bsearch(&inode, known->connections.items, known->connections.count,
				  sizeof(*connection), by_inode)
			: NULL;
	if (!connection || connection->is_listener)
		return (struct tb_other_end){ .is_listener = connection != NULL };
	return owners_of(known, connection->peer, pid, is_write);
}

void tb_streams_free(struct tb_streams *streams)
{
	if (streams) {
		free(streams->ends.items);
		free(streams->connections.items);
	}
	free(streams);
}
