"""Writes made-up jobs as nsys export --type sqlite does."""
import sqlite3
from pathlib import Path

SECRET = "hf_Zq7wX9vKpL3mZq7wX9vKpL3m"
WORK = "start, end, deviceId, contextId, greenContextId, streamId, correlationId, globalPid"
TABLES = {
    "KERNEL": f"{WORK}, demangledName, gridX, gridY, gridZ",
    "GRAPH_TRACE": WORK,
    "MEMCPY": f"{WORK}, bytes, copyKind, srcKind, dstKind",
    "RUNTIME": "start, end, globalTid, correlationId, nameId",
    "SYNCHRONIZATION": f"{WORK}, syncType",
}
DEFAULT_STREAM = 7


class Export:
    def __init__(self, path="job.sqlite", copy_engines=2):
        Path(path).unlink(missing_ok=True)
        self.path, self.database, self.texts = path, sqlite3.connect(path), {}
        self.database.execute("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT)")
        self.text(f"HF_TOKEN={SECRET}")
        self.add("META_DATA_CAPTURE", "name, value", "ENVIRONMENT", f"HF_TOKEN={SECRET}")
        self.add("TARGET_INFO_GPU", "id, name, smCount, asyncEngines", 0, "Made up", 100,
                 copy_engines)

    def add(self, table, columns, *values):
        """A table is there only once it has a row."""
        self.database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        self.database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values)

    def text(self, value):
        if value not in self.texts:
            self.texts[value] = len(self.texts)
            self.database.execute("INSERT INTO StringIds VALUES (?, ?)", (self.texts[value], value))
        return self.texts[value]

    def activity(self, kind, *values):
        self.add(f"CUPTI_ACTIVITY_KIND_{kind}", TABLES[kind], *values)

    def add_event(self, event, process):
        name, args = event["name"], event["args"]
        times = 1000 * event["ts"], 1000 * (event["ts"] + event["dur"])
        thread = (1 << 48) + (process << 24) + event["tid"]
        work = (*times, args.get("device"), 1, None, args.get("stream"), args.get("correlation"),
                (1 << 48) + (process << 24))
        if name == "graph":
            self.activity("GRAPH_TRACE", *work)
        elif event["cat"] == "kernel":
            self.activity("KERNEL", *work, self.text(name), *args.get("grid", [1, 1, 1]))
        elif event["cat"] == "gpu_memcpy":
            kinds = [0 if "Pageable" in name else 1, 2][::1 if "HtoD" in name else -1]
            self.activity("MEMCPY", *work, args["bytes"], 1 if "HtoD" in name else 2, *kinds)
        elif event["cat"] == "cuda_runtime":
            self.activity("RUNTIME", *times, thread, args["correlation"],
                          self.text(f"{name}_v7000"))
        elif event["cat"] == "cuda_sync":
            self.activity("SYNCHRONIZATION", *work, 2)
        elif event["cat"] == "user_annotation":
            self.add("NVTX_EVENTS", "start, end, eventType, globalTid, text, textId", *times, 59,
                     thread, None, self.text(name))

    def add_job(self, job, process=40, non_blocking=()):
        """Its operators are left out, as in a plain CUDA program."""
        for event in reversed(job.events[1:]):
            self.add_event(event, process)
        for stream, flag in [(DEFAULT_STREAM, 3), *((each, 2) for each in non_blocking)]:
            self.add("TARGET_INFO_CUDA_STREAM", "streamId, processId, flag", stream, process, flag)
        return self

    def write(self):
        self.database.commit()
        self.database.close()
        return self.path
