#include "process/servers.h"

#include <math.h>
#include <signal.h>

#include "os/clock.h"
#include "process/descendants.h"
#include "process/ports.h"
#include "process/signals.h"
#include "process/spawn.h"
#include "util/filter.h"
#include "util/unicode.h"

#define SERVER "the server"

/* All of a starting server's log is kept, since any line may be the one that says it is ready. */
enum { STARTING_LOG_KEPT = 16 << 20, LOG_KEPT = 4096 };
enum { PAUSE_NS = 5000000 };

/* A server has settled after a spell in which it wants less than this share of one CPU. */
static const double SETTLED_SHARE = 0.25;
static const int64_t SPELL_NS = 150000000;
static const int64_t LONGEST_SETTLING_NS = 10000000000;

/* A line that exits with 0 may have left a daemon behind. */
bool tb_servers_tend(struct tb_servers *servers, struct tb_error *err)
{
	tb_copies_reap(&servers->copies);
	tb_copies_drain(&servers->copies, &servers->listening);
	TB_EACH(copy, &servers->copies)
		if (copy->status != 0)
			return tb_copy_fail(copy, SERVER, err);
	return true;
}

bool tb_servers_are_up(struct tb_servers *servers, struct tb_error *err)
{
	if (!tb_servers_tend(servers, err))
		return false;
	if (tb_copies_reap(&servers->copies) > 0 || tb_children_remain())
		return true;
	tb_copies_drain(&servers->copies, &servers->listening);
	tb_copy_fail(&servers->copies.items[0], SERVER, err);
	return tb_fail_fix(err, "give --server a line that stays up until it is signalled");
}

/* *read is where the first line starts that has not been seen whole. */
static bool log_matches(const regex_t *ready, const struct tb_text *log, size_t *read)
{
	if (*read > log->length)
		*read = 0;
	while (*read < log->length) {
		size_t length = strcspn(log->data + *read, "\r\n");
		char *line = tb_strndup(log->data + *read, length);
		tb_replace(&line, tb_without_escapes(line));
		bool matches = regexec(ready, line, 0, NULL, 0) == 0;
		free(line);
		if (matches || *read + length == log->length)
			return matches;
		*read += length + 1;
	}
	return false;
}

static bool fail_unready(const struct tb_servers *servers, size_t number, struct tb_error *err)
{
	char *what =
		tb_format("was not ready after %g s: %s", servers->timeout_seconds,
			  servers->ready ? "no line matched --ready" : "its port did not accept");
	tb_copy_blame(&servers->copies.items[number], SERVER, what, err);
	free(what);
	return tb_fail_fix(err, "%s; if it is just slow to start, raise --timeout",
			   servers->ready
				   ? "check the pattern, and that the server flushes that line"
				   : "have it listen on 127.0.0.1:{port}");
}

static bool await_ready(struct tb_servers *servers, size_t number, double deadline_ns,
			struct tb_error *err)
{
	const struct tb_text *log = &servers->copies.items[number].printed[TB_STDERR];
	size_t read = 0;
	while (tb_servers_are_up(servers, err)) {
		if (servers->ready ? log_matches(servers->ready, log, &read)
				   : tb_port_accepts((unsigned)servers->ports.items[number]))
			return true;
		if (tb_interruption())
			return tb_fail(err, "it was interrupted");
		if ((double)tb_now_ns() >= deadline_ns)
			return fail_unready(servers, number, err);
		tb_sleep_ns(PAUSE_NS);
	}
	return false;
}

/* The CPU time that it used or waited for, since the last sample. */
static double wanted_ns(struct tb_tree *tree)
{
	double wanted = 0;
	tb_tree_sample(tree);
	TB_EACH(process, &tree->processes) {
		wanted += process->new_cpu_ns;
		TB_EACH(thread, &process->threads)
			wanted += fmax(0, thread->new_waiting_ns);
	}
	return wanted;
}

/*
 * A server such as gunicorn accepts before its workers have loaded. Their start would count as
 * latency, and against the settings with the most workers.
 */
static void await_settling(struct tb_servers *servers)
{
	struct tb_tree tree = tb_descendants();
	int64_t deadline = tb_now_ns() + LONGEST_SETTLING_NS;
	wanted_ns(&tree);
	do {
		tb_sleep_ns(SPELL_NS);
		tb_copies_drain(&servers->copies, &servers->listening);
	} while (wanted_ns(&tree) > SETTLED_SHARE * (double)SPELL_NS && tb_now_ns() < deadline &&
		 !tb_interruption());
	tb_tree_free(&tree);
}

bool tb_servers_start(struct tb_servers *servers, bool echo, struct tb_error *err)
{
	double deadline_ns = (double)tb_now_ns() + 1e9 * servers->timeout_seconds;
	servers->listening = (struct tb_listening){ .keep[TB_STDERR] = STARTING_LOG_KEPT,
						    .echo = echo,
						    .as_one_log = true };
	tb_signals_catch_interruptions();
	tb_tree_adopt_orphans();
	TB_EACH(copy, &servers->copies)
		if (!tb_copy_start(copy, TB_DEV_NULL, &servers->listening, err))
			return false;
	for (size_t number = 0; number < servers->copies.count; number++)
		if (!await_ready(servers, number, deadline_ns, err))
			return false;
	if (!servers->ready && tb_tree_is_supported())
		await_settling(servers);
	servers->listening.keep[TB_STDERR] = LOG_KEPT;
	return true;
}

/* They are asked first, so that they can remove their locks and sockets for the next trial. */
bool tb_servers_end(struct tb_servers *servers)
{
	struct tb_tree descendants = tb_descendants();
	double deadline_ns = (double)tb_now_ns() + 1e9 * servers->stop_seconds;
	if (tb_tree_is_supported())
		tb_signal_descendants(&descendants, SIGTERM);
	else
		tb_copies_signal(&servers->copies, SIGTERM);
	while (tb_children_remain() && (double)tb_now_ns() < deadline_ns &&
	       !tb_was_interrupted_again()) {
		tb_copies_drain(&servers->copies, &servers->listening);
		tb_sleep_ns(PAUSE_NS);
	}
	bool have_stopped = !tb_children_remain();
	tb_copies_end(&servers->copies);
	tb_end_descendants(&descendants);
	tb_tree_free(&descendants);
	tb_copies_free(&servers->copies);
	tb_regex_free(servers->ready);
	free(servers->ports.items);
	return have_stopped;
}
