/* Parses the text of a JVM's thread dump. */
#include "stack/java.h"

enum { MOST_FRAMES = 96, MOST_THREADS = 4096 };

/* "pkg.Class.method(module@1/Class.java:12)" */
static void add_frame(struct tb_java_thread *thread, char *text, struct tb_code_store *store)
{
	char *function = strsep(&text, "(");
	if (!text || strstr(function, "$$Lambda") || thread->frames.count == MOST_FRAMES)
		return;
	char *place = strrchr(text, '/') ? strrchr(text, '/') + 1 : text;
	place[strcspn(place, ")")] = '\0';
	const char *file = strsep(&place, ":");
	struct tb_source_frame frame = { tb_intern(store, function), tb_intern(store, file),
					 place ? (unsigned)strtoul(place, NULL, 10) : 0 };
	if (frame.function && frame.path)
		*TB_PUSH(&thread->frames) = frame;
}

/* A lock, a semaphore and a latch all park on a class called Sync, but a latch is no lock. */
static bool awaits_lock(const char *line)
{
	return tb_has_any(line, "- waiting to lock|- waiting to re-lock") ||
	       (strstr(line, "- parking to wait") && tb_has_any(line, "Sync)|StampedLock)") &&
		!strstr(line, "Latch"));
}

static void read_line(struct tb_java_thread *thread, char *line, struct tb_code_store *store)
{
	const char *state = tb_after(line, "java.lang.Thread.State: ");
	if (state && strstr(state, "(sleeping)"))
		thread->state = TB_JAVA_SLEEPS;
	else if (state && strstr(state, "WAITING"))
		thread->state = TB_JAVA_WAITS;
	else if (tb_after(state, "BLOCKED"))
		thread->state = TB_JAVA_AWAITS_MONITOR;
	else if (thread->state > TB_JAVA_AWAITS_LOCK && awaits_lock(line))
		thread->state = TB_JAVA_AWAITS_LOCK;
	else if (tb_after(line, "at "))
		add_frame(thread, line + strlen("at "), store);
}

static char *quoted_name(const char *line)
{
	return tb_strndup(line, (size_t)(strrchr(line, '"') - line));
}

/* A report of a deadlock follows the threads, and names each of its threads again. */
static void mark_deadlocked(struct tb_java_threads *threads, const struct tb_strings *names,
			    const char *line)
{
	char *name = quoted_name(line);
	for (size_t i = 0; i < threads->count; i++)
		threads->items[i].is_deadlocked |=
			threads->items[i].state != TB_JAVA_RUNS && tb_equal(names->items[i], name);
	free(name);
}

struct tb_java_threads tb_parse_thread_dump(const char *text, struct tb_code_store *store)
{
	struct tb_java_threads threads = { 0 };
	struct tb_strings names = { 0 };
	bool is_in_thread = false;
	TB_EACH_PART(line, text, "\n") {
		const char *id = *line == '"'
					 ? tb_after(strstr(strrchr(line, '"'), " nid="), " nid=")
					 : NULL;
		if (*line == '"')
			is_in_thread = id && threads.count < MOST_THREADS;
		if (*line == '"' && is_in_thread) {
			TB_PUSH(&threads)->id = strtol(id, NULL, 0);
			tb_strings_take(&names, quoted_name(line));
		} else if (*line == '"' && !id) {
			mark_deadlocked(&threads, &names, line);
		} else if (is_in_thread && threads.items) {
			read_line(&threads.items[threads.count - 1], tb_trim(line), store);
		}
	}
	tb_strings_free(&names);
	return threads;
}

void tb_java_threads_free(struct tb_java_threads *threads)
{
	TB_EACH(thread, threads)
		free(thread->frames.items);
	free(threads->items);
	*threads = (struct tb_java_threads){ 0 };
}
