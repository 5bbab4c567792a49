/*
 * Details are the texts that an observation gives besides its sample, such as a library's path.
 * details.def declares them. A row keeps those of its latest round.
 */
#pragma once

#include "util/dict.h"

enum tb_detail {
#define DETAIL(name, ...) name,
#include "report/details.def"
#undef DETAIL
	TB_DETAILS
};

struct tb_detail_info {
	const char *key;
	const char *description;
};

extern const struct tb_detail_info tb_detail_table[TB_DETAILS];

/* All zeros is none. It also keeps the details of a later tbench, which the table lacks. */
struct tb_details {
	struct tb_dict by_key;
};

/* NULL if it was not set, or is not known. */
const char *tb_detail(const struct tb_details *details, enum tb_detail detail);
/* Copies `text`, which may be NULL. */
void tb_set_detail(struct tb_details *details, enum tb_detail detail, const char *text);
