/*
 * What `nsys export --type sqlite` writes. Releases differ in their columns, and leave out a table
 * with no rows. The file holds the job's environment, so only the texts that events name are read.
 */
#include <inttypes.h>
#include <stdio.h>

#include "trace/source.h"
#include "util/shell.h"

static bool is_database(const struct tb_trace_file *file)
{
	return tb_equal(file->text, "SQLite format 3");
}

static bool is_its(const struct tb_trace_file *file)
{
	return is_database(file) || tb_after(file->text, "NVIDIA Tegra Profiler") ||
	       tb_ends_with(file->path, ".nsys-rep") || tb_ends_with(file->path, ".qdrep");
}

#ifdef TB_HAVE_SQLITE
#include <sqlite3.h>

#define CUPTI "CUPTI_ACTIVITY_KIND_"
#define TEXT_OF(column) "(SELECT value FROM StringIds WHERE id = " column ")"
#define OF_WORK "start, end, correlationId, streamId, deviceId, globalPid"
#define OF_HOST "start, end, globalTid"

/* The columns that every query of work, or of the host, starts with. */
enum { START, END, CORRELATION, STREAM, DEVICE, PROCESS, OWN, THREAD = END + 1, OWN_OF_HOST };
/* A global id has the thread in its lowest bits, and then the process. */
enum { ID_BITS = 24, ID_MASK = (1 << ID_BITS) - 1 };
enum { TO_GPU = 1, TO_HOST = 2, FIRST_MIGRATION = 11, LAST_MIGRATION = 13, PAGEABLE = 0 };
enum { NON_BLOCKING = 2, LEGACY_DEFAULT = 3, MOST_PROCESSES = 4096 };
/* Keeps a difference of two times within 63 bits. */
#define LATEST_NS (INT64_MAX / 4)

/* A process's number for a GPU, and the machine's. */
struct device_number {
	int64_t process, own, machines;
};

struct nsight {
	struct tb_events *events;
	sqlite3_stmt *row;
	TB_VECTOR(struct device_number) numbers;
};

static int64_t number_at(const struct nsight *nsight, int column)
{
	return sqlite3_column_int64(nsight->row, column);
}

/* `into` has room for TB_EVENT_TEXT. The text ends at its first `end`. */
static char *text_at(const struct nsight *nsight, int column, const char *end, char *into)
{
	const char *text = tb_text_or((const char *)sqlite3_column_text(nsight->row, column), "");
	size_t length = strnlen(text, TB_EVENT_TEXT - 1);
	memcpy(into, text, length);
	into[length] = '\0';
	char *rest = end ? strstr(into, end) : NULL;
	if (rest)
		*rest = '\0';
	return into;
}

static int64_t process_at(const struct nsight *nsight, int column)
{
	return number_at(nsight, column) >> ID_BITS & ID_MASK;
}

/* Each process counts its streams and its calls by itself. */
static int64_t id_within(int64_t process, int64_t id)
{
	return (process & ID_MASK) << TB_OWN_ID_BITS | (uint32_t)id;
}

static int64_t correlation_at(const struct nsight *nsight, int column, int64_t process)
{
	return sqlite3_column_type(nsight->row, column) == SQLITE_NULL
		       ? -1
		       : id_within(process, number_at(nsight, column));
}

static struct tb_work work_of(const struct nsight *nsight)
{
	int64_t process = process_at(nsight, PROCESS);
	return (struct tb_work){ number_at(nsight, START), number_at(nsight, END),
				 correlation_at(nsight, CORRELATION, process),
				 id_within(process, number_at(nsight, STREAM)),
				 (int32_t)(number_at(nsight, DEVICE) & ID_MASK) };
}

static void add_kernel(struct nsight *nsight)
{
	char name[TB_EVENT_TEXT];
	tb_add_kernel(nsight->events, work_of(nsight), text_at(nsight, OWN, NULL, name),
		      sqlite3_column_double(nsight->row, OWN + 1));
}

