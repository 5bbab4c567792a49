/* Decides when a watch samples and when it polls, so that it stays within its allowances. */
#include "os/clock.h"
#include "util/random.h"
#include "watch/watch.h"

/* The share of one CPU that samples may use grows with the threads, between two bounds. */
static const double SHARE_PER_THREAD = 0.00009;
static const double LEAST_SHARE = 0.0025;
static const double MOST_SHARE = 0.011;
/* Inspections may use this much again, as a part of the samples' share. */
static const double INSPECTION_PART = 1.0 / 3;
/* Polls take nothing from a program that leaves CPUs unused, and that is when they tell most. */
static const double POLL_SHARE = 0.015, POLL_SHARE_WHEN_FULL = 0.006;
/* What --deep allows them, whatever the program leaves unused. */
static const double DEEP_POLL_SHARE = 0.05;
/* A short watch needs enough to judge by. */
static const double SAMPLE_CREDIT_NS = 5e6, POLL_CREDIT_NS = 10e6, INSPECTION_CREDIT_NS = 10e6;
/* A tree this small is cheap by its nature, so a costly sample was bad luck. */
enum { FEW_THREADS = 32, LONGEST_PAUSE_IN_INTERVALS = 2 };
/* Up to this many, no pause is longer than the watch so far, so that a short program is seen. */
enum { MODEST_THREADS = 256 };

enum { POLLS_PER_INTERVAL = 5, SHORTEST_POLL_PAUSE_NS = 2000000 };

static void start_pacing(struct tb_watch *watch)
{
	watch->charged_ns = watch->own_cpu_ns;
	watch->samples = tb_allowance_of(LEAST_SHARE, SAMPLE_CREDIT_NS, watch->start_ns);
	watch->inspections = tb_allowance_of(INSPECTION_PART * LEAST_SHARE, INSPECTION_CREDIT_NS,
					     watch->start_ns);
	watch->polls = tb_allowance_of(POLL_SHARE, POLL_CREDIT_NS, watch->start_ns);
	watch->random = (uint64_t)watch->start_ns;
}

static void charge(struct tb_watch *watch, struct tb_allowance *allowance, int64_t now_ns)
{
	double cpu_ns = (double)tb_process_cpu_ns();
	tb_allowance_spend(allowance, cpu_ns - watch->charged_ns, now_ns);
	watch->charged_ns = cpu_ns;
}

static void sample(struct tb_watch *watch)
{
	double interval_ns = 1e6 * watch->options.interval_ms;
	tb_watch_sample(watch);
	int64_t now_ns = tb_now_ns();
	watch->samples.share =
		fmin(fmax(SHARE_PER_THREAD * watch->threads, LEAST_SHARE), MOST_SHARE);
	watch->inspections.share = INSPECTION_PART * watch->samples.share;
	charge(watch, &watch->samples, now_ns);
	double pause_ns = fmax(interval_ns, tb_allowance_pause_ns(&watch->samples));
	if (watch->options.interval_is_exact)
		pause_ns = interval_ns;
	else if (watch->threads <= FEW_THREADS)
		pause_ns = fmin(pause_ns, LONGEST_PAUSE_IN_INTERVALS * interval_ns);
	else if (watch->threads <= MODEST_THREADS)
		pause_ns = fmin(pause_ns, fmax(interval_ns, (double)(now_ns - watch->start_ns)));
	watch->next_sample_ns = now_ns + (int64_t)pause_ns;
}

static double poll_share(const struct tb_watch *watch, bool has_active_threads)
{
	if (!has_active_threads)
		return POLL_SHARE_WHEN_FULL;
	if (watch->options.deep)
		return DEEP_POLL_SHARE;
	return watch->account.is_full ? POLL_SHARE_WHEN_FULL : POLL_SHARE;
}

/* At uneven times, so that polls cannot keep step with the program. */
static void take_poll(struct tb_watch *watch, int64_t now_ns)
{
	enum { JITTER_STEPS = 1000 };
	double usual_ns = 1e6 * watch->options.interval_ms;
	bool has_active_threads = tb_watch_poll(watch, now_ns);
	if (has_active_threads)
		usual_ns = fmax(usual_ns / POLLS_PER_INTERVAL, SHORTEST_POLL_PAUSE_NS);
	now_ns = tb_now_ns();
	watch->polled_at_ns = now_ns;
	watch->polls.share = poll_share(watch, has_active_threads);
	charge(watch, &watch->polls, now_ns);
	double pause_ns = fmax(usual_ns, tb_allowance_pause_ns(&watch->polls));
	double jitter = 0.5 + (double)(tb_random(&watch->random) % JITTER_STEPS) / JITTER_STEPS;
	watch->next_poll_ns = now_ns + (int64_t)(jitter * pause_ns);
}

int64_t tb_watch_step(struct tb_watch *watch)
{
	int64_t now_ns = tb_now_ns();
	if (!watch->next_sample_ns)
		start_pacing(watch);
	bool is_sample_due = now_ns >= watch->next_sample_ns;
	/* Waking up is the dearest part, so a sample takes a poll along where they are rare. */
	bool is_poll_near = watch->polled_at_ns <= watch->last_ns || watch->account.is_full;
	if (now_ns >= watch->next_poll_ns || (is_sample_due && is_poll_near))
		take_poll(watch, now_ns);
	if (is_sample_due)
		sample(watch);
	return TB_MIN(watch->next_sample_ns, watch->next_poll_ns);
}
