#include "advice/advice.h"

#include "advice/rule.h"

enum {
	PROBE = TB_ON_PROBE,
	EXEC = TB_ON_EXEC,
	PINNING = TB_ON_PINNING,
	RUN = TB_ON_RUN,
	WATCH = TB_ON_WATCH,
	JUDGED = TB_ON_JUDGED,
	PLAN = TB_ON_PLAN
};

#define SHELL_FIX .fix_is_for_shell = true

static const struct {
	const char *id;
	unsigned occasions;
	tb_rule_fn *rule;
	bool fix_is_for_shell;
} findings[] = {
#define FINDING(id, occasions, ...) { id, occasions, tb_rule_##__VA_ARGS__ },
#include "advice/findings.def"
};

void tb_advise(struct tb_report *report, unsigned occasions)
{
	for (size_t i = 0; i < TB_COUNT(findings); i++)
		if (findings[i].occasions & occasions)
			findings[i].rule(report, &(struct tb_finder){ report, findings[i].id });
}

bool tb_fix_is_for_shell(const struct tb_finding *finding)
{
	for (size_t i = 0; i < TB_COUNT(findings); i++)
		if (tb_equal(findings[i].id, finding->id))
			return findings[i].fix_is_for_shell;
	return false;
}
