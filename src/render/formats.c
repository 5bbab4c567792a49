#include "render/formats.h"

#include <ctype.h>

#include "os/file.h"

const struct tb_format tb_formats[] = {

#define FORMAT(name, function, extensions) { name, extensions, tb_render_##function },
#include "render/formats.def"
	{ 0 },
};

const struct tb_format *tb_format_named(const char *name)
{
	for (const struct tb_format *format = tb_formats; format->name; format++)
		if (tb_equal(format->name, name))
			return format;
	return NULL;
}

const struct tb_format *tb_format_for_file(const char *path)
{
	const char *dot = strrchr(tb_base_name(path), '.');
	char *extension = tb_strdup(dot ? dot + 1 : "json");
	for (char *at = extension; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	const struct tb_format *format = tb_formats;
	while (format->name && !tb_has_word(format->extensions, ",", extension))
		format++;
	free(extension);
	return format->name ? format : tb_format_named("json");
}

void tb_format_names(struct tb_strings *names)
{
	for (const struct tb_format *format = tb_formats; format->name; format++)
		tb_strings_add(names, format->name);
}
