#include "util/percent.h"

#include "util/text.h"

char *tb_percent_decode(const char *text)
{
	struct tb_text decoded = { 0 };
	while (*text) {
		bool is_slash = tb_after(text, "%2F");
		tb_text_bytes(&decoded, is_slash ? "/" : text, 1);
		text += is_slash || tb_after(text, "%25") ? strlen("%25") : 1;
	}
	return tb_text_take(&decoded);
}
