/* The tree's memory, in which a page that several processes share counts once. */
#include <math.h>

#include "os/file.h"
#include "watch/watch.h"

/* The kernel walks every page for this, so it is asked only when the peak may have risen this much.
 */
static const double WORTHWHILE_GROWTH = 1.1;
enum { PAUSE_PER_COST = 500, KIB = 1024 };

static double proportional_bytes(const struct tb_live_process *process)
{
	char *text = tb_root_read("", "/proc/%ld/smaps_rollup", process->threads.items[0].id);
	double bytes = KIB * tb_field_number(text, "Pss");
	free(text);
	return isnan(bytes) ? process->rss_bytes : bytes;
}

void tb_follow_memory(struct tb_watch *watch, int64_t now_ns)
{
	double resident = 0, sum = 0;
	TB_EACH(process, &watch->tree.processes) {
		resident += process->rss_bytes;
		watch->peak_rss_bytes = fmax(watch->peak_rss_bytes, process->rss_bytes);
	}
	if (resident <= WORTHWHILE_GROWTH * watch->peak_rss_bytes || now_ns < watch->next_memory_ns)
		return;
	int64_t before_ns = tb_process_cpu_ns();
	TB_EACH(process, &watch->tree.processes)
		sum += proportional_bytes(process);
	watch->peak_rss_bytes = fmax(watch->peak_rss_bytes, sum);
	watch->next_memory_ns = now_ns + PAUSE_PER_COST * (tb_process_cpu_ns() - before_ns);
}
