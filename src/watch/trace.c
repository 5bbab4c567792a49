/* Written as it goes, so that a long watch takes no memory for it. */

#include "watch/watch.h"

void tb_trace_begin(FILE *trace)
{
	fputs("{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n"
	      "{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": 0, \"args\": {\"name\": "
	      "\"all\"}}",
	      trace);
}

static void name_track(FILE *trace, const char *kind, long pid, long thread, const char *name)
{
	char *quoted = tb_trim(tb_json_print_and_free(cJSON_CreateString(name)));
	fprintf(trace,
		",\n{\"ph\": \"M\", \"name\": \"%s_name\", \"pid\": %ld, \"tid\": %ld, \"args\": "
		"{\"name\": %s}}",
		kind, pid, thread, quoted);
	free(quoted);
}

void tb_trace_sample(const struct tb_watch *watch, int64_t now_ns)
{
	long long from = (watch->last_ns - watch->start_ns) / 1000,
		  to = (now_ns - watch->start_ns) / 1000;
	fprintf(watch->trace,
		",\n{\"ph\": \"C\", \"name\": \"threads\", \"pid\": 0, \"ts\": %lld, \"args\": "
		"{\"total\": %u, \"runnable\": %u, \"budget\": %u}}",
		to, watch->threads, watch->runnable, watch->machine->budget.max_threads);
	TB_EACH(process, &watch->tree.processes) {
		TB_EACH(thread, &process->threads) {
			struct tb_thread_notes *notes = thread->notes;
			if (notes->is_untraced && thread->id == process->pid)
				name_track(watch->trace, "process", process->pid, thread->id,
					   notes->name);
			if (notes->is_untraced)
				name_track(watch->trace, "thread", process->pid, thread->id,
					   notes->name);
			notes->is_untraced = false;
			/* Sampling knows how much of the pause a thread ran for, but not when. */
			if (thread->new_cpu_ns > 0)
				fprintf(watch->trace,
					",\n{\"ph\": \"X\", \"name\": \"%s\", \"pid\": %ld, "
					"\"tid\": %ld, \"ts\": %lld, \"dur\": %lld, \"args\": "
					"{\"cpu\": %d, \"waiting_us\": %.0f}}",
					thread->new_waiting_ns > thread->new_cpu_ns / 4
						? "contended"
						: "running",
					process->pid, thread->id, from,
					TB_MIN((long long)thread->new_cpu_ns / 1000, to - from),
					thread->stat.cpu, thread->new_waiting_ns / 1000);
		}
	}
}

void tb_trace_end(FILE *trace)
{
	fputs("\n]}\n", trace);
}
