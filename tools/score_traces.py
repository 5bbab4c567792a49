"""Scores tbench show on PyTorch jobs with a known cause, and times the fix that it names.

Usage: score_traces.py TBENCH [FOLDER], with a GPU and a Python that has PyTorch. The traces are
left in FOLDER.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any, Callable, Iterator

import torch

TURNS = 5
TIMED_STEPS = 16
LOADER_WORKERS = 8

Step = Callable[[], Any]


def layers(count: int, width: int) -> Any:
    each = [torch.nn.Sequential(torch.nn.Linear(width, width), torch.nn.ReLU())
            for _ in range(count)]
    return torch.nn.Sequential(*each).cuda()


def small_kernels(fixed: bool) -> Step:
    """fixed by a CUDA graph"""
    model, batch = layers(100, 64), torch.randn(8, 64, device="cuda")
    model(batch)
    if not fixed:
        return lambda: model(batch)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        model(batch)
    # The graph holds only the addresses of the tensors.
    return lambda: (graph.replay(), model, batch)


def item_in_loop(fixed: bool) -> Step:
    """fixed by keeping the sum on the GPU"""
    model, batch = layers(40, 1024), torch.randn(2048, 1024, device="cuda")

    def step() -> None:
        total = 0
        for layer in model:
            loss = layer(batch).sum()
            total += loss if fixed else loss.item()
    return step


def pageable_batches(fixed: bool) -> Step:
    """fixed by pinned memory and non_blocking"""
    model, batch = layers(4, 1024), torch.randn(2048, 1024, pin_memory=fixed)
    return lambda: [model(batch.to("cuda", non_blocking=fixed)) for _ in range(8)]


def decode(_: Any) -> Any:
    time.sleep(0.02)
    return torch.ones(64, 4096)


def slow_loader(fixed: bool) -> Step:
    """fixed by workers"""
    model = layers(4, 4096)
    batches: Iterator[Any] = iter(torch.utils.data.DataLoader(
        range(10**6), collate_fn=decode, num_workers=LOADER_WORKERS if fixed else 0,
        pin_memory=True))
    return lambda: model(next(batches).to("cuda", non_blocking=True).repeat(32, 1))


def large_products(_: bool) -> Step:
    """healthy"""
    model, batch = layers(4, 4096), torch.randn(4096, 4096, device="cuda")
    return lambda: model(batch)


JOBS = {small_kernels: "gpu-starved", item_in_loop: "sync-bound",
        pageable_batches: "pageable-copies", slow_loader: "gpu-starved", large_products: None}


def warnings_for(step: Step, path: str) -> list[str]:
    schedule = torch.profiler.schedule(wait=1, warmup=2, active=3, repeat=1)
    with torch.profiler.profile(
            schedule=schedule, on_trace_ready=lambda done: done.export_chrome_trace(path)) as run:
        for _ in range(6):
            step()
            run.step()
    report = json.loads(subprocess.check_output([sys.argv[1], "show", "--json", path]))
    return [each["id"] for each in report["findings"] if each["severity"] != "info"]


def seconds_of(step: Step) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(TIMED_STEPS):
        step()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def score(folder: str) -> None:
    steps = {job: (job(False), job(True)) for job in JOBS}
    # All are timed first, since the profiler leaves launches slower.
    gains = {job: sorted(seconds_of(plain) / seconds_of(fixed) for _ in range(TURNS))
             for job, (plain, fixed) in steps.items()}
    for job, (plain, fixed) in steps.items():
        before = warnings_for(plain, f"{folder}/{job.__name__}.json.gz")
        after = warnings_for(fixed, f"{folder}/{job.__name__}-fixed.json.gz")
        verdict = "right" if next(iter(before), None) == JOBS[job] else "WRONG"
        print(f"{job.__name__}: {verdict}, {before}; {job.__doc__}: {after}, "
              f"{statistics.median(gains[job]):.2f} times as fast "
              f"({gains[job][0]:.2f} to {gains[job][-1]:.2f})", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        score(sys.argv[2] if sys.argv[2:] else scratch)
