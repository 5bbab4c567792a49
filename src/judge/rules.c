#include "judge/rules.h"

#include <math.h>

double tb_own_margin(const struct tb_rules *rules, const char *id)
{
	double margin = NAN;
	TB_EACH(own, &rules->own_margins)
		if (tb_filter_passes(&own->rows, id))
			margin = own->margin;
	return margin;
}

bool tb_is_accepted(const struct tb_rules *rules, const char *id)
{
	return rules->accepted.wanted.count > 0 && tb_filter_passes(&rules->accepted, id);
}

struct tb_strings tb_unmatched_rules(const struct tb_rules *rules)
{
	struct tb_strings list = { 0 };
	tb_add_unmatched(&list, "--accept", &rules->accepted.wanted);
	TB_EACH(own, &rules->own_margins)
		tb_add_unmatched(&list, "--margin", &own->rows.wanted);
	return list;
}

void tb_rules_free(struct tb_rules *rules)
{
	TB_EACH(own, &rules->own_margins)
		tb_filter_free(&own->rows);
	free(rules->own_margins.items);
	tb_filter_free(&rules->accepted);
	tb_dict_free(&rules->prices);
}
