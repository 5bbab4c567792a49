/* The rows of runtimes.def, and the ways to find one. */
#include <math.h>

#include "os/file.h"
#include "probe/runtimes/runtimes.h"

const struct tb_runtime tb_runtimes[] = {
#define RUNTIME(...) { __VA_ARGS__ },
#define CAPPED_RUNTIME(name, rule, ...) { name, __VA_ARGS__, .ceiling = rule },
#include "probe/runtimes/runtimes.def"
	{ 0 },
};

const struct tb_runtime *tb_runtime_named(const char *name)
{
	TB_EACH_RUNTIME(runtime)
		if (tb_equal(runtime->name, name))
			return runtime;
	return NULL;
}

const struct tb_runtime *tb_runtime_or_blank(const char *name)
{
	const struct tb_runtime *runtime = tb_runtime_named(name);
	return runtime ? runtime : &tb_runtimes[TB_COUNT(tb_runtimes) - 1];
}

const struct tb_runtime *tb_runtime_in_file(const char *path)
{
	const char *name = tb_base_name(path);
	const struct tb_runtime *found = NULL;
	TB_EACH_RUNTIME(runtime)
		TB_EACH_NAME(prefix, runtime->libraries)
			if (tb_after(name, *prefix))
				found = runtime;
	return found;
}
