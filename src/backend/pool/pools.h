/* The task pools that benchmarks can choose from. pools.def lists them. */
#pragma once

#include "backend/pool/pool.h"
#include "backend/traits.h"
#include "util/text.h"

struct tb_pool_kind {
	const char *name;
	enum tb_standing standing;
	const struct tb_pool_ops *ops; /* NULL for one in the module of its name */
	const char *remedy;	       /* for when that module is absent */
	bool only_when_named;	       /* too slow for a default run */
};

#define POOL(name, standing) extern const struct tb_pool_ops tb_pool_##name;
#define MODULE(...)
#include "backend/pool/pools.def"
#undef POOL
#undef MODULE

/* NULL if there is no such pool. */
const struct tb_pool_kind *tb_pool_kind_named(const char *name);
void tb_pool_names(struct tb_strings *names, bool defaults_only);
/* Loads the pool's module if it has one. NULL when that pool cannot be had here. */
const struct tb_pool_ops *tb_pool_find(const char *name, struct tb_error *err);
