#include "trace/events.h"

#include <math.h>

/* docs/formats.md states it. */
enum { MOST_KEPT = 30000000 };
/* A larger copy to the host is data, and not a loss or a count that the host wants to look at. */
enum { LARGEST_READ_BACK = 4096 };
/* A shorter call that neither launches nor waits explains nothing. */
enum { NOTABLE_CALL_NS = 1000000 };

#define COMMUNICATORS                                                                        \
	"ncclKernel|ncclDevKernel|deep_ep::|dpsk::ep::|nvshmem|mscclpp|cross_device_reduce|" \
	"AllReduceKernel|all_reduce_kernel|allreduce_kernel"
#define MAPPING_CALLS "MemCreate|MemMap|MemUnmap|MemRelease|MemSetAccess|MemAddress"

uint32_t tb_events_thread(struct tb_events *events, const char *process, const char *thread)
{
	char key[2 * TB_EVENT_TEXT];
	stpcpy(stpcpy(stpcpy(key, process), " "), thread);
	size_t number = tb_index_add(&events->threads, key);
	if (number == events->thread_titles.count)
		tb_strings_take(&events->thread_titles, tb_format("thread %s", thread));
	return (uint32_t)number;
}

/* PyTorch's own titles are like "thread 4711 (pt_autograd_0)". */
void tb_name_thread(struct tb_events *events, const char *process, const char *thread,
		    const char *name)
{
	uint32_t number = tb_events_thread(events, process, thread);
	tb_replace(&events->thread_titles.items[number],
		   tb_after(name, "thread ") ? tb_strdup(name)
					     : tb_format("thread %s (%s)", thread, name));
}

static void add_work(struct tb_events *events, struct tb_work work, const char *name)
{
	work.name = (uint32_t)tb_index_add(&events->names, name);
	*TB_PUSH(&events->works) = work;
}

void tb_add_kernel(struct tb_events *events, struct tb_work work, const char *name, double blocks)
{
	name = tb_text_or(tb_after(name, "void "), name);
	bool communicates =
		tb_after(name, "nccl") || tb_after(name, "rccl") || tb_has_any(name, COMMUNICATORS);
	work.kind = communicates ? TB_COMMUNICATION : TB_KERNEL;
	work.blocks = (uint16_t)fmin(fmax(blocks, 0), UINT16_MAX);
	add_work(events, work, name);
}

void tb_add_copy(struct tb_events *events, struct tb_work work, int64_t bytes)
{
	static const char *const names[] = { [TB_WITHIN_GPUS] = "copies within GPUs",
					     [TB_UPLOAD] = "uploads",
					     [TB_DOWNLOAD] = "downloads",
					     [TB_MIGRATION] = "migrations" };
	work.kind = TB_COPY;
	work.is_small = bytes <= LARGEST_READ_BACK;
	add_work(events, work, names[work.direction]);
}

void tb_add_fill(struct tb_events *events, struct tb_work work)
{
	work.kind = TB_FILL;
	add_work(events, work, "fills");
}

static enum tb_call_kind kind_of_call(const char *name)
{
	if (strstr(name, "Launch"))
		return TB_LAUNCH_CALL;
	if (strstr(name, "Synchronize") || (!strstr(name, "Async") && strstr(name, "Memcpy")))
		return TB_SYNC_CALL;
	if (strstr(name, "StreamWaitEvent"))
		return TB_STREAM_WAIT_CALL;
	if (tb_has_any(name, "ModuleLoad|LibraryLoad"))
		return TB_LOADING_CALL;
	return tb_has_any(name, "Malloc|Alloc|Free|HostRegister|" MAPPING_CALLS)
		       ? TB_ALLOCATION_CALL
		       : TB_OTHER_CALL;
}

void tb_add_call(struct tb_events *events, struct tb_call call, const char *name)
{
	call.kind = kind_of_call(name);
	if (call.kind == TB_OTHER_CALL && call.end - call.start < NOTABLE_CALL_NS &&
	    !strstr(name, "Mem"))
		return;
	events->uses_graphs |= call.kind == TB_LAUNCH_CALL && strstr(name, "GraphLaunch");
	events->maps_memory |= call.kind == TB_ALLOCATION_CALL && tb_has_any(name, MAPPING_CALLS);
	call.name = (uint32_t)tb_index_add(&events->names, name);
	*TB_PUSH(&events->calls) = call;
}

static enum tb_op_kind kind_of_op(const char *name)
{
	if (tb_after(name, "aten::"))
		return TB_OPERATOR;
	if (tb_after(name, "ProfilerStep#"))
		return TB_STEP;
	if (tb_after(name, "autograd::engine::"))
		return TB_BACKWARD;
	return strstr(name, "DataLoader") ? TB_LOADER : TB_RANGE;
}

void tb_add_range(struct tb_events *events, struct tb_op op, const char *name)
{
	if (op.kind != TB_STEP)
		op.kind = kind_of_op(name);
	events->is_pytorch |= op.kind == TB_OPERATOR;
	op.name = (uint32_t)tb_index_add(&events->names, op.kind == TB_STEP ? "step" : name);
	*TB_PUSH(&events->ops) = op;
}

bool tb_events_fit(const struct tb_events *events, struct tb_error *err)
{
	/* A name or a thread takes the memory of several events. */
	enum { EVENTS_FOR_A_TEXT = 8 };
	size_t texts = events->names.keys.count + events->threads.keys.count + events->gpus.count;
	size_t marks = events->stream_waits.count + events->loadings.count +
		       events->default_streams.count + events->non_blocking_streams.count;
	if (events->works.count + events->calls.count + events->ops.count + marks +
		    texts * EVENTS_FOR_A_TEXT <=
	    MOST_KEPT)
		return true;
	tb_error_cause(err, "it has more kernels, calls and operators than the limit of %d",
		       MOST_KEPT);
	return tb_fail_fix(err, "%s", events->record_less);
}

const struct tb_traced_gpu *tb_traced_gpu(const struct tb_events *events, int64_t device)
{
	static const struct tb_traced_gpu unknown = { 0 };
	bool are_alike = events->gpus.count > 0;
	TB_EACH(gpu, &events->gpus) {
		if (gpu->device == device)
			return gpu;
		are_alike &= tb_equal(gpu->name, events->gpus.items->name);
	}
	/* ROCm numbers a GPU's work otherwise than the GPU. */
	return are_alike ? events->gpus.items : &unknown;
}

void tb_events_free(struct tb_events *events)
{
	free(events->works.items);
	free(events->calls.items);
	free(events->ops.items);
	free(events->stream_waits.items);
	free(events->loadings.items);
	free(events->default_streams.items);
	free(events->non_blocking_streams.items);
	tb_index_free(&events->names);
	tb_index_free(&events->threads);
	tb_strings_free(&events->thread_titles);
	TB_EACH(gpu, &events->gpus)
		free(gpu->name);
	free(events->gpus.items);
}
