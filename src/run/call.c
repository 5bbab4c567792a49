#include "run/call.h"

#include <math.h>

#include "os/clock.h"
#include "process/child.h"
#include "process/pause.h"
#include "process/signals.h"
#include "run/case_env.h"
#include "util/fields.h"

/* A program's child keeps each deadline itself, so that it can say how far the program got. */
static double child_timeout(const struct tb_runner *runner, const struct tb_case *of)
{
	enum { STEPS_PER_RUN = 2, GRACE_SECONDS = 10 }; /* --prepare, then the program */
	double timeout = runner->options.timeout_seconds;
	if (!of->program)
		return timeout + of->traits.load_seconds;
	return fmin(STEPS_PER_RUN * timeout * (double)(1 + of->program->warmup) +
			    of->program->ready_seconds + of->program->stop_seconds + GRACE_SECONDS,
		    (runner->deadline_ns - (double)tb_now_ns()) / 1e9);
}

static cJSON *ask_shared_child(struct tb_runner *runner, const struct tb_child_call *call,
			       struct tb_error *err)
{
	if (!runner->shared_child)
		runner->shared_child = tb_child_start(call, err);
	return runner->shared_child ? tb_child_ask(runner->shared_child, call, err) : NULL;
}

/* An observation that Ctrl-Z has paused is made again, and the pause counts against no deadline. */
static cJSON *ask(struct tb_runner *runner, struct tb_tally *tally, struct tb_child_call *call,
		  struct tb_error *err)
{
	runner->current = tally;
	for (;;) {
		int64_t paused_ns = tb_paused_ns();
		call->timeout_seconds = child_timeout(runner, tally->of);
		runner->current_start_ns = tb_now_ns();
		runner->tick(runner->tick_context);
		cJSON *answer = tally->of->traits.on_gpu ? ask_shared_child(runner, call, err)
							 : tb_child_call(call, err);
		if (tb_paused_ns() == paused_ns) {
			tally->spent_ns += tb_now_ns() - runner->current_start_ns;
			return answer;
		}
		cJSON_Delete(answer);
		runner->deadline_ns += (double)(tb_now_ns() - runner->current_start_ns);
		if (tb_interruption()) {
			tb_error_cause(err, "it was interrupted");
			return NULL;
		}
	}
}

static void say_doubt_once(struct tb_runner *runner, const struct tb_reply *reply)
{
	if (!reply->doubt || runner->has_said_doubt || runner->options.quiet)
		return;
	tb_progress_clear(&runner->progress);
	tb_say("warning: %s", reply->doubt);
	runner->has_said_doubt = true;
}

struct tb_reply tb_runner_call(struct tb_runner *runner, struct tb_tally *tally,
			       const struct tb_request *request, struct tb_error *err)
{
	const struct tb_limits *limits = &runner->machine->limits;
	struct tb_strings env = tb_case_env(runner->machine, tally->of);
	cJSON *question = tb_record_write(&tb_request_type, request);
	struct tb_child_call call = {
		.role = TB_OBSERVE_ROLE,
		.request = question,
		.env = &env,
		.stop_seconds = tally->of->program ? tally->of->program->stop_seconds : 0,
		.show_output = request->program.echo,
		.runs_program = tally->of->program != NULL,
		.tick = runner->tick,
		.context = runner->tick_context,
	};
	struct tb_throttling before = tb_throttling_read("", limits);
	cJSON *answer = ask(runner, tally, &call, err);
	struct tb_throttling after = tb_throttling_read("", limits);
	struct tb_reply reply;
	tb_record_read(&tb_reply_type, answer, &reply);
	/* Only the parent can see this. */
	if (limits->quota.source)
		tb_set_counter(&reply.counters, TB_THROTTLED_SHARE,
			       tb_throttled_share(&before, &after));
	say_doubt_once(runner, &reply);
	cJSON_Delete(answer);
	cJSON_Delete(question);
	tb_strings_free(&env);
	return reply;
}
