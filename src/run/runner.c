#include "run/runner.h"

#include <math.h>

#include "process/signals.h"
#include "process/worker.h"
#include "run/case_cpus.h"
#include "run/observe.h"
#include "run/worker_env.h"
#include "util/clock.h"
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

/* Cases that have not run yet are taken to be like the average of those that have. */
static double seconds_left(const struct tb_runner *runner)
{
	double known_ns = 0, sum_of_means = 0, measured = 0, unknown_rounds = 0;
	TB_EACH(tally, &runner->tallies) {
		if (!tb_tally_is_running(tally))
			continue;
		double rounds_left = (double)(runner->rounds_wanted - tally->rounds);
		if (tally->rounds == 0) {
			unknown_rounds += rounds_left;
			continue;
		}
		double mean = (double)tally->spent_ns / (double)tally->rounds;
		known_ns += mean * rounds_left;
		sum_of_means += mean;
		measured++;
	}
	double left_ns = measured ? known_ns + unknown_rounds * sum_of_means / measured : NAN;
	return (left_ns - (double)(tb_now_ns() - runner->current_start_ns)) / 1e9;
}

static void show_progress(void *context)
{
	struct tb_runner *runner = context;
	if (runner->progress.terminal.interactive)
		tb_progress_show(&runner->progress, runner->rounds_done + 1, runner->rounds_wanted,
				 seconds_left(runner), runner->current->of->id);
}

static cJSON *make_request(const struct tb_runner *runner, const struct tb_case *of)
{
	cJSON *request = cJSON_CreateObject();
	tb_json_set_text(request, "benchmark", of->bench->name);
	tb_json_set_copy(request, "axes", of->values);
	cJSON *context = tb_json_set(request, "context", cJSON_CreateObject());
	tb_json_set_number(context, "round", (double)runner->rounds_done);
	tb_json_set_number(context, "budget", runner->machine->budget.threads);
	tb_json_set_number(context, "last_cache_bytes",
			   tb_topology_last_cache_bytes(&runner->machine->topology));
	tb_json_set_number(context, "cpus", runner->machine->budget.max_threads);
	tb_json_set_number(context, "memory_bytes", tb_machine_memory(runner->machine));
	return request;
}

/* The reply, with what only the parent sees of the observation added. */
static cJSON *call_worker(struct tb_runner *runner, struct tb_tally *tally, const cJSON *request,
			  struct tb_error *err)
{
	const struct tb_limits *limits = &runner->machine->limits;
	struct tb_strings env = tb_worker_env(runner->machine, tally->of);
	struct tb_worker_call call = { .job = TB_OBSERVE_JOB,
				       .request = request,
				       .env = &env,
				       .timeout_seconds = runner->options.timeout_seconds,
				       .tick = show_progress,
				       .context = runner };
	struct tb_throttling before = tb_throttling_read("", limits);
	runner->current = tally;
	runner->current_start_ns = tb_now_ns();
	show_progress(runner);
	cJSON *reply = tb_worker_call(&call, err);
	tally->spent_ns += tb_now_ns() - runner->current_start_ns;
	struct tb_throttling after = tb_throttling_read("", limits);
	if (reply && limits->quota.source)
		tb_json_set_number(tb_json_at(reply, "counters"), "throttled_share",
				   tb_throttled_share(&before, &after));
	tb_strings_free(&env);
	return reply;
}

static void observe(struct tb_runner *runner, struct tb_tally *tally)
{
	cJSON *request = make_request(runner, tally->of), *reply = NULL;
	struct tb_error err = { 0 };
	const char *absent;
	if (!tb_place_case(runner->machine, tally->of, tb_json_at(request, "context"), &absent,
			   &err))
		tb_tally_skip(tally, absent, &err);
	else if ((reply = call_worker(runner, tally, request, &err)) &&
		 (!tb_interruption() || tb_equal(tb_json_text(reply, "status"), "ok")))
		tb_tally_add(tally, reply);
	else if (!tb_interruption()) /* what a signal cut short is no failure of the case */
		tb_tally_fail(tally, &err);
	cJSON_Delete(reply);
	cJSON_Delete(request);
}

/* Every case once, in a new order, so that drift hits all cases alike. */
static bool run_round(struct tb_runner *runner)
{
	size_t count = runner->tallies.count, done = 0;
	size_t *order = tb_alloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++) {
		size_t place = tb_random(&runner->random) % (i + 1);
		order[i] = order[place];
		order[place] = i;
	}
	for (; done < count && !tb_interruption(); done++)
		if (tb_tally_is_running(&runner->tallies.items[order[done]]))
			observe(runner, &runner->tallies.items[order[done]]);
	free(order);
	return !tb_interruption();
}

bool tb_runner_measure(struct tb_runner *runner, size_t rounds)
{
	runner->rounds_wanted = rounds;
	while (runner->rounds_done < rounds && run_round(runner))
		runner->rounds_done++;
	tb_progress_clear(&runner->progress);
	return runner->rounds_done >= rounds;
}

void tb_runner_fill(const struct tb_runner *runner, struct tb_report *report)
{
	tb_rows_free(&report->results);
	tb_rows_free(&report->references);
	TB_EACH(tally, &runner->tallies)
		tb_tally_rows(tally, tally->of->bench == &tb_bench_reference ? &report->references
									     : &report->results);
	cJSON *facts = tb_json_set(report->json, "run", cJSON_CreateObject());
	tb_json_set_number(facts, "rounds", (double)runner->rounds_done);
	tb_conditions_describe(facts, runner->machine, &runner->at_start);
}

void tb_runner_free(struct tb_runner *runner)
{
	TB_EACH(tally, &runner->tallies)
		tb_tally_free(tally);
	free(runner->tallies.items);
}
