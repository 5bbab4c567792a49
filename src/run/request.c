#include "run/request.h"

#include "probe/sensor.h"
#include "run/case_gpus.h"

static enum tb_capture capture_for(const struct tb_metrics *metrics)
{
	if (metrics->from_gbench)
		return TB_CAPTURE_GBENCH;
	return metrics->count ? TB_CAPTURE_TEXT : TB_CAPTURE_NOTHING;
}

static struct tb_server_request server_request(const struct tb_machine *machine,
					       const struct tb_program *program)
{
	if (!program->server)
		return (struct tb_server_request){ 0 };
	return (struct tb_server_request){
		.line = tb_strdup(program->server),
		.ready = tb_strdup(program->ready),
		.ready_seconds = program->ready_seconds,
		.stop_seconds = program->stop_seconds,
		.needs_port = tb_program_mentions(program, TB_PORT),
		.load_env = tb_strings_copy(&machine->env),
	};
}

static struct tb_program_request program_request(const struct tb_machine *machine,
						 const struct tb_case *of, double timeout_seconds)
{
	const struct tb_program *program = of->program;
	struct tb_program_request request = {
		.argv = tb_strings_copy(&program->argv),
		.prepare = tb_strdup(program->prepare),
		.copies = of->traits.copies,
		.warmup = (double)program->warmup,
		.timeout_seconds = timeout_seconds,
		.echo = program->show_output,
		.capture = capture_for(&program->metrics),
		.server = server_request(machine, program),
	};
	TB_EACH(metric, &program->metrics)
		tb_strings_add(&request.metrics, metric->spec);
	return request;
}

struct tb_request tb_request_for(const struct tb_machine *machine, const struct tb_case *of,
				 double timeout_seconds)
{
	struct tb_request request = {
		.benchmark = tb_strdup(of->bench->name),
		.axes = tb_dict_copy(&of->values),
		.threads = machine->budget.threads,
		.max_threads = machine->budget.max_threads,
		.memory_bytes = tb_machine_memory(machine),
		.cpus_to_read = tb_cpus_to_read(machine),
		.gpu = tb_gpu_request_for(machine, of),
	};
	if (of->program)
		request.program = program_request(machine, of, timeout_seconds);
	return request;
}
