#include "run/protocol.h"

#include "util/fields.h"

static const char *const capture_names[] = { "nothing", "text", "gbench", NULL };

static const struct tb_field server_fields[] = {
	{ TB_FIELD(tb_server_request, line) },
	{ TB_FIELD(tb_server_request, ready) },
	{ TB_FIELD(tb_server_request, ready_seconds) },
	{ TB_FIELD(tb_server_request, stop_seconds) },
	{ TB_FIELD(tb_server_request, needs_port) },
	{ TB_FIELD(tb_server_request, load_env) },
	{ TB_FIELD(tb_server_request, load_cpus) },
	{ 0 },
};
static const struct tb_type server_type = TB_RECORD_TYPE(tb_server_request, server_fields);

static const struct tb_field program_fields[] = {
	{ TB_FIELD(tb_program_request, argv) },
	{ TB_FIELD(tb_program_request, prepare) },
	{ TB_FIELD(tb_program_request, warmup) },
	{ TB_FIELD(tb_program_request, timeout_seconds) },
	{ TB_FIELD(tb_program_request, copies) },
	{ TB_FIELD(tb_program_request, cut_off_seconds) },
	{ TB_FIELD(tb_program_request, metrics) },
	{ TB_FIELD_AS(tb_program_request, server, &server_type) },
	{ TB_FIELD(tb_program_request, echo) },
	{ TB_FIELD(tb_program_request, deep) },
	{ TB_FIELD(tb_program_request, watched_cpus) },
	{ TB_FIELD_AS(tb_program_request, capture, TB_ENUM_OF(capture_names, TB_CAPTURE_NOTHING)) },
	{ 0 },
};
static const struct tb_type program_type = TB_RECORD_TYPE(tb_program_request, program_fields);

static const struct tb_field gpu_fields[] = {
	{ TB_FIELD(tb_gpu_request, index) },
	{ TB_FIELD(tb_gpu_request, peer_index) },
	{ TB_FIELD(tb_gpu_request, nearby_cpus) },
	{ TB_FIELD(tb_gpu_request, has_cudnn) },
	{ 0 },
};
static const struct tb_type gpu_type = TB_RECORD_TYPE(tb_gpu_request, gpu_fields);

static const struct tb_field request_fields[] = {
	{ TB_FIELD(tb_request, benchmark) },
	{ TB_FIELD(tb_request, axes) },
	{ TB_FIELD(tb_request, round) },
	{ TB_FIELD(tb_request, threads) },
	{ TB_FIELD(tb_request, max_threads) },
	{ TB_FIELD(tb_request, last_cache_bytes) },
	{ TB_FIELD(tb_request, memory_bytes) },
	{ TB_FIELD(tb_request, cpu_order) },
	{ TB_FIELD(tb_request, bound_cpus) },
	{ TB_FIELD_AS(tb_request, program, &program_type) },
	{ TB_FIELD_AS(tb_request, gpu, &gpu_type) },
	{ 0 },
};
const struct tb_type tb_request_type = TB_RECORD_TYPE(tb_request, request_fields);

static const struct tb_type figures_type = TB_LIST_TYPE(&tb_row_type);

static const struct tb_field work_fields[] = {
	{ TB_FIELD(tb_work_signs, lines) },	  { TB_FIELD(tb_work_signs, result_lines) },
	{ TB_FIELD(tb_work_signs, is_text) },	  { TB_FIELD(tb_work_signs, file_bytes) },
	{ TB_FIELD(tb_work_signs, other_bytes) }, { 0 },
};
static const struct tb_type work_type = TB_RECORD_TYPE(tb_work_signs, work_fields);

static const struct tb_field reply_fields[] = {
	{ TB_FIELD_AS(tb_reply, status, TB_ENUM_OF(tb_status_names, TB_FAILED)) },
	{ TB_FIELD(tb_reply, value) },
	{ TB_FIELD(tb_reply, reason) },
	{ TB_FIELD(tb_reply, fix) },
	{ TB_FIELD(tb_reply, absent) },
	{ TB_FIELD(tb_reply, absence_may_pass) },
	{ TB_FIELD_AS(tb_reply, counters, &tb_dict_type) },
	{ TB_FIELD_AS(tb_reply, details, &tb_dict_type) },
	{ TB_FIELD(tb_reply, was_cut_off) },
	{ TB_FIELD_AS(tb_reply, figures, &figures_type) },
	{ TB_FIELD(tb_reply, doubt) },
	{ TB_FIELD_AS(tb_reply, work, &work_type) },
	{ TB_FIELD(tb_reply, code_files) },
	{ TB_FIELD(tb_reply, pair_values) },
	{ TB_FIELD_AS(tb_reply, watch, &tb_watch_type), tb_when_unknown },
	{ 0 },
};
const struct tb_type tb_reply_type = TB_RECORD_TYPE(tb_reply, reply_fields);