static void add_copy(struct nsight *nsight)
{
	enum { BYTES = OWN, KIND, FROM, TO };
	struct tb_work work = work_of(nsight);
	int64_t kind = number_at(nsight, KIND);
	if (kind >= FIRST_MIGRATION && kind <= LAST_MIGRATION)
		work.direction = TB_MIGRATION;
	else if (kind == TO_GPU || kind == TO_HOST)
		work.direction = kind == TO_GPU ? TB_UPLOAD : TB_DOWNLOAD;
	work.is_pageable = number_at(nsight, FROM) == PAGEABLE || number_at(nsight, TO) == PAGEABLE;
	tb_add_copy(nsight->events, work, number_at(nsight, BYTES));
}

static void add_fill(struct nsight *nsight)
{
	tb_add_fill(nsight->events, work_of(nsight));
}

static void add_stream_wait(struct nsight *nsight)
{
	struct tb_work wait = work_of(nsight);
	*TB_PUSH(&nsight->events->stream_waits) =
		(struct tb_stream_moment){ wait.stream, wait.start };
}

/* With a name, it also gives the thread that. */
static uint32_t thread_at(const struct nsight *nsight, int column, const char *name)
{
	char process[TB_EVENT_TEXT], thread[TB_EVENT_TEXT];
	snprintf(process, sizeof(process), "%" PRId64, process_at(nsight, column));
	snprintf(thread, sizeof(thread), "%" PRId64, number_at(nsight, column) & ID_MASK);
	if (name && *name)
		tb_name_thread(nsight->events, process, thread, name);
	return tb_events_thread(nsight->events, process, thread);
}

static void add_call(struct nsight *nsight)
{
	char name[TB_EVENT_TEXT];
	tb_add_call(
		nsight->events,
		(struct tb_call){ number_at(nsight, START), number_at(nsight, END),
				  correlation_at(nsight, OWN_OF_HOST, process_at(nsight, THREAD)),
				  thread_at(nsight, THREAD, NULL) },
		text_at(nsight, OWN_OF_HOST + 1, "_v", name));
}

/* Programs mark their steps as "step 12", "Iteration_3" and the like. */
static bool is_step(const char *name)
{
	static const char *const words[] = { "iteration", "iter", "step", "batch" };
	for (size_t i = 0; i < TB_COUNT(words); i++) {
		size_t length = strlen(words[i]);
		if (strncasecmp(name, words[i], length) == 0)
			return !name[length + strspn(name + length, " _#:=-0123456789")];
	}
	return false;
}

/* PyTorch's ranges go on with ", seq = 1, op_id = 2". */
static void add_range(struct nsight *nsight)
{
	char name[TB_EVENT_TEXT];
	text_at(nsight, OWN_OF_HOST, ",", name);
	tb_add_range(nsight->events,
		     (struct tb_op){ number_at(nsight, START), number_at(nsight, END),
				     thread_at(nsight, THREAD, NULL),
				     .kind = is_step(name) ? TB_STEP : TB_RANGE },
		     name);
}

static void name_thread(struct nsight *nsight)
{
	char name[TB_EVENT_TEXT];
	thread_at(nsight, 0, text_at(nsight, 1, NULL, name));
}

static void add_stream(struct nsight *nsight)
{
	int64_t stream = id_within(number_at(nsight, 0), number_at(nsight, 1));
	if (number_at(nsight, 2) == LEGACY_DEFAULT)
		*TB_PUSH(&nsight->events->default_streams) = stream;
	else if (number_at(nsight, 2) == NON_BLOCKING)
		*TB_PUSH(&nsight->events->non_blocking_streams) = stream;
}

static void add_gpu(struct nsight *nsight)
{
	char name[TB_EVENT_TEXT];
	*TB_PUSH(&nsight->events->gpus) =
		(struct tb_traced_gpu){ number_at(nsight, 0),
					tb_strdup(text_at(nsight, 1, NULL, name)),
					number_at(nsight, 2), number_at(nsight, 3) };
}

