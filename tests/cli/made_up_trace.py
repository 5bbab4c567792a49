"""Writes traces as torch.profiler does, by playing a host and a GPU. Times are microseconds."""
import gzip
import itertools
import json
from contextlib import contextmanager
from pathlib import Path

MAIN = 100
CALL = 5


class Job:
    def __init__(self, start=1_700_000_000_000_000):
        self.now = start
        self.thread = MAIN
        self.serials = itertools.count()
        self.free_at = {}
        self.header = {"deviceProperties": [{"id": 0, "name": "Made up", "numSms": 100}]}
        self.events = [{"ph": "M", "name": "thread_name", "pid": MAIN, "tid": MAIN,
                        "args": {"name": f"thread {MAIN} (trainer)"}}]

    def on_host(self, category, name, start, **args):
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": MAIN,
                            "tid": self.thread, "ts": start, "dur": self.now - start, "args": args})

    @contextmanager
    def op(self, name, category="cpu_op"):
        start, serial = self.now, next(self.serials)
        yield
        self.on_host(category, name, start, **{"External id": serial})

    def step(self, number):
        return self.op(f"ProfilerStep#{number}", "user_annotation")

    def think(self, time):
        self.now += time

    def call(self, name, time=CALL):
        start, correlation = self.now, len(self.events)
        self.now += time
        self.on_host("cuda_runtime", name, start, correlation=correlation)
        return correlation

    def on_gpu(self, category, name, time, earliest, stream=7, device=0, **args):
        start = max(earliest, self.free_at.get((device, stream), 0))
        self.free_at[device, stream] = start + time
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": device, "tid": stream,
                            "ts": start, "dur": time,
                            "args": {"device": device, "stream": stream, **args}})

    def kernel(self, time, op="aten::mm", name="gemm", not_before=0, **where):
        with self.op(op):
            correlation = self.call("cudaLaunchKernel")
        self.on_gpu("kernel", name, time, max(self.now, not_before), correlation=correlation,
                    **where)

    def synchronize(self, name="cudaStreamSynchronize"):
        self.call(name, max(CALL, max(self.free_at.values(), default=0) - self.now + CALL))

    def copy(self, kind, size, time, staging=0, stream=7, not_before=0, call="cudaMemcpyAsync"):
        """With pageable memory, the call returns only when the copy has ended."""
        start = max(self.now + staging + CALL, self.free_at.get((0, stream), 0), not_before)
        blocks = "Pageable" in kind or "Async" not in call
        correlation = self.call(call, start + time - self.now if blocks else CALL)
        self.on_gpu("gpu_memcpy", f"Memcpy {kind}", time, start, stream, correlation=correlation,
                    bytes=size)

    def all_done(self):
        return max(self.free_at.values(), default=0)

    def wait_for_event(self, stream):
        correlation = self.call("cudaStreamWaitEvent")
        self.events.append({"ph": "X", "cat": "cuda_sync", "name": "Stream Wait Event", "pid": 0,
                            "tid": stream, "ts": self.now - 1, "dur": 1,
                            "args": {"device": 0, "stream": stream, "correlation": correlation}})

    def item(self):
        with self.op("aten::item"), self.op("aten::_local_scalar_dense"):
            self.copy("DtoH (Device -> Pageable)", 4, 2)
            self.synchronize()

    def text(self):
        return json.dumps({"schemaVersion": 1, **self.header, "traceEvents": self.events}, indent=1)

    def write(self, path="trace.json.gz"):
        Path(path).write_bytes(gzip.compress(self.text().encode()))
        return path


def slow_launcher(kernels=100):
    job = Job()
    for _ in range(kernels):
        job.think(85)
        job.kernel(9, op="aten::add")
    return job
