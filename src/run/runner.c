#include "run/runner.h"

#include <math.h>

#include "os/clock.h"
#include "process/child.h"
#include "process/signals.h"
#include "run/case_cpus.h"
#include "run/case_env.h"
#include "run/observe.h"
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
			unknown_rounds += tally->of->bench == &tb_bench_reference ? 0 : rounds_left;
			continue;
		}
		double mean = (double)tally->spent_ns / (double)tally->rounds;
		known_ns += mean * rounds_left;
		sum_of_means += tally->of->bench == &tb_bench_reference ? 0 : mean;
		measured += tally->of->bench != &tb_bench_reference;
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

/* Once, as soon as a first observation shows that the run will be long. */
static void announce_duration(struct tb_runner *runner)
{
	enum { LONG_SECONDS = 30 };
	runner->current_start_ns = tb_now_ns();
	double seconds = runner->estimated || runner->options.quiet || !runner->current->of->program
				 ? NAN
				 : seconds_left(runner);
	if (!(seconds >= LONG_SECONDS))
		return;
	char *duration = tb_show_duration(seconds);
	tb_progress_clear(&runner->progress);
	tb_say("This will take about %s more, for %zu rounds. Ctrl-C keeps the finished ones.",
	       duration, runner->rounds_wanted);
	runner->estimated = true;
	free(duration);
}

static cJSON *program_json(const struct tb_program *program, double timeout_seconds)
{
	cJSON *json = cJSON_CreateObject();
	tb_json_set_text(json, "prepare", program->prepare);
	tb_json_set_number(json, "warmup", (double)program->warmup);
	tb_json_set_number(json, "timeout", timeout_seconds);
	tb_json_set_bool(json, "echo", program->show_output);
	tb_json_set_text(json, "capture",
			 program->metrics.from_gbench ? "gbench"
			 : program->metrics.count     ? "text"
						      : NULL);
	tb_json_set_strings(json, "argv", &program->argv);
	return json;
}

static cJSON *make_request(const struct tb_runner *runner, const struct tb_case *of)
{
	cJSON *request = cJSON_CreateObject();
	tb_json_set_text(request, "benchmark", of->bench->name);
	tb_json_set_copy(request, "axes", of->values);
	cJSON *context = tb_json_set(request, "context", cJSON_CreateObject());
	tb_json_set_number(context, "round", (double)runner->rounds_done);
	if (of->program)
		tb_json_set(context, "command",
			    program_json(of->program, runner->options.timeout_seconds));
	tb_json_set_number(context, "budget", runner->machine->budget.threads);
	tb_json_set_number(context, "last_cache_bytes",
			   tb_topology_last_cache_bytes(&runner->machine->topology));
	tb_json_set_number(context, "cpus", runner->machine->budget.max_threads);
	tb_json_set_number(context, "memory_bytes", tb_machine_memory(runner->machine));
	return request;
}

/* The reply, with what only the parent sees of the observation added. */
static cJSON *call_child(struct tb_runner *runner, struct tb_tally *tally, const cJSON *request,
			 struct tb_error *err)
{
	const struct tb_limits *limits = &runner->machine->limits;
	struct tb_strings env = tb_case_env(runner->machine, tally->of);
	struct tb_child_call call = { .role = TB_OBSERVE_ROLE,
				      .request = request,
				      .env = &env,
				      .timeout_seconds = runner->options.timeout_seconds,
				      .tick = show_progress,
				      .context = runner };
	/* A program's worker keeps each deadline itself, to say how far the program got. */
	if (tally->of->program) {
		call.timeout_seconds =
			2 * call.timeout_seconds * (double)(1 + tally->of->program->warmup) + 10;
		call.show_output = tally->of->program->show_output;
	}
	struct tb_throttling before = tb_throttling_read("", limits);
	runner->current = tally;
	runner->current_start_ns = tb_now_ns();
	show_progress(runner);
	cJSON *reply = tb_child_call(&call, err);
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
	else if ((reply = call_child(runner, tally, request, &err)) &&
		 (!tb_interruption() || tb_equal(tb_json_text(reply, "status"), "ok")))
		tb_tally_add(tally, reply);
	else if (!tb_interruption()) /* what a signal cut short is no failure of the case */
		tb_tally_fail(tally, &err);
	if (reply)
		announce_duration(runner);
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

static void fill(const struct tb_runner *runner, struct tb_report *report)
{
	tb_rows_free(&report->results);
	tb_rows_free(&report->references);
	TB_EACH(tally, &runner->tallies)
		tb_tally_rows(tally, tally->of->bench == &tb_bench_reference ? &report->references
									     : &report->results);
	tb_report_filter(report, runner->options.filter);
	cJSON *facts = tb_json_set(report->json, "run", cJSON_CreateObject());
	tb_json_set_number(facts, "rounds", (double)runner->rounds_done);
	tb_conditions_describe(facts, runner->machine, &runner->at_start);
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
