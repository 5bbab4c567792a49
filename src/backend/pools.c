#include "backend/pools.h"

#include "util/text.h"

const struct tb_pool_kind tb_pool_kinds[] = {
	{ .name = "steal", .ops = &tb_pool_steal },
	{ .name = "fifo", .ops = &tb_pool_fifo },
	{ .name = "inline", .ops = &tb_pool_inline },
	{ 0 },
};

void tb_pool_names(struct tb_strings *names, bool defaults_only)
{
	for (const struct tb_pool_kind *kind = tb_pool_kinds; kind->name; kind++)
		if (!defaults_only || !kind->only_when_named)
			tb_strings_add(names, kind->name);
}

const struct tb_pool_ops *tb_pool_find(const char *name, struct tb_error *err)
{
	for (const struct tb_pool_kind *kind = tb_pool_kinds; kind->name; kind++)
		if (tb_equal(kind->name, name))
			return kind->ops;
	tb_error_cause(err, "there is no pool called %s", name);
	return NULL;
}
