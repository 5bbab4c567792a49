/* The table of task pools. */
#pragma once

#include "backend/pool/pool.h"
#include "util/text.h"

struct tb_pool_kind {
	const char *name;
	const struct tb_pool_ops *ops; /* NULL for one in the module of its name */
	const char *remedy;	       /* for when that module is absent */
	bool only_when_named;	       /* too slow for a default run */
};

/* Ends in a row with no name. */
extern const struct tb_pool_kind tb_pool_kinds[];
extern const struct tb_pool_ops tb_pool_steal, tb_pool_fifo, tb_pool_inline;

void tb_pool_names(struct tb_strings *names, bool defaults_only);
/* NULL when that pool cannot be had here. */
const struct tb_pool_ops *tb_pool_find(const char *name, struct tb_error *err);
