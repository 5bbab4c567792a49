#include "bench/support/crew.h"

#include <stdalign.h>

#include "os/clock.h"
#include "os/thread.h"
#include "util/alloc.h"

/* The latches hand each member's fields back and forth. */
struct member {
	alignas(TB_CACHE_LINE) struct tb_latch go;
	struct tb_latch done;
	pthread_t thread;
	unsigned index;
	tb_crew_job *job; /* NULL ends the thread */
	void *context;
	bool succeeded;
	int64_t start_ns, end_ns;
	struct tb_error error;
};

struct tb_crew {
	struct member *items;
	size_t count;
};

static void serve(void *argument)
{
	struct member *self = argument;
	for (tb_latch_wait(&self->go); self->job; tb_latch_wait(&self->go)) {
		self->start_ns = tb_now_ns();
		self->succeeded = self->job(self->context, self->index, &self->error);
		self->end_ns = tb_now_ns();
		tb_latch_signal(&self->done);
	}
}

static void assign(struct member *member, tb_crew_job *job, void *context)
{
	member->job = job;
	member->context = context;
	tb_latch_signal(&member->go);
}

static bool collect(struct member *member, struct tb_error *err)
{
	tb_latch_wait(&member->done);
	if (!member->succeeded)
		*err = member->error;
	return member->succeeded;
}

struct tb_crew *tb_crew_start(unsigned size, const char *name, struct tb_error *err)
{
	struct tb_crew *crew = tb_alloc(1, sizeof(*crew));
	crew->items = tb_alloc_aligned(size, sizeof(*crew->items));
	for (unsigned i = 0; i < size; i++, crew->count++) {
		crew->items[i].index = i;
		int code = tb_thread_start(&crew->items[i].thread, name, i, serve, &crew->items[i]);
		if (code != 0) {
			tb_fail_threads(err, i, size, code);
			tb_crew_end(crew);
			return NULL;
		}
	}
	return crew;
}

bool tb_crew_run(struct tb_crew *crew, tb_crew_job *job, void *context, struct tb_error *err)
{
	struct tb_error later;
	bool succeeded = true;
	TB_EACH(member, crew)
		assign(member, job, context);
	TB_EACH(member, crew)
		succeeded &= collect(member, succeeded ? err : &later);
	return succeeded;
}

bool tb_crew_run_one(struct tb_crew *crew, unsigned member, tb_crew_job *job, void *context,
		     struct tb_error *err)
{
	assign(&crew->items[member], job, context);
	return collect(&crew->items[member], err);
}

bool tb_crew_run_in_turn(struct tb_crew *crew, tb_crew_job *job, void *context,
			 struct tb_error *err)
{
	for (unsigned member = 0; member < crew->count; member++)
		if (!tb_crew_run_one(crew, member, job, context, err))
			return false;
	return true;
}

int64_t tb_crew_elapsed_ns(const struct tb_crew *crew)
{
	int64_t first = INT64_MAX, last = 0;
	TB_EACH(member, crew) {
		first = TB_MIN(first, member->start_ns);
		last = TB_MAX(last, member->end_ns);
	}
	return last - first;
}

void tb_crew_end(struct tb_crew *crew)
{
	if (!crew)
		return;
	TB_EACH(member, crew)
		assign(member, NULL, NULL);
	TB_EACH(member, crew)
		pthread_join(member->thread, NULL);
	free(crew->items);
	free(crew);
}
