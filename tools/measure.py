"""Measures the figures of docs/performance.md. Usage: measure.py BUILD_FOLDER NAME"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable

BUILD = Path(sys.argv[1])
TBENCH = str(BUILD / "tbench")


def output_of(*command: str, **variables: str) -> str:
    return subprocess.run(command, env={**os.environ, **variables}, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def run(*args: str) -> dict[str, Any]:
    """The measured rows of one tbench run, by id."""
    report = json.loads(output_of(TBENCH, "run", "--json", "--quiet", *args))
    return {row["id"]: row for row in report["results"] if row["status"] == "ok"}


def gemm() -> None:
    """tbench's gemm over a bare OpenBLAS loop, taking turns"""
    for dtype, size, threads in [("f32", "256", "1"), ("f32", "1024", "1"), ("f32", "512", "2"),
                                 ("f64", "256", "2"), ("f64", "512", "1"), ("f64", "1024", "2")]:
        ratios = []
        for _ in range(41):
            [ours] = run("gemm", "--backend=cpu", "--rounds=1", f"--threads={threads}",
                         f"--axis=dtype={dtype}", f"--axis=size={size}").values()
            bare = output_of(str(BUILD / "tools/bare_gemm"), dtype, size,
                             OPENBLAS_NUM_THREADS=threads)
            ratios.append(ours["median"] / float(bare))
        print(f"{dtype} size {size} threads {threads}: {statistics.median(ratios):.3f}")


def pools() -> None:
    """each pool's cost over steal's, interleaved in one run; needs ./dev build --with aten"""
    rows = run("launch", "forkjoin", "wake", "--threads=1,2", "--rounds=30",
               "--axis=pool=steal,fifo,openmp,libomp,tbb,aten", "--filter=threads=2",
               "--filter=launch/pool=(steal|fifo)/threads=1", "--exclude=pool=aten/shape=tree")
    for name, row in rows.items():
        steal = rows[name.replace(f"pool={row['axes']['pool']}", "pool=steal")]
        notes = [f"{key} {row['counters'][key]:.3f}" for key in
                 ("inline_share", "caller_share", "idle_cpus") if key in row["counters"]]
        print(f"{name:46} {row['median']:9.1f} ns {row['median'] / steal['median']:7.2f}x", *notes)


def medians_of_hyperfine(*commands: str, runs: int) -> list[float]:
    with tempfile.NamedTemporaryFile() as export:
        output_of("hyperfine", "--shell=none", "--style=none", "--warmup=1", f"--runs={runs}",
                  f"--export-json={export.name}", *commands)
        return [row["median"] for row in json.load(export)["results"]]


def probe() -> None:
    """tbench probe's time over lstopo's, taking turns"""
    turns = [medians_of_hyperfine(f"{TBENCH} probe", "lstopo-no-graphics --no-io", runs=20)
             for _ in range(15)]
    ours, theirs = (1e3 * statistics.median(side) for side in zip(*turns))
    print(f"probe {ours:.2f} ms, lstopo {theirs:.2f} ms: {ours / theirs:.2f}")


MEASUREMENTS: list[Callable[[], None]] = [gemm, pools, probe]


def main() -> int:
    chosen = [each for each in MEASUREMENTS if each.__name__ in sys.argv[2:]]
    for each in chosen:
        each()
    if not chosen:
        for each in MEASUREMENTS:
            print(f"{each.__name__:8} {each.__doc__}")
    return 0 if chosen or len(sys.argv) == 2 else 2


if __name__ == "__main__":
    sys.exit(main())
