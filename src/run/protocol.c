#include "run/protocol.h"

#include "util/fields.h"

static const char *const capture_names[] = { "nothing", "text", "gbench", NULL };
static const struct tb_type capture_type = TB_ENUM_TYPE(capture_names, TB_CAPTURE_NOTHING);
static const struct tb_type status_type = TB_ENUM_TYPE(tb_status_names, TB_FAILED);

#define TB_TABLES_OF "bench/support/trial.def"
#include "util/record_rows.h"
#define TB_TABLES_OF "run/protocol.def"
#include "util/record_rows.h"
