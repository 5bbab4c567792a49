#include "run/single.h"

#include <math.h>

#include "os/clock.h"
#include "process/signals.h"
#include "run/call.h"
#include "run/case_cpus.h"
#include "run/request.h"

bool tb_runner_must_stop(const struct tb_runner *runner)
{
	return tb_interruption() || (double)tb_now_ns() >= runner->deadline_ns;
}

/* One that keeps the program's output, unless that is Google Benchmark's. */
static struct tb_request next_request(const struct tb_runner *runner, const struct tb_tally *tally)
{
	struct tb_request request =
		tb_request_for(runner->machine, tally->of, runner->options.timeout_seconds);
	request.round = (double)tally->rounds;
	if (request.program.capture == TB_CAPTURE_NOTHING)
		request.program.capture = TB_CAPTURE_TEXT;
	return request;
}

/* Frees the request. The reply is absent if the child gave none, and a skip if it has no CPUs. */
static struct tb_reply call_and_free(struct tb_runner *runner, struct tb_tally *tally,
				     struct tb_request *request, struct tb_error *err)
{
	const char *absent;
	struct tb_reply reply;
	if (tb_place_case(runner->machine, tally->of, request, &absent, err))
		reply = tb_runner_call(runner, tally, request, err);
	else
		reply = (struct tb_reply){ .status = TB_SKIPPED,
					   .reason = tb_strdup(err->cause),
					   .fix = tb_strdup(err->fix),
					   .absent = tb_strdup(absent) };
	tb_record_free(&tb_request_type, request);
	return reply;
}

static enum tb_outcome outcome_of(const struct tb_runner *runner, const struct tb_reply *reply)
{
	if (reply->was_cut_off)
		return TB_CUT_OFF;
	if (reply->status == TB_OK)
		return TB_MEASURED;
	bool was_stopped =
		TB_PRESENT(*reply) ? tb_interruption() != 0 : tb_runner_must_stop(runner);
	return was_stopped ? TB_CUT_SHORT : TB_UNMEASURABLE;
}

enum tb_outcome tb_runner_try(struct tb_runner *runner, struct tb_tally *tally,
			      double cut_off_seconds, bool may_retry)
{
	struct tb_error err = { 0 };
	struct tb_request request = next_request(runner, tally);
	request.program.cut_off_seconds = cut_off_seconds;
	struct tb_reply reply = call_and_free(runner, tally, &request, &err);
	enum tb_outcome outcome = outcome_of(runner, &reply);
	bool retries = may_retry && outcome == TB_UNMEASURABLE && reply.status == TB_FAILED;
	if (!retries && (outcome == TB_MEASURED || outcome == TB_UNMEASURABLE)) {
		if (TB_PRESENT(reply))
			tb_tally_add(tally, &reply);
		else
			tb_tally_fail(tally, &err);
	}
	tb_record_free(&tb_reply_type, &reply);
	tally->retries += retries;
	return retries ? tb_runner_try(runner, tally, cut_off_seconds, false) : outcome;
}

bool tb_runner_check_work(struct tb_runner *runner, struct tb_tally *tally)
{
	struct tb_request request = next_request(runner, tally);
	struct tb_reply reply = call_and_free(runner, tally, &request, &(struct tb_error){ 0 });
	bool has_signs = reply.status == TB_OK && TB_PRESENT(reply.work);
	if (has_signs)
		tb_work_add(&tally->work, &reply.work);
	tb_record_free(&tb_reply_type, &reply);
	return has_signs;
}

bool tb_runner_watch(struct tb_runner *runner, struct tb_tally *tally, bool deep,
		     struct tb_watch_facts *watch, struct tb_error *err)
{
	struct tb_request request =
		tb_request_for(runner->machine, tally->of, runner->options.timeout_seconds);
	double cpus = tally->of->threads_set_nothing ? NAN : tb_case_workers(tally->of);
	request.round = (double)tally->rounds;
	request.program.watched_cpus = fmin(cpus, runner->machine->budget.max_threads);
	request.program.deep = deep;
	int64_t spent_ns = tally->spent_ns;
	struct tb_reply reply = call_and_free(runner, tally, &request, err);
	bool watched = reply.status == TB_OK;
	if (watched) {
		tb_record_copy(&tb_watch_type, watch, &reply.watch);
	} else if (reply.reason) {
		tb_error_cause(err, "%s", reply.reason);
		tb_error_fix(err, "%s", tb_text_or(reply.fix, ""));
	}
	tally->spent_ns = spent_ns;
	tb_record_free(&tb_reply_type, &reply);
	return watched;
}
