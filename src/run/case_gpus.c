#include "run/case_gpus.h"

#include <math.h>

#include "bench/support/common_axes.h"
#include "os/environment.h"

#define VISIBLE_VARIABLE "CUDA_VISIBLE_DEVICES"

static size_t number_of(const struct tb_dict *axes)
{
	return (size_t)fmax(0, tb_dict_number(axes, TB_DEVICE));
}

static bool has_same_variables(const struct tb_case *a, const struct tb_case *b)
{
	TB_EACH(variable, &a->variables)
		if (!tb_equal(variable->text, tb_dict_text(&b->variables, variable->name)))
			return false;
	return a->variables.count == b->variables.count;
}

bool tb_can_share_process(const struct tb_case *a, const struct tb_case *b)
{
	/* The driver's own threads would keep the CPUs of the first case. */
	enum tb_placement placement;
	if (tb_placement_of(&a->values, &placement) || tb_placement_of(&b->values, &placement))
		return a == b;
	return a->traits.on_gpu && b->traits.on_gpu &&
	       number_of(&a->values) == number_of(&b->values) &&
	       a->traits.gpu_wait == b->traits.gpu_wait &&
	       a->traits.needs_peer_gpu == b->traits.needs_peer_gpu && has_same_variables(a, b);
}

/* Each of these is NULL if there is none. */
static const struct tb_gpu_facts *own_gpu(const struct tb_machine *machine,
					  const struct tb_case *of)
{
	const struct tb_gpus *gpus = &machine->cuda.devices;
	size_t number = number_of(&of->values);
	return of->traits.on_gpu && number < gpus->count ? &gpus->items[number] : NULL;
}

static const struct tb_gpu_facts *peer_gpu(const struct tb_machine *machine,
					   const struct tb_case *of)
{
	const struct tb_gpus *gpus = &machine->cuda.devices;
	if (!of->traits.needs_peer_gpu || !own_gpu(machine, of) || gpus->count < 2)
		return NULL;
	return &gpus->items[(number_of(&of->values) + 1) % gpus->count];
}

static bool can_hide_others(const struct tb_machine *machine, const struct tb_case *of)
{
	const struct tb_gpu_facts *own = own_gpu(machine, of);
	const struct tb_gpu_facts *peer = peer_gpu(machine, of);
	return own && own->uuid && (!peer || peer->uuid) &&
	       !tb_dict_find(&of->variables, VISIBLE_VARIABLE);
}

void tb_hide_other_gpus(const struct tb_machine *machine, const struct tb_case *of,
			struct tb_strings *env)
{
	if (!can_hide_others(machine, of))
		return;
	const struct tb_gpu_facts *peer = peer_gpu(machine, of);
	char *list = tb_format("%s%s%s", own_gpu(machine, of)->uuid, peer ? "," : "",
			       peer ? peer->uuid : "");
	tb_env_set(env, VISIBLE_VARIABLE, list);
	free(list);
}

/* A new string with the allowed ones, or NULL if there are none. */
static char *cpus_near(const struct tb_machine *machine, const struct tb_gpu_facts *gpu)
{
	hwloc_bitmap_t cpus = gpu ? tb_cpuset_parse(gpu->nearby_cpus) : NULL;
	if (!cpus)
		return NULL;
	hwloc_bitmap_and(cpus, cpus, machine->budget.allowed);
	char *list = hwloc_bitmap_iszero(cpus) ? NULL : tb_cpuset_text(cpus);
	hwloc_bitmap_free(cpus);
	return list;
}

struct tb_gpu_request tb_gpu_request_for(const struct tb_machine *machine, const struct tb_case *of)
{
	const struct tb_gpu_facts *peer = peer_gpu(machine, of);
	bool sees_only_its_own = can_hide_others(machine, of);
	struct tb_gpu_request request = {
		.record.absent = !of->traits.on_gpu,
		.index = sees_only_its_own ? 0 : (double)number_of(&of->values),
		.peer_index = NAN,
		.nearby_cpus = cpus_near(machine, own_gpu(machine, of)),
		.has_cudnn = machine->cuda.cudnn_version != NULL,
	};
	if (peer)
		request.peer_index = sees_only_its_own ? 1 : peer->index;
	return request;
}

void tb_note_loaded_gpus(struct tb_report *report)
{
	struct tb_gpus *gpus = &report->machine.cuda.devices;
	TB_EACH(row, &report->results) {
		if (!row->traits.on_gpu || number_of(&row->axes) >= gpus->count)
			continue;
		struct tb_gpu_facts *gpu = &gpus->items[number_of(&row->axes)];
		/* fmax() passes over a NAN. An idle link may have narrowed itself to save power. */
		gpu->link_width = fmax(gpu->link_width, tb_row_counter(row, TB_LINK_WIDTH));
		gpu->link_generation =
			fmax(gpu->link_generation, tb_row_counter(row, TB_LINK_GENERATION));
	}
}
