"""Holds tbench's GPU figures against PyTorch's, taking turns.

Usage: measure_gpu.py TBENCH [DEVICE]. It needs a GPU, and a Python that has PyTorch 2.8 or later.
It prints what it has when it is interrupted.
"""
import contextlib
import json
import math
import multiprocessing
import statistics
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, Callable

import torch

TURNS = 5
DEVICE = int(sys.argv[2]) if sys.argv[2:] else 0
GEMM_SECONDS = 0.25  # tbench's own times
COPY_SECONDS = 0.05
COPY_BYTES = 128 << 20
TRIAD_BYTES = 3 << 28
SMALL_SIZE = 256
PRODUCTS_IN_GRAPH = 16  # as in tbench's
DTYPES = {"f64": torch.float64, "f32": torch.float32, "tf32": torch.float32,
          "f16": torch.float16, "bf16": torch.bfloat16}
CASES = [["gemm", "--axis=size=4096"],
         ["gemm", "--axis=size=8192", "--axis=dtype=bf16"],
         ["triad", f"--axis=bytes={TRIAD_BYTES}"],
         ["transfer", "--axis=direction=up,down,both"],
         ["streams", "--axis=work=gemm", "--axis=submit=graph", "--streams=1,4"]]

Row = dict[str, Any]


def seconds_of(work: Callable[[], Any], times: int) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(times):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / times


def seconds_each(work: Callable[[], Any], seconds: float) -> float:
    """Warms up for about that long, and then times as long again."""
    seconds_of(work, 1)
    times = math.ceil(seconds / seconds_of(work, 3))
    seconds_of(work, times)
    return seconds_of(work, times)


def gemm(axes: Row) -> dict[str, float]:
    size, dtype = int(axes["size"]), DTYPES[axes["dtype"]]
    torch.backends.cuda.matmul.allow_tf32 = axes["dtype"] == "tf32"
    odd = [(2 * torch.randint(4, (size, size), device="cuda") - 3).to(dtype) for _ in range(2)]
    normal = [torch.randn(size, size, device="cuda", dtype=dtype) for _ in range(2)]
    wide = {"out_dtype": torch.float32} if dtype.itemsize == 2 else {}
    ways = {"the same product": lambda: torch.mm(*odd, **wide),
            "random inputs": lambda: torch.mm(*normal)}
    return {way: 2 * size**3 / seconds_each(work, GEMM_SECONDS) / 1e9 for way, work in ways.items()}


def triad(_: Row) -> dict[str, float]:
    a, b, c = torch.rand(3, TRIAD_BYTES // 24, device="cuda", dtype=torch.float64)
    seconds = seconds_each(lambda: torch.add(b, c, alpha=3, out=a), COPY_SECONDS)
    return {"torch.add": TRIAD_BYTES / seconds / 1e9}


def transfer(axes: Row) -> dict[str, float]:
    copies = []
    for way in ("up", "down"):
        if axes["direction"] in (way, "both"):
            host = torch.ones(COPY_BYTES, dtype=torch.uint8, pin_memory=axes["memory"] == "pinned")
            pair = (host.cuda(), host) if way == "up" else (host, host.cuda())
            copies.append((torch.cuda.Stream(), *pair))
    main = torch.cuda.current_stream()

    def copy(stream: Any, target: Any, source: Any) -> None:
        with torch.cuda.stream(stream):
            target.copy_(source, non_blocking=True)
        main.wait_stream(stream)

    # A copy of pageable memory blocks its thread, so each direction has one.
    with ThreadPoolExecutor(len(copies)) as threads:
        seconds = seconds_each(lambda: list(threads.map(copy, *zip(*copies))), COPY_SECONDS)
    return {"copy_": len(copies) * COPY_BYTES / seconds / 1e9}


def streams(axes: Row) -> dict[str, float]:
    torch.backends.cuda.matmul.allow_tf32 = False
    pool = [torch.cuda.Stream() for _ in range(int(axes["streams"]))]
    a, b, *products = torch.randn(2 + len(pool), SMALL_SIZE, SMALL_SIZE, device="cuda")

    def submit() -> None:
        origin = torch.cuda.current_stream()
        for stream, product in zip(pool, products):
            stream.wait_stream(origin)
            with torch.cuda.stream(stream):
                for _ in range(PRODUCTS_IN_GRAPH // len(pool)):
                    torch.mm(a, b, out=product)
        for stream in pool:
            origin.wait_stream(stream)

    submit()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        submit()
    return {"a graph of torch.mm": PRODUCTS_IN_GRAPH / seconds_each(graph.replay, COPY_SECONDS)}


PEERS = {peer.__name__: peer for peer in (gemm, triad, transfer, streams)}


def theirs(rows: list[Row]) -> list[dict[str, float]]:
    torch.cuda.set_device(DEVICE)
    return [PEERS[row["benchmark"]](row["axes"]) for row in rows]


def ours(case: list[str]) -> list[Row]:
    """Without those that the GPU cannot run, such as bf16 before Ampere."""
    command = [sys.argv[1], "run", *case, "--backend=cuda", f"--axis=device={DEVICE}",
               "--threads=1", "--rounds=1", "--json", "--quiet"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    return [row for row in json.loads(printed or "{}").get("results", []) if row["status"] == "ok"]


def take_turn(pairs: dict[str, list[tuple[float, float]]]) -> None:
    rows = [row for case in CASES for row in ours(case)]
    # In a process that ends, so that tbench has the GPU to itself.
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        peers = process.submit(theirs, rows).result()
    for row, figures in zip(rows, peers):
        for way, figure in figures.items():
            name = f"{row['id']} ({row['unit']}), {way}"
            pairs.setdefault(name, []).append((row["median"], figure))


def main() -> None:
    pairs: dict[str, list[tuple[float, float]]] = {}
    with contextlib.suppress(KeyboardInterrupt):
        for _ in range(TURNS):
            take_turn(pairs)
    print(f"{torch.cuda.get_device_name(DEVICE)}, PyTorch {torch.__version__}")
    for name, each in pairs.items():
        tbench, peer = (statistics.median(side) for side in zip(*each))
        ratios = sorted(first / second for first, second in each)
        print(f"{name}: {tbench:.1f} and {peer:.1f}, {statistics.median(ratios):.3f} "
              f"({ratios[0]:.3f} to {ratios[-1]:.3f})")


if __name__ == "__main__":
    main()
