#include "report/conclusions.h"

#include "report/interval.h"
#include "util/fields.h"

const char *const tb_severity_names[] = { "info", "warning", "error", NULL };

static bool unless_for_threads(const void *recommendation)
{
	return !((const struct tb_recommendation *)recommendation)->limit;
}

static const struct tb_type severity_type = TB_ENUM_TYPE(tb_severity_names, TB_INFO);

#define TB_TABLES_OF "report/conclusions.def"
#include "util/record_rows.h"
