/* Closes a window: books the CPU time that was used, and hands out what was left of the budget. */
#include <math.h>
#include <sys/resource.h>

#include "os/clock.h"
#include "watch/watch.h"

/* The hypervisor's share is read at most this often, since that is slow with many CPUs. */
static const double CONDITIONS_SECONDS = 0.25;
/* Work on this many CPUs is a parallel phase. */
static const double PARALLEL_CPUS = 1.5;
static const double FULL_SHARE = 0.9;

struct cpu_time {
	double user_ns, system_ns;
};

/* The kernel's totals, which include the threads and processes that no sample ever saw. */
static struct cpu_time total_time(const struct tb_watch *watch)
{
	struct rusage reaped;
	getrusage(RUSAGE_CHILDREN, &reaped);
	struct cpu_time total = { 1e9 * tb_timeval_seconds(reaped.ru_utime),
				  1e9 * tb_timeval_seconds(reaped.ru_stime) };
	TB_EACH(process, &watch->tree.processes) {
		const struct tb_proc_stat *stat = &process->stat;
		total.user_ns += tb_ticks_to_ns(stat->user_ticks + stat->children_user_ticks);
		total.system_ns += tb_ticks_to_ns(stat->system_ticks + stat->children_system_ticks);
	}
	return total;
}

static void start_totals(struct tb_watch *watch)
{
	struct cpu_time total = total_time(watch);
	watch->account.total_user_ns = total.user_ns;
	watch->account.total_system_ns = total.system_ns;
}

void tb_account_start(struct tb_watch *watch)
{
	watch->account.at_start = tb_conditions_now(watch->machine);
	watch->account.lately = watch->account.at_start;
	watch->account.last_claim_ns = watch->start_ns;
	start_totals(watch);
}

/* Returns how much that was. The totals lag by a tick, and dip until a process is waited for. */
static double book_missed_time(struct tb_watch *watch, struct cpu_time seen)
{
	struct tb_account *account = &watch->account;
	struct cpu_time total = total_time(watch);
	account->user_ns += total.user_ns - account->total_user_ns - seen.user_ns;
	account->system_ns += total.system_ns - account->total_system_ns - seen.system_ns;
	account->total_user_ns = total.user_ns;
	account->total_system_ns = total.system_ns;
	double missed_ns = fmax(0, account->user_ns + account->system_ns);
	double system_ns = fmin(fmax(account->system_ns, 0), missed_ns);
	account->system_ns -= system_ns;
	account->user_ns -= missed_ns - system_ns;
	tb_book(&account->ledger, (struct tb_booking){ TB_FOR_SYSTEM, .amount = system_ns });
	tb_book(&account->ledger,
		(struct tb_booking){ TB_FOR_WORK, .amount = missed_ns - system_ns });
	return missed_ns;
}

/* What the hypervisor has lately taken from the allowed CPUs, and the account has not yet. */
static void count_stolen_time(struct tb_watch *watch, int64_t now_ns)
{
	struct tb_account *account = &watch->account;
	if ((double)now_ns / 1e9 - account->lately.wall_seconds < CONDITIONS_SECONDS)
		return;
	struct tb_conditions now = tb_conditions_now(watch->machine);
	/* A CPU that the program left idle was not stolen from it. */
	double allowed_ns = 1e9 * (now.wall_seconds - account->lately.wall_seconds) *
			    watch->machine->budget.allowed_cpus;
	double in_use = fmin(1, (account->used_ns - account->used_lately_ns) / allowed_ns);
	account->stolen_ns =
		fmax(0, 1e9 * in_use * (now.stolen_seconds - account->lately.stolen_seconds));
	account->used_lately_ns = account->used_ns;
	account->lately = now;
}

static double book_denial(struct tb_account *account, double waiting_ns)
{
	double denied_ns = fmax(0, fmin(account->unused_ns, waiting_ns + account->stolen_ns));
	account->stolen_ns -= fmax(0, denied_ns - waiting_ns);
	account->unused_ns -= denied_ns;
	tb_book(&account->ledger, (struct tb_booking){ TB_FOR_DENIAL, .amount = denied_ns });
	return denied_ns;
}

static struct tb_team *team_of(const struct tb_live_process *process)
{
	return &((struct tb_process_summary *)process->notes)->team;
}

