#include "export.h"

#include <sqlite3.h>
#include <unistd.h>

#include "util/text.h"

#define CUPTI "CUPTI_ACTIVITY_KIND_"
#define WORK "start, end, correlationId, streamId, deviceId, globalPid"

static const struct {
	const char *name, *columns;
} tables[] = {
	{ "StringIds", "id INTEGER PRIMARY KEY, value" },
	{ CUPTI "KERNEL", WORK ", demangledName, gridX, gridY, gridZ" },
	{ CUPTI "GRAPH_TRACE", WORK },
	{ CUPTI "MEMCPY", WORK ", bytes, copyKind, srcKind, dstKind" },
	{ CUPTI "RUNTIME", "start, end, globalTid, correlationId, nameId" },
	{ CUPTI "SYNCHRONIZATION", WORK ", syncType" },
	{ "NVTX_EVENTS", "start, end, globalTid, eventType, textId, text" },
	{ "TARGET_INFO_CUDA_STREAM", "processId, streamId, flag" },
	{ "TARGET_INFO_GPU", "id, name, smCount, asyncEngines" },
	{ "TARGET_INFO_CUDA_DEVICE", "pid, cudaId, gpuId" },
};

/* A row that SQLite refuses, such as a second one with the same key, is left out. */
static void insert(sqlite3 *database, size_t table, char *values)
{
	struct tb_text sql = { 0 };
	sqlite3_stmt *statement = NULL;
	tb_text_add(&sql, "INSERT INTO %s VALUES (?", tables[table].name);
	for (const char *comma = tables[table].columns; (comma = strchr(comma, ',')); comma++)
		tb_text_add(&sql, ", ?");
	tb_text_add(&sql, ")");
	sqlite3_prepare_v2(database, sql.data, -1, &statement, NULL);
	char *value, *end;
	for (int column = 1; (value = strtok_r(values, " ", &values)); column++) {
		long long number = strtoll(value, &end, 0);
		if (*end)
			sqlite3_bind_text(statement, column, value, -1, SQLITE_STATIC);
		else
			sqlite3_bind_int64(statement, column, number);
	}
	sqlite3_step(statement);
	sqlite3_finalize(statement);
	free(sql.data);
}

char *write_export(const char *text)
{
	char *path = tb_format("%s/tbench-fuzz-XXXXXX", tb_text_or(getenv("TMPDIR"), "/tmp"));
	char *copy = tb_strdup(text), *rest = copy, *line;
	sqlite3 *database = NULL;
	close(mkstemp(path));
	sqlite3_open(path, &database);
	sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL,
		     NULL, NULL);
	for (size_t i = 0; i < TB_COUNT(tables); i++) {
		char *sql = tb_format("CREATE TABLE %s (%s)", tables[i].name, tables[i].columns);
		sqlite3_exec(database, sql, NULL, NULL, NULL);
		free(sql);
	}
	while ((line = strsep(&rest, "\n")))
		if (*line >= '0' && (size_t)(*line - '0') < TB_COUNT(tables))
			insert(database, (size_t)(*line - '0'), line + 1);
	sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
	sqlite3_close(database);
	free(copy);
	return path;
}