static void add_number(struct nsight *nsight)
{
	if (nsight->numbers.count < MOST_PROCESSES)
		*TB_PUSH(&nsight->numbers) =
			(struct device_number){ number_at(nsight, 0), number_at(nsight, 1),
						number_at(nsight, 2) & ID_MASK };
}

static void set_origin(struct nsight *nsight)
{
	nsight->events->origin = TB_MIN(TB_MAX(number_at(nsight, 0), 0), 2 * LATEST_NS);
}

/* Only the tables of events are needed. The others may lack columns in some releases. */
static const struct query {
	const char *table, *columns, *condition;
	void (*add)(struct nsight *nsight);
	bool has_events;
} queries[] = {
	{ CUPTI "KERNEL", OF_WORK ", " TEXT_OF("demangledName") ", 1.0 * gridX * gridY * gridZ",
	  "1", add_kernel, true },
	/* By default a graph is one row, and its kernels are in no table. */
	{ CUPTI "GRAPH_TRACE", OF_WORK ", 'CUDA graph', 0", "1", add_kernel, true },
	{ CUPTI "MEMCPY", OF_WORK ", bytes, copyKind, ifnull(srcKind, -1), ifnull(dstKind, -1)",
	  "1", add_copy, true },
	{ CUPTI "MEMSET", OF_WORK, "1", add_fill, true },
	{ CUPTI "RUNTIME", OF_HOST ", correlationId, " TEXT_OF("nameId"), "1", add_call, true },
	{ CUPTI "SYNCHRONIZATION", OF_WORK, "syncType = 2", add_stream_wait, true },
	{ "NVTX_EVENTS", OF_HOST ", ifnull(text, " TEXT_OF("textId") ")",
	  "eventType IN (59, 60) AND end NOT NULL", add_range, true },
	{ "ThreadNames", "globalTid, " TEXT_OF("nameId"), "1", name_thread },
	{ "TARGET_INFO_CUDA_STREAM", "processId, streamId, flag", "1", add_stream },
	{ "TARGET_INFO_CUDA_CONTEXT_INFO", "processId, nullStreamId, 3", "1", add_stream },
	{ "TARGET_INFO_CUDA_NULL_STREAM", "processId, streamId, 3", "1", add_stream },
	{ "TARGET_INFO_GPU", "id, name, smCount, asyncEngines", "1", add_gpu },
	{ "TARGET_INFO_CUDA_DEVICE", "pid, cudaId, gpuId", "1", add_number },
	{ "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", "1", set_origin },
};

static bool has_table(sqlite3 *database, const char *table)
{
	return sqlite3_table_column_metadata(database, NULL, table, NULL, NULL, NULL, NULL, NULL,
					     NULL) == SQLITE_OK;
}

static bool refuse(sqlite3 *database, struct tb_error *err)
{
	tb_error_cause(err, "the database is cut short, damaged or of an unknown release: %.200s",
		       sqlite3_errmsg(database));
	return tb_fail_fix(err, "export it again, with nsys export --type sqlite");
}

static bool has_sensible_times(const struct nsight *nsight)
{
	int64_t start = number_at(nsight, START), end = number_at(nsight, END);
	return start >= 0 && start <= end && end <= LATEST_NS;
}

static bool run_query(sqlite3 *database, const struct query *query, struct nsight *nsight,
		      struct tb_error *err)
{
	char *text = tb_format("SELECT %s FROM %s WHERE %s", query->columns, query->table,
			       query->condition);
	int status = sqlite3_prepare_v2(database, text, -1, &nsight->row, NULL);
	bool fits = true;
	free(text);
	if (status != SQLITE_OK)
		return (status == SQLITE_ERROR && !query->has_events) || refuse(database, err);
	while (fits && (status = sqlite3_step(nsight->row)) == SQLITE_ROW) {
		nsight->events->seen += query->has_events;
		if (!query->has_events || has_sensible_times(nsight))
			query->add(nsight);
		else
			nsight->events->skipped += number_at(nsight, START) >= 0;
		fits = tb_events_fit(nsight->events, err);
	}
	bool is_whole = fits && (status == SQLITE_DONE || refuse(database, err));
	sqlite3_finalize(nsight->row);
	return is_whole;
}