/* Short waits are seldom seen, so unused time waits a while for a glance that sees one. */
static void settle_claims(struct tb_watch *watch, int64_t now_ns)
{
	struct tb_account *account = &watch->account;
	double claimed = tb_bookings_sum(&account->claims);
	TB_EACH(process, &watch->tree.processes)
		claimed += team_of(process)->asleep_claim;
	if (account->unused_ns <= 0 ||
	    (claimed == 0 && tb_was_lately(account->last_claim_ns, now_ns)))
		return;
	double unused_ns = account->unused_ns;
	account->unused_ns = 0;
	account->last_claim_ns = now_ns;
	if (claimed == 0) {
		tb_book(&account->ledger,
			(struct tb_booking){ TB_FOR_UNSEEN_MOMENT, .amount = unused_ns });
		return;
	}
	TB_EACH(claim, &account->claims) {
		claim->amount *= unused_ns / claimed;
		tb_book(&account->ledger, *claim);
	}
	TB_EACH(process, &watch->tree.processes)
		team_of(process)->asleep_ns = team_of(process)->asleep_claim * unused_ns / claimed;
}

/* A forked child has none of its parent's workers, and so waits for them for ever. */
static void note_signs(const struct tb_live_process *process, int64_t now_ns)
{
	struct tb_process_summary *summary = process->notes;
	struct tb_team *team = &summary->team;
	const struct tb_thread_account *of = tb_account_of(process->threads.items);
	enum tb_doing doing = of->is_runnable ? of->running[0].doing : of->asleep.doing;
	if (!process->stat.is_forked || process->threads.count > 1 || doing != TB_AT_TEAM_BARRIER)
		team->stuck_since_ns = 0;
	else if (!team->stuck_since_ns)
		team->stuck_since_ns = now_ns;
	else
		summary->stuck_ns =
			fmax(summary->stuck_ns, (double)(now_ns - team->stuck_since_ns));
	if (process->stat.major_faults > team->major_faults)
		team->read_pages_at_ns = now_ns;
	team->major_faults = process->stat.major_faults;
}

static void book_window(struct tb_watch *watch, double window_ns, int64_t now_ns)
{
	struct tb_account *account = &watch->account;
	struct cpu_time seen = { 0 };
	double waiting_ns = 0;
	TB_EACH(process, &watch->tree.processes) {
		TB_EACH(thread, &process->threads) {
			double system_ns = tb_book_thread(watch, process, thread, now_ns);
			seen.system_ns += system_ns;
			seen.user_ns += thread->new_cpu_ns - system_ns;
			waiting_ns += thread->new_waiting_ns;
		}
		note_signs(process, now_ns);
	}
	double used_ns = seen.user_ns + seen.system_ns + book_missed_time(watch, seen);
	account->used_ns += used_ns;
	account->is_full = used_ns + waiting_ns >= FULL_SHARE * account->cpus * window_ns;
	/* Ticks can report a little late. Any more is use beyond the budget, and is not owed. */
	account->unused_ns = fmax(account->unused_ns + account->cpus * window_ns - used_ns,
				  -account->cpus * TB_BUSY_NS);
	count_stolen_time(watch, now_ns);
	double denied_ns = book_denial(account, waiting_ns);
	settle_claims(watch, now_ns);
	bool is_crowded = watch->runnable > ceil(account->cpus) && denied_ns < waiting_ns / 2;
	TB_EACH(process, &watch->tree.processes)
		tb_book_team(watch, process, window_ns,
			     is_crowded ? TB_FOR_CROWDING : TB_FOR_DENIAL);
}

void tb_account_close_window(struct tb_watch *watch, int64_t now_ns)
{
	struct tb_account *account = &watch->account;
	double window_ns = (double)(now_ns - watch->last_ns);
	double added[TB_CAUSES];
	if (watch->tree.was_running && watch->tree.samples == 1)
		start_totals(watch);
	memcpy(added, account->ledger.totals, sizeof(added));
	book_window(watch, window_ns, now_ns);
	for (size_t cause = 0; cause < TB_CAUSES; cause++) {
		added[cause] = account->ledger.totals[cause] - added[cause];
		tb_timeline_add(&account->timeline, &account->timeline.causes[cause], added[cause]);
	}
	if (account->glances_in_company > 0 && added[TB_FOR_WORK] >= PARALLEL_CPUS * window_ns)
		account->parallel_ns += window_ns;
	else
		account->parallel_ns += fmin(account->in_regions_ns, window_ns);
	account->claims.count = 0;
	account->glances = account->glances_in_company = account->in_regions_ns = 0;
}

void tb_account_forget_thread(struct tb_account *account, struct tb_thread_account *thread)
{
	account->samplers -= thread->sampler != NULL;
	tb_perf_sampler_end(thread->sampler);
	if (thread->lane)
		thread->lane->is_in_use = false;
}

void tb_account_free(struct tb_account *account)
{
	free(account->claims.items);
	tb_timeline_free(&account->timeline);
	tb_ledger_free(&account->ledger);
	tb_sites_free(&account->sites);
	tb_code_store_free(&account->code);
}
