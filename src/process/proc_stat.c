#include "process/proc_stat.h"

#include <math.h>
#include <stdio.h>

#include "os/file.h"

static double bounded(const char *field, char **end)
{
	return fmin(fmax((double)strtoll(field, end, 10), 0), 0x1p53);
}

bool tb_parse_proc_stat(const char *line, struct tb_proc_stat *stat)
{
	enum {
		PARENT = 4,
		MINOR_FAULTS = 10,
		USER = 14,
		SYSTEM,
		THREADS = 20,
		STARTED = 22,
		RSS = 24,
		CPU = 39
	};
	const char *open = line ? strchr(line, '(') : NULL,
		   *close = open ? strrchr(open, ')') : NULL;
	double fields[CPU + 1] = { 0 };
	if (!close || close[1] != ' ' || !close[2])
		return false;
	char *at = (char *)close + 3;
	for (int field = PARENT; field <= CPU; field++)
		fields[field] = bounded(at, &at);
	*stat = (struct tb_proc_stat){ .state = close[2],
				       .parent = (long)fields[PARENT],
				       .threads = (long)fields[THREADS],
				       .cpu = (int)fmin(fields[CPU], INT32_MAX),
				       .user_ticks = fields[USER],
				       .system_ticks = fields[SYSTEM],
				       .minor_faults = fields[MINOR_FAULTS],
				       .started_ticks = fields[STARTED],
				       .rss_pages = fields[RSS] };
	snprintf(stat->name, sizeof(stat->name), "%.*s", (int)TB_MIN(close - open - 1, 31),
		 open + 1);
	return true;
}

bool tb_is_openmp_runtime(const char *name)
{
	return tb_has_word("libgomp libomp libiomp5", " ", name);
}

/* Wheels put a hash into a library's name, so a prefix decides. */
static const char *runtime_of(const char *path)
{
	static const char *const prefixes[][2] = {
		{ "libgomp", "libgomp" },
		{ "libomp.", "libomp" },
		{ "libomp-", "libomp" },
		{ "libiomp5", "libiomp5" },
		{ "libopenblaso", "openblas-openmp" },
		{ "libopenblas", "openblas" },
		{ "libscipy_openblas", "openblas" },
		{ "libmkl_rt", "mkl" },
		{ "libmkl_core", "mkl" },
		{ "libblis", "blis" },
		{ "libtbb.", "tbb" },
		{ "libtbb-", "tbb" },
		{ "libtorch_cpu", "pytorch" },
		{ "libonnxruntime", "onnxruntime" },
		{ "onnxruntime_pybind", "onnxruntime" },
		{ "libtensorflow", "tensorflow" },
		{ "libjvm", "jvm" },
		{ "libllama", "llama.cpp" },
	};
	for (size_t i = 0; i < TB_COUNT(prefixes); i++)
		if (tb_after(tb_base_name(path), prefixes[i][0]))
			return strstr(path, "/openblas-openmp/") ? "openblas-openmp"
								 : prefixes[i][1];
	return NULL;
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
static void add_mapping(const char *line, struct tb_mapped_runtimes *runtimes)
{
	enum { MOST = 32 };
	const char *path = strchr(line, '/'), *name = path ? runtime_of(path) : NULL;
	char *rest;
	if (!name)
		return;
	uint64_t start = strtoull(line, &rest, 16),
		 end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
	if (!tb_after(rest, " r-x"))
		return;
	TB_EACH(known, runtimes) {
		if (tb_equal(known->path, path)) {
			known->start = start;
			known->end = end;
			return;
		}
	}
	if (runtimes->count < MOST)
		*TB_PUSH(runtimes) =
			(struct tb_mapped_runtime){ name, tb_strdup(path), start, end };
}

void tb_parse_proc_maps(const char *maps, struct tb_mapped_runtimes *runtimes)
{
	char *copy = tb_strdup(maps), *rest = copy;
	for (const char *line; (line = strsep(&rest, "\n"));)
		add_mapping(line, runtimes);
	free(copy);
}

void tb_mapped_runtimes_free(struct tb_mapped_runtimes *runtimes)
{
	TB_EACH(runtime, runtimes)
		free(runtime->path);
	free(runtimes->items);
	*runtimes = (struct tb_mapped_runtimes){ 0 };
}
