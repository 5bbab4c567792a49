#include "util/percent.h"

#include "util/text.h"

char *tb_percent_decode(const char *text)
{
	struct tb_text decoded = { 0 };
	while (*text) {
		if (tb_after(text, "%2F")) {
			tb_text_bytes(&decoded, "/", 1);
			text += strlen("%2F");
		} else if (tb_after(text, "%25")) {
			tb_text_bytes(&decoded, "%", 1);
			text += strlen("%25");
		} else {
			tb_text_bytes(&decoded, text, 1);
			text++;
		}
	}
	return tb_text_take(&decoded);
}
