#include "run/runner.h"

#include <math.h>

#include "os/clock.h"
#include "process/child.h"
#include "process/signals.h"
#include "report/id.h"
#include "run/case_cpus.h"
#include "run/case_env.h"
#include "util/fields.h"
#include "util/random.h"

void tb_runner_init(struct tb_runner *runner, const struct tb_plan *plan,
		    const struct tb_machine *machine, const struct tb_runner_options *options)
{
	*runner = (struct tb_runner){ .machine = machine,
				      .options = *options,
				      .progress = tb_progress_new(options->quiet),
				      .at_start = tb_conditions_now(machine),
				      .random = (uint64_t)tb_now_ns() };
	TB_EACH(item, plan)
		*TB_PUSH(&runner->tallies) = tb_tally_new(item);
}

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
		double rounds_left = (double)(runner->rounds_wanted - tally->rounds);
		double mean = tally->rounds ? (double)tally->spent_ns / (double)tally->rounds : 0;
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
	if (!runner->progress.terminal.interactive)
		return;
	char *id = tb_id_as_typed(runner->current->of->id);
	tb_progress_show(&runner->progress, runner->rounds_done + 1, runner->rounds_wanted,
			 seconds_left(runner), id);
	free(id);
}

/* Once, as soon as a first observation shows that the run will be long. */
static void announce_duration(struct tb_runner *runner)
{
	enum { LONG_SECONDS = 30 };
	runner->current_start_ns = tb_now_ns();
	if (runner->estimated || runner->options.quiet || !runner->current->of->program)
		return;
	double seconds = seconds_left(runner);
	if (!(seconds >= LONG_SECONDS))
		return;
	char *duration = tb_show_duration(seconds);
	tb_progress_clear(&runner->progress);
	tb_say("This will take about %s more, for %zu rounds. Ctrl-C keeps the finished ones.",
	       duration, runner->rounds_wanted);
	runner->estimated = true;
	free(duration);
}

static enum tb_capture capture_for(const struct tb_metrics *metrics)
{
	if (metrics->from_gbench)
		return TB_CAPTURE_GBENCH;
	return metrics->count ? TB_CAPTURE_TEXT : TB_CAPTURE_NOTHING;
}

static struct tb_request make_request(const struct tb_runner *runner, const struct tb_case *of)
{
	const struct tb_machine *machine = runner->machine;
	struct tb_request request = {
		.benchmark = tb_strdup(of->bench->name),
		.axes = tb_dict_copy(&of->values),
		.round = (double)runner->rounds_done,
		.threads = machine->budget.threads,
		.max_threads = machine->budget.max_threads,
		.last_cache_bytes = tb_topology_last_cache_bytes(&machine->topology),
		.memory_bytes = tb_machine_memory(machine),
	};
	if (of->program)
		request.program = (struct tb_program_request){
			.argv = tb_strings_copy(&of->program->argv),
			.prepare = tb_strdup(of->program->prepare),
			.warmup = (double)of->program->warmup,
			.timeout_seconds = runner->options.timeout_seconds,
			.echo = of->program->show_output,
			.capture = capture_for(&of->program->metrics),
		};
	return request;
}

/* A program's child keeps each deadline itself, so that it can say how far the program got. */
static double child_timeout(const struct tb_runner *runner, const struct tb_case *of)
{
	enum { STEPS_PER_RUN = 2, GRACE_SECONDS = 10 }; /* --prepare, then the program */
	double timeout = runner->options.timeout_seconds;
	if (!of->program)
		return timeout;
	return STEPS_PER_RUN * timeout * (double)(1 + of->program->warmup) + GRACE_SECONDS;
}

/* The reply is absent if the child gave none. Adds to it what only the parent can see. */
static struct tb_reply call_child(struct tb_runner *runner, struct tb_tally *tally,
				  const struct tb_request *request, struct tb_error *err)
{
	const struct tb_limits *limits = &runner->machine->limits;
	struct tb_strings env = tb_case_env(runner->machine, tally->of);
	cJSON *question = tb_record_write(&tb_request_type, request);
	struct tb_child_call call = {
		.role = TB_OBSERVE_ROLE,
		.request = question,
		.env = &env,
		.timeout_seconds = child_timeout(runner, tally->of),
		.show_output = request->program.echo,
		.tick = show_progress,
		.context = runner,
	};
	struct tb_throttling before = tb_throttling_read("", limits);
	runner->current = tally;
	runner->current_start_ns = tb_now_ns();
	show_progress(runner);
	cJSON *answer = tb_child_call(&call, err);
	tally->spent_ns += tb_now_ns() - runner->current_start_ns;
	struct tb_throttling after = tb_throttling_read("", limits);

	struct tb_reply reply;
	tb_record_read(&tb_reply_type, answer, &reply);
	if (limits->quota.source)
		tb_set_counter(&reply.counters, TB_THROTTLED_SHARE,
			       tb_throttled_share(&before, &after));
	cJSON_Delete(answer);
	cJSON_Delete(question);
	tb_strings_free(&env);
	return reply;
}

static void measure_once(struct tb_runner *runner, struct tb_tally *tally,
			 const struct tb_request *request)
{
	struct tb_error err = { 0 };
	struct tb_reply reply = call_child(runner, tally, request, &err);
	/* What a signal cut short is no failure of the case. */
	bool counts = reply.status == TB_OK || !tb_interruption();
	if (counts && TB_PRESENT(reply)) {
		tb_tally_add(tally, &reply);
		announce_duration(runner);
	} else if (counts) {
		tb_tally_fail(tally, &err);
	}
	tb_record_free(&tb_reply_type, &reply);
}

static void observe(struct tb_runner *runner, struct tb_tally *tally)
{
	struct tb_request request = make_request(runner, tally->of);
	struct tb_error err = { 0 };
	const char *absent;
	if (tb_place_case(runner->machine, tally->of, &request, &absent, &err))
		measure_once(runner, tally, &request);
	else
		tb_tally_skip(tally, absent, &err);
	tb_record_free(&tb_request_type, &request);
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
	for (size_t done = 0; done < count && !tb_interruption(); done++)
		if (tb_tally_is_running(&runner->tallies.items[order[done]]))
			observe(runner, &runner->tallies.items[order[done]]);
	free(order);
	return !tb_interruption();
}

static void fill(const struct tb_runner *runner, struct tb_report *report)
{
	tb_rows_free(&report->results);
	tb_rows_free(&report->references);
	TB_EACH(tally, &runner->tallies)
		tb_tally_rows(tally, is_reference(tally) ? &report->references : &report->results);
	tb_report_filter(report, runner->options.filter);
	report->run.rounds = (double)runner->rounds_done;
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

void tb_runner_free(struct tb_runner *runner)
{
	TB_EACH(tally, &runner->tallies)
		tb_tally_free(tally);
	free(runner->tallies.items);
}
