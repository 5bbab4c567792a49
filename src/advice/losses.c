#include "advice/losses.h"

#include "advice/lookups.h"
#include <math.h>

static const double LARGE_SHARE = 0.15;
/* An idle server loses much of the little that it uses, and a short run is mostly start-up. */
static const double LEAST_CPUS = 0.2;
static const double LEAST_SECONDS = 0.3;

static const struct tb_diagnosis *widest_diagnosis(const struct tb_report *report)
{
	const struct tb_diagnosis *widest = NULL;
	TB_EACH(diagnosis, &report->diagnoses)
		if (!widest || diagnosis->threads > widest->threads)
			widest = diagnosis;
	return widest;
}

const struct tb_watch_facts *tb_watched(const struct tb_report *report)
{
	const struct tb_diagnosis *diagnosis = widest_diagnosis(report);
	if (TB_PRESENT(report->watch))
		return &report->watch;
	return diagnosis ? &diagnosis->watch : NULL;
}

bool tb_is_large_loss(const struct tb_watch_facts *watch, double share)
{
	return share >= LARGE_SHARE * (1 - watch->time.shares[TB_USE_IDLE]) &&
	       tb_is_worth_telling(watch, share);
}

bool tb_is_worth_telling(const struct tb_watch_facts *watch, double share)
{
	return share * watch->account.cpus >= LEAST_CPUS && watch->seconds >= LEAST_SECONDS;
}

void tb_found_loss(struct tb_finder *out, double share, const char *what,
		   const struct tb_place *place)
{
	const struct tb_diagnosis *diagnosis = widest_diagnosis(out->report);
	struct tb_text text = { 0 };
	if (diagnosis && !isnan(diagnosis->threads))
		tb_text_add(&text, "with %g threads, ", diagnosis->threads);
	tb_text_add(&text, "%s of the CPU budget %s", tb_show_share(share).text, what);
	if (place) {
		char *where = tb_place_in_words(place);
		tb_text_add(&text, ", %s in %s", place->share > share / 2 ? "mostly" : "partly",
			    where);
		free(where);
	}
	if (place && place->holder)
		tb_text_add(&text, "; %s was in %s", place->part ? "the one at work" : "its holder",
			    place->holder);
	if (place && place->waiter)
		tb_text_add(&text, "; %s waited for it", place->waiter);
	/* What a hung program waits for follows from the hang. */
	bool has_hung = TB_PRESENT(out->report->watch) && TB_PRESENT(out->report->watch.hang);
	tb_found(out, diagnosis || has_hung ? TB_INFO : TB_WARNING, "%s", text.data);
	tb_costs(out, share);
	free(text.data);
}

const struct tb_watch_facts *tb_find_loss(const struct tb_report *report, struct tb_portion portion,
					  struct tb_finder *out)
{
	const struct tb_watch_facts *watch = tb_watched(report);
	double share = watch ? tb_share_of(&watch->time, &watch->account, portion) : NAN;
	if (!watch || !tb_is_large_loss(watch, share))
		return NULL;
	tb_found_loss(out, share, tb_portion_in_words(portion),
		      tb_top_place_of(&watch->places, portion));
	return watch;
}

bool tb_any_has_runtime(const struct tb_watch_facts *watch, const char *runtime)
{
	TB_EACH(process, &watch->processes)
		if (tb_has_runtime(process, runtime))
			return true;
	return false;
}

bool tb_any_has_openmp(const struct tb_watch_facts *watch)
{
	TB_EACH(process, &watch->processes)
		if (tb_has_openmp(process))
			return true;
	return false;
}
