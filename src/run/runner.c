#include "run/runner.h"

#include <math.h>

#include "os/clock.h"
#include "process/child.h"
#include "process/signals.h"
#include "report/id.h"
#include "run/call.h"
#include "run/case_cpus.h"
#include "run/case_gpus.h"
#include "run/request.h"
#include "util/fields.h"
#include "util/random.h"

static bool is_reference(const struct tb_tally *tally)
{
	return tally->of->bench->role == TB_TRACKS_DRIFT;
}

/* Cases that have not run yet are taken to be like the average of those that have. */
static double seconds_left(const struct tb_runner *runner)
{
	double known_ns = 0;
	double sum_of_means = 0;
	double measured = 0;
	double unknown_rounds = 0;
	TB_EACH(tally, &runner->tallies) {
		if (!tb_tally_is_running(tally))
			continue;
		double rounds_left = (double)(runner->rounds_wanted -
					      TB_MAX(tally->rounds, runner->rounds_done));
		double mean = 1e9 * tb_tally_round_seconds(tally);
		known_ns += mean * rounds_left;
		/* The references are short, and say nothing of the cases. */
		if (is_reference(tally))
			continue;
		if (tally->rounds == 0) {
			unknown_rounds += rounds_left;
		} else {
			sum_of_means += mean;
			measured++;
		}
	}
	if (measured == 0)
		return NAN;
	double left_ns = known_ns + unknown_rounds * sum_of_means / measured;
	return (left_ns - (double)(tb_now_ns() - runner->current_start_ns)) / 1e9;
}

static void show_progress(void *context)
{
	struct tb_runner *runner = context;
	/* A diagnosis comes after the rounds, and has been announced. */
	if (!runner->progress.terminal.interactive || runner->rounds_done >= runner->rounds_wanted)
		return;
	char *id = tb_id_as_typed(runner->current->of->id);
	tb_progress_show(&runner->progress, runner->rounds_done + 1, runner->rounds_wanted,
			 seconds_left(runner), id);
	free(id);
}

void tb_runner_init(struct tb_runner *runner, const struct tb_plan *plan,
		    const struct tb_machine *machine, const struct tb_runner_options *options)
{
	*runner = (struct tb_runner){ .machine = machine,
				      .options = *options,
				      .deadline_ns = INFINITY,
				      .progress = tb_progress_new(options->quiet),
				      .at_start = tb_conditions_now(machine),
				      .random = (uint64_t)tb_now_ns() };
	runner->tick = show_progress;
	runner->tick_context = runner;
	TB_EACH(item, plan)
		*TB_PUSH(&runner->tallies) = tb_tally_new(item);
}

/* As soon as the observations show that the run will be long, and much longer than was said. */
static void announce_duration(struct tb_runner *runner)
{
	enum { LONG_SECONDS = 30, MUCH_LONGER = 2 };
	runner->current_start_ns = tb_now_ns();
	/* The suite's cases differ too much for some to stand for the others. */
	bool can_tell = runner->rounds_done > 0 ||
			(runner->current->of->program && runner->said_seconds == 0);
	if (runner->options.quiet || !can_tell)
		return;
	double seconds = seconds_left(runner);
	if (!(seconds >= fmax(LONG_SECONDS, MUCH_LONGER * runner->said_seconds)))
		return;
	char *duration = tb_show_duration(seconds);
	tb_progress_clear(&runner->progress);
	tb_say("This will take about %s more, for %zu rounds. Ctrl-C keeps the finished ones.",
	       duration, runner->rounds_wanted);
	runner->said_seconds = seconds;
	free(duration);
}

/* A crash on its way out counts against the case that it measured last. */
static void end_shared_child(struct tb_runner *runner)
{
	struct tb_error err = { 0 };
	struct tb_child *child = runner->shared_child;
	runner->shared_child = NULL;
	if (!child || tb_child_end(child, runner->options.timeout_seconds, &err) ||
	    tb_interruption())
		return;
	if (runner->current->row.status == TB_FAILED)
		tb_error_context(&err, "%s; then", runner->current->row.reason);
	tb_tally_fail(runner->current, &err);
}

/* Elsewhere, waiting for a CPU is part of what the case shows, or the user's own business. */
static bool may_repeat(const struct tb_runner *runner, const struct tb_case *of)
{
	double busy = tb_case_workers(of) + of->traits.extra_threads;
	return !of->program && busy <= runner->machine->budget.max_threads;
}

/* Never by its value, which would flatter. NAN if it is not known, or the observation failed. */
static double disturbance(const struct tb_reply *reply)
{
	return reply->status == TB_OK ? tb_counter(&reply->counters, TB_LONGEST_WAIT_SHARE) : NAN;
}

/* Of an observation and its repeats, the least disturbed one counts. A failure always does. */
static struct tb_reply call_until_undisturbed(struct tb_runner *runner, struct tb_tally *tally,
					      const struct tb_request *request,
					      struct tb_error *err)
{
	/* Waking up takes far less than this, and another process's time slice more. */
	const double disturbed = 0.15;
	enum { MOST_REPEATS = 2 };
	struct tb_reply kept = tb_runner_call(runner, tally, request, err);
	int repeats = 0;
	if (!may_repeat(runner, tally->of))
		return kept;
	for (; repeats < MOST_REPEATS && disturbance(&kept) > disturbed && !tb_interruption();
	     repeats++) {
		struct tb_reply again = tb_runner_call(runner, tally, request, err);
		if (disturbance(&again) >= disturbance(&kept)) {
			tb_record_free(&tb_reply_type, &again);
			continue;
		}
		tb_record_free(&tb_reply_type, &kept);
		kept = again;
	}
	tb_set_counter(&kept.counters, TB_REPEATS, repeats);
	return kept;
}

