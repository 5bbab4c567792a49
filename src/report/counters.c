#include "report/counters.h"

const struct tb_counter_info tb_counter_table[TB_COUNTERS] = {
#define COUNTER(name, ...) [name] = { __VA_ARGS__ },
#include "report/counters.def"
#undef COUNTER
};

double tb_counter(const struct tb_counters *counters, enum tb_counter counter)
{
	return tb_dict_number(&counters->by_key, tb_counter_table[counter].key);
}

bool tb_has_counter(const struct tb_counters *counters, enum tb_counter counter)
{
	return tb_dict_find(&counters->by_key, tb_counter_table[counter].key) != NULL;
}

void tb_set_counter(struct tb_counters *counters, enum tb_counter counter, double value)
{
	tb_dict_set_number(&counters->by_key, tb_counter_table[counter].key, value);
}
