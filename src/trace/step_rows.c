#include "trace/step_rows.h"

#include "report/id.h"

static struct tb_numbers *add_row(struct tb_rows *rows, const struct tb_steady_part *part,
				  const char *name, const char *cause)
{
	struct tb_row *row = TB_PUSH(rows);
	tb_record_start(&tb_row_type, row);
	if (cause)
		tb_dict_set_text(&row->axes, "cause", cause);
	row->id = tb_id_make(name, &row->axes);
	row->benchmark = tb_strdup(name);
	row->workload_version = 1;
	row->status = TB_OK;
	row->better = TB_LOWER;
	row->unit = tb_strdup("ns");
	row->metric = tb_strdup(part->has_marks ? "time in a step" : "time in the steady part");
	return &row->samples;
}

struct tb_rows tb_rows_of_steps(const struct tb_steady_part *part)
{
	struct tb_rows rows = { 0 };
	struct tb_numbers *samples = add_row(&rows, part, TB_STEP_ROW, NULL);
	TB_EACH(step, &part->steps)
		*TB_PUSH(samples) = (double)(step->stretch.end - step->stretch.start);
	samples = add_row(&rows, part, TB_GPU_WORK_ROW, NULL);
	TB_EACH(step, &part->steps)
		*TB_PUSH(samples) = (double)step->busy;
	for (enum tb_idle_cause cause = 0; cause < TB_IDLE_CAUSES; cause++) {
		samples = add_row(&rows, part, "idle", tb_idle_cause_names[cause]);
		TB_EACH(step, &part->steps)
			*TB_PUSH(samples) = (double)step->idle[cause];
	}
	return rows;
}
