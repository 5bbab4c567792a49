#include "bench/support/use_pool.h"

#include "os/library.h"
#include "os/thread.h"

bool tb_use_pool(struct tb_pool **pool, struct tb_trial *trial, enum tb_pool_use use,
		 struct tb_error *err)
{
	const struct tb_pool_ops *ops = tb_pool_find(tb_trial_text(trial, "pool"), err);
	if (!ops)
		return tb_trial_skip(trial, "pool");
	*pool = ops->create(tb_trial_threads(trial), use, err);
	if (!*pool)
		return false;
	if ((*pool)->library_symbol) {
		tb_json_take_text(trial->details, "runtime_path",
				  tb_library_path((*pool)->library_symbol));
		tb_json_set_text(trial->details, "runtime_version", (*pool)->version);
	}
	if (!(*pool)->start_error)
		return true;
	/* The pool would still work, but its time would be filed under the wrong thread count. */
	tb_fail_threads(err, (*pool)->threads_started, (*pool)->threads_wanted,
			(*pool)->start_error);
	return (*pool)->threads_started ? false
					: tb_fail_in(err, "the pool would run every task inline");
}

void tb_end_pool(struct tb_pool **pool)
{
	if (*pool)
		(*pool)->ops->destroy(*pool);
	*pool = NULL;
}
