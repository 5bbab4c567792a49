/* Findings about the ranks of a traced job. */
#include "advice/rule.h"

static const double WORTH_A_WARNING = 0.05;

/* What the straggler did while the others waited, and the fix for that. */
static const char *add_meanwhile(struct tb_text *text, const struct tb_collective_facts *facts,
				 const struct tb_device_facts *device)
{
	if (facts->more_work_ns >= facts->late_ns / 2) {
		tb_text_add(text, "its GPU ran %s more work than the others'",
			    tb_show_quantity(facts->more_work_ns, "ns").text);
		return "even out the ranks' batches or shards; if its kernels are the same but "
		       "slower, "
		       "check that GPU's clocks and cooling";
	}
	tb_text_add(text, "its GPU had no more work than the others'");
	if (facts->operation)
		tb_text_add(text, ", and its host spent most time in %s", facts->operation);
	if (device->steady.idle.count > 0)
		tb_text_add(text, "; it idles mostly because of %s",
			    tb_idle_in_words(device->steady.idle.items[0].cause));
	return "give that rank's host the same work and CPUs as the others; tbench show on its "
	       "file "
	       "alone says where its time goes";
}

void tb_rule_straggler(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_trace_facts *trace = &report->trace;
	const struct tb_collective_facts *facts = &trace->collectives;
	const struct tb_device_facts *device = tb_straggler_of(trace);
	if (!device)
		return;
	struct tb_text text = { 0 };
	tb_text_add(&text, "rank %g came %s late in all, so that the ranks", device->rank,
		    tb_show_quantity(facts->late_ns, "ns").text);
	if (trace->world_size > (double)trace->ranks.count)
		tb_text_add(&text, " given, %zu of %g,", trace->ranks.count, trace->world_size);
	tb_text_add(&text, " waited for %s of their time; ",
		    tb_show_share(facts->straggler_share).text);
	const char *fix = add_meanwhile(&text, facts, device);
	tb_found(out, facts->straggler_share >= WORTH_A_WARNING ? TB_WARNING : TB_INFO, "%s",
		 text.data);
	/* What any one GPU loses is a part of that, or its cause. */
	tb_costs(out, facts->straggler_share >= WORTH_A_WARNING ? 1 : facts->straggler_share);
	tb_fix(out, "%s", fix);
	free(text.data);
}

void tb_rule_ranks_unmatched(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_collective_facts *facts = &report->trace.collectives;
	if (!TB_PRESENT(report->trace.collectives) || facts->matched > 0)
		return;
	tb_found(out, TB_INFO, "cannot tell which rank is late, because %s",
		 facts->count > 0 ? "most of their collectives do not end together, and so cannot "
				    "be matched"
				  : "these traces have no collective in common");
	tb_costs(out, 1);
	tb_fix(out, "record the same steps on all ranks of one run, and give the files whole");
}
