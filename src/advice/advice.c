#include "advice/advice.h"

#include "advice/rule.h"

enum {
	PROBE = TB_ON_PROBE,
	EXEC = TB_ON_EXEC,
	PINNING = TB_ON_PINNING,
	RUN = TB_ON_RUN,
	WATCH = TB_ON_WATCH,
	JUDGED = TB_ON_JUDGED,
	PLAN = TB_ON_PLAN,
	TRACE = TB_ON_TRACE,
	TUNE = TB_ON_TUNE
};

#define SHELL_FIX .fix_is_for_shell = true
#define OF_CASES .is_about_the_cases = true

static const struct kind {
	const char *id;
	unsigned occasions;
	tb_rule_fn *rule;
	const char *description;
	bool fix_is_for_shell, is_about_the_cases;
} findings[] = {
#define FINDING(id, occasions, ...) { id, occasions, tb_rule_##__VA_ARGS__ },
#include "advice/findings.def"
};

/* An insertion sort, which keeps the table's order among those that cost the same. */
static void put_costliest_first(struct tb_finding *items, size_t count)
{
	for (size_t next = 1; next < count; next++) {
		struct tb_finding moved = items[next];
		size_t at = next;
		for (; at > 0 && items[at - 1].cost < moved.cost; at--)
			items[at] = items[at - 1];
		items[at] = moved;
	}
}

void tb_advise(struct tb_report *report, unsigned occasions)
{
	for (size_t i = 0; i < TB_COUNT(findings); i++) {
		struct tb_finder finder = { report, findings[i].id };
		if (findings[i].occasions & occasions)
			findings[i].rule(report, &finder);
		tb_strings_free(&finder.words);
	}
	put_costliest_first(report->findings.items, report->findings.count);
}

/* All zeros for one from a later tbench. */
static struct kind kind_of(const struct tb_finding *finding)
{
	for (size_t i = 0; i < TB_COUNT(findings); i++)
		if (tb_equal(findings[i].id, finding->id))
			return findings[i];
	return (struct kind){ 0 };
}

bool tb_fix_is_for_shell(const struct tb_finding *finding)
{
	return kind_of(finding).fix_is_for_shell;
}

bool tb_is_about_the_cases(const struct tb_finding *finding)
{
	return kind_of(finding).is_about_the_cases && finding->severity == TB_INFO;
}
