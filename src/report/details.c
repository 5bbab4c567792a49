#include "report/details.h"

const struct tb_detail_info tb_detail_table[TB_DETAILS] = {
#define DETAIL(name, ...) [name] = { __VA_ARGS__ },
#include "report/details.def"
#undef DETAIL
};

const char *tb_detail(const struct tb_details *details, enum tb_detail detail)
{
	return tb_dict_text(&details->by_key, tb_detail_table[detail].key);
}

void tb_set_detail(struct tb_details *details, enum tb_detail detail, const char *text)
{
	tb_dict_set_text(&details->by_key, tb_detail_table[detail].key, text);
}
