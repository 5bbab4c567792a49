#include "report/watch.h"

#include "util/fields.h"

static bool unless_other_malloc(const void *process)
{
	return !((const struct tb_process_facts *)process)->other_malloc;
}

#define TB_TABLES_OF "report/watch.def"
#include "util/record_rows.h"
