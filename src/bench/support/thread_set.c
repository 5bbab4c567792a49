#include "bench/support/thread_set.h"

#include <stdalign.h>

#include "os/clock.h"
#include "os/os.h"
#include "os/thread.h"

struct member {
	/* Raised to release the job to it. It hands its results back through the latch. */
	alignas(TB_CACHE_LINE) atomic_uint jobs_given;
	struct tb_latch done;
	struct tb_thread_set *set;
	pthread_t thread;
	tb_thread_fn *job; /* NULL ends the thread */
	void *context;
	bool succeeded;
	int64_t start_ns, end_ns;
	struct tb_error error;
};

struct tb_thread_set {
	struct member *items;
	size_t count;
	atomic_uint bell; /* all members sleep on this */
};

static void await_job(struct member *self, unsigned jobs_done)
{
	for (;;) {
		unsigned rings = atomic_load(&self->set->bell);
		if (atomic_load(&self->jobs_given) != jobs_done)
			return;
		tb_os_wait(&self->set->bell, rings);
	}
}

static void serve(void *argument)
{
	struct member *self = argument;
	for (unsigned jobs_done = 0;; jobs_done++) {
		await_job(self, jobs_done);
		if (!self->job)
			return;
		self->start_ns = tb_now_ns();
		self->succeeded =
			self->job(self->context, (unsigned)(self - self->set->items), &self->error);
		self->end_ns = tb_now_ns();
		tb_latch_signal(&self->done);
	}
}

static void assign(struct member *member, tb_thread_fn *job, void *context)
{
	member->job = job;
	member->context = context;
	atomic_fetch_add(&member->jobs_given, 1);
}

/* One call wakes all. Else the first to wake could take the caller's CPU, and delay the others. */
static void ring(struct tb_thread_set *set)
{
	atomic_fetch_add(&set->bell, 1);
	tb_os_wake_many(&set->bell, (unsigned)set->count);
}

static bool collect(struct member *member, struct tb_error *err)
{
	tb_latch_wait(&member->done);
	if (!member->succeeded)
		*err = member->error;
	return member->succeeded;
}

struct tb_thread_set *tb_thread_set_start(unsigned size, const char *name, struct tb_error *err)
{
	struct tb_thread_set *set = tb_alloc(1, sizeof(*set));
	set->items = tb_alloc_aligned(size, sizeof(*set->items));
	for (unsigned i = 0; i < size; i++) {
		set->items[i].set = set;
		int code = tb_thread_start(&set->items[i].thread, name, i, serve, &set->items[i]);
		if (code != 0) {
			tb_fail_threads(err, i, size, code);
			tb_thread_set_end(set);
			return NULL;
		}
		set->count++;
	}
	return set;
}

bool tb_thread_set_run(struct tb_thread_set *set, tb_thread_fn *job, void *context,
		       struct tb_error *err)
{
	struct tb_error ignored;
	bool succeeded = true;
	TB_EACH(member, set)
		assign(member, job, context);
	ring(set);
	TB_EACH(member, set)
		if (!collect(member, succeeded ? err : &ignored))
			succeeded = false;
	return succeeded;
}

bool tb_thread_set_run_in_turn(struct tb_thread_set *set, tb_thread_fn *job, void *context,
			       struct tb_error *err)
{
	TB_EACH(member, set) {
		assign(member, job, context);
		ring(set);
		if (!collect(member, err))
			return false;
	}
	return true;
}

int64_t tb_thread_set_elapsed_ns(const struct tb_thread_set *set)
{
	int64_t first = INT64_MAX;
	int64_t last = 0;
	TB_EACH(member, set) {
		first = TB_MIN(first, member->start_ns);
		last = TB_MAX(last, member->end_ns);
	}
	return last - first;
}

void tb_thread_set_end(struct tb_thread_set *set)
{
	if (!set)
		return;
	TB_EACH(member, set)
		assign(member, NULL, NULL);
	ring(set);
	TB_EACH(member, set)
		pthread_join(member->thread, NULL);
	free(set->items);
	free(set);
}
