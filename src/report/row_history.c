#include "report/row_history.h"

#include "util/fields.h"

#define TB_TABLES_OF "report/row_history.def"
#include "util/record_rows.h"

char *tb_commit_name(const char *commit, const char *label)
{
	enum { SHORT_HASH = 10 };
	return commit ? tb_format("%.*s", SHORT_HASH, commit) : tb_strdup(tb_text_or(label, "?"));
}
