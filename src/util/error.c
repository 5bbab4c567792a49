#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>

/* With ": " between them, these two fit in a cause. */
enum { CONTEXT_BYTES = 300, KEPT_CAUSE_BYTES = 720 };

void tb_error_cause(struct tb_error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	vsnprintf(err->cause, sizeof(err->cause), format, args);
	va_end(args);
	err->fix[0] = '\0';
}

void tb_error_fix(struct tb_error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	vsnprintf(err->fix, sizeof(err->fix), format, args);
	va_end(args);
}

void tb_error_context(struct tb_error *err, const char *format, ...)
{
	const struct tb_error before = *err;
	char context[CONTEXT_BYTES];
	va_list args;
	va_start(args, format);
	vsnprintf(context, sizeof(context), format, args);
	va_end(args);
	snprintf(err->cause, sizeof(err->cause), "%s: %.*s", context, KEPT_CAUSE_BYTES,
		 before.cause);
}