static int64_t process_of(const struct tb_work *work)
{
	return work->stream >> TB_OWN_ID_BITS;
}

/* GPUs keep the program's numbers, unless several processes may each mean another by one number. */
static void number_gpus(const struct nsight *nsight)
{
	struct tb_works *works = &nsight->events->works;
	bool is_one_process = true;
	TB_EACH(work, works)
		is_one_process &= process_of(work) == process_of(works->items);
	for (size_t i = 0; is_one_process && works->count && i < nsight->events->gpus.count; i++) {
		struct tb_traced_gpu *gpu = &nsight->events->gpus.items[i];
		int64_t machines = gpu->device;
		gpu->device = nsight->numbers.count ? -1 : machines;
		TB_EACH(number, &nsight->numbers)
			if (number->process == process_of(works->items) &&
			    number->machines == machines)
				gpu->device = number->own;
	}
	for (size_t i = 0; !is_one_process && i < works->count; i++) {
		struct tb_work *work = &works->items[i];
		int32_t own = work->device;
		TB_EACH(number, &nsight->numbers)
			if (number->process == process_of(work) && number->own == own)
				work->device = (int32_t)number->machines;
	}
}

static bool read_tables(sqlite3 *database, struct tb_events *events, struct tb_error *err)
{
	struct nsight nsight = { events };
	/* A view or a generated column could run the file's own code without end. */
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	if (sqlite3_exec(database, "SELECT 1 FROM sqlite_master", NULL, NULL, NULL) != SQLITE_OK)
		return refuse(database, err);
	/* Without its key, each name would take a pass over all the texts. */
	int is_key = 0;
	sqlite3_table_column_metadata(database, NULL, "StringIds", "id", NULL, NULL, NULL, &is_key,
				      NULL);
	if (!is_key) {
		tb_error_cause(err, "it is an SQLite database, but no export of Nsight Systems");
		return tb_fail_fix(err, "give the file that nsys export --type sqlite writes");
	}
	bool is_whole = true;
	for (size_t i = 0; is_whole && i < TB_COUNT(queries); i++)
		is_whole = !has_table(database, queries[i].table) ||
			   run_query(database, &queries[i], &nsight, err);
	number_gpus(&nsight);
	free(nsight.numbers.items);
	return is_whole;
}

static bool read_database(const struct tb_trace_file *file, struct tb_events *events,
			  struct tb_error *err)
{
	/* A name that starts with "file:" would be taken for a URI. */
	char *path = tb_format("%s%s", *file->path == '/' ? "" : "./", file->path);
	sqlite3 *database = NULL;
	bool is_whole = sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
					NULL) == SQLITE_OK
				? read_tables(database, events, err)
				: refuse(database, err);
	sqlite3_close(database);
	free(path);
	return is_whole;
}
#else
static bool read_database(const struct tb_trace_file *file, struct tb_events *events,
			  struct tb_error *err)
{
	(void)file, (void)events;
	tb_error_cause(err, "this tbench was built without SQLite, and cannot read a database");
	return tb_fail_fix(err, "install SQLite's development files, and build it again");
}
#endif

static bool read_export(const struct tb_trace_file *file, struct tb_events *events,
			struct tb_error *err)
{
	events->record_less = "record a shorter time, with nsys profile --duration";
	if (!is_database(file)) {
		char *quoted = tb_shell_quote(file->path);
		tb_error_cause(err, "only Nsight Systems itself can read its own format");
		tb_error_fix(err, "nsys export --type sqlite %.400s, and show the .sqlite file",
			     quoted);
		free(quoted);
		return false;
	}
	if (tb_equal(file->path, "-") || !tb_input_is_plain_file(file->input)) {
		tb_error_cause(err,
			       "a database cannot be read from a pipe, or while it is gzipped");
		return tb_fail_fix(err, "unpack it, and give its path");
	}
	return read_database(file, events, err);
}

const struct tb_trace_source tb_source_nsight = { is_its, read_export };
