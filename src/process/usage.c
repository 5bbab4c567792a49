#include "process/usage.h"

void tb_usage_free(struct tb_usage *usage)
{
	free(usage->threads.items);
	*usage = (struct tb_usage){ 0 };
}

struct tb_thread_usage tb_usage_since(const struct tb_usage *before,
				      const struct tb_thread_usage *after)
{
	struct tb_thread_usage used = *after;
	TB_EACH(earlier, &before->threads) {
		if (earlier->id == after->id) {
			used.cpu_ns -= earlier->cpu_ns;
			used.waiting_ns -= earlier->waiting_ns;
			break;
		}
	}
	return used;
}
