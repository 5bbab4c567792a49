#include "report/watch.h"

#include "util/fields.h"

#define TB_TABLES_OF "report/watch.def"
#include "util/record_rows.h"