static void measure_once(struct tb_runner *runner, struct tb_tally *tally,
			 const struct tb_request *request)
{
	struct tb_error err = { 0 };
	struct tb_reply reply = call_until_undisturbed(runner, tally, request, &err);
	/* What a signal cut short is no failure of the case. */
	bool counts = reply.status == TB_OK || !tb_interruption();
	if (counts && TB_PRESENT(reply)) {
		tb_tally_add(tally, &reply);
		if (reply.pair_values.count && tally->row.pair_cpus.count == 0)
			TB_EACH(cpu, &request->cpu_order)
				*TB_PUSH(&tally->row.pair_cpus) = *cpu;
		announce_duration(runner);
	} else if (counts) {
		tb_tally_fail(tally, &err);
	}
	tb_record_free(&tb_reply_type, &reply);
}

static void observe(struct tb_runner *runner, struct tb_tally *tally)
{
	struct tb_request request =
		tb_request_for(runner->machine, tally->of, runner->options.timeout_seconds);
	request.round = (double)runner->rounds_done;
	tally->next_round = runner->rounds_done + 1;
	struct tb_error err = { 0 };
	const char *absent;
	if (tb_place_case(runner->machine, tally->of, &request, &absent, &err))
		measure_once(runner, tally, &request);
	else
		tb_tally_skip(tally, absent, &err);
	tb_record_free(&tb_request_type, &request);
}

static bool is_due(const struct tb_runner *runner, const struct tb_tally *tally)
{
	return tb_tally_is_running(tally) && tally->next_round <= runner->rounds_done;
}

/* The cases from `order[0]` on that can share a process with it. */
static void observe_on_gpu(struct tb_runner *runner, const size_t *order, size_t count)
{
	const struct tb_case *first = runner->tallies.items[order[0]].of;
	for (size_t i = 0; i < count && !tb_interruption(); i++) {
		struct tb_tally *tally = &runner->tallies.items[order[i]];
		if (!is_due(runner, tally) || !tb_can_share_process(first, tally->of))
			continue;
		observe(runner, tally);
		/* After some errors a context can do no more. */
		if (tally->row.status == TB_FAILED)
			end_shared_child(runner);
	}
	end_shared_child(runner);
}

static void observe_some(struct tb_runner *runner, const size_t *order, bool filling_memory)
{
	size_t count = runner->tallies.count;
	for (size_t i = 0; i < count && !tb_interruption(); i++) {
		struct tb_tally *tally = &runner->tallies.items[order[i]];
		if (!is_due(runner, tally) || tally->of->traits.fills_memory != filling_memory)
			continue;
		if (tally->of->traits.on_gpu)
			observe_on_gpu(runner, order + i, count - i);
		else
			observe(runner, tally);
	}
}

/* Every case once, in a new order, so that drift hits all cases alike. */
static bool run_round(struct tb_runner *runner)
{
	size_t count = runner->tallies.count;
	size_t *order = tb_alloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++) {
		size_t place = tb_random(&runner->random) % (i + 1);
		order[i] = order[place];
		order[place] = i;
	}
	/*
	 * Those that fill memory end one round and start the next. Each then reuses the pages of
	 * the one before, which a virtual machine would soon hand back to its host.
	 */
	bool fillers_lead = runner->rounds_done % 2 == 1;
	observe_some(runner, order, fillers_lead);
	observe_some(runner, order, !fillers_lead);
	free(order);
	return !tb_interruption();
}

static void fill(const struct tb_runner *runner, struct tb_report *report)
{
	tb_rows_free(&report->results);
	tb_rows_free(&report->references);
	/* Spare time goes to one group of cases after another, so none may have been in every
	 * round. */
	size_t most_rounds = 0;
	TB_EACH(tally, &runner->tallies) {
		tb_tally_rows(tally, is_reference(tally) ? &report->references : &report->results);
		most_rounds = TB_MAX(most_rounds, tally->rounds);
	}
	tb_note_loaded_gpus(report);
	tb_report_filter(report, runner->options.filter);
	report->run.rounds = (double)TB_MIN(runner->rounds_done, most_rounds);
	tb_conditions_describe(&report->run, runner->machine, &runner->at_start);
}

bool tb_runner_measure(struct tb_runner *runner, size_t rounds, struct tb_report *report)
{
	runner->rounds_wanted = rounds;
	while (runner->rounds_done < rounds && run_round(runner))
		runner->rounds_done++;
	tb_progress_clear(&runner->progress);
	fill(runner, report);
	return runner->rounds_done >= rounds;
}

double tb_runner_seconds(const struct tb_runner *runner)
{
	return (double)tb_now_ns() / 1e9 - runner->at_start.wall_seconds;
}

void tb_runner_free(struct tb_runner *runner)
{
	TB_EACH(tally, &runner->tallies)
		tb_tally_free(tally);
	free(runner->tallies.items);
}
