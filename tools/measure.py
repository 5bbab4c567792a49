"""Measures the figures of docs/performance.md. Usage: measure.py BUILD_FOLDER NAME"""
import contextlib
import itertools
import json
import os
import random
import re
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

BUILD = Path(sys.argv[1])
TBENCH = str(BUILD / "tbench")
WORKLOAD = str(BUILD / "tools/workload")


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
        for _ in range(31):
            [ours] = run("gemm", "--backend=cpu", "--rounds=1", f"--threads={threads}",
                         f"--axis=dtype={dtype}", f"--axis=size={size}").values()
            bare = output_of(str(BUILD / "tools/bare_gemm"), dtype, size,
                             OPENBLAS_NUM_THREADS=threads)
            ratios.append(ours["median"] / float(bare))
        print(f"{dtype} size {size} threads {threads}: {statistics.median(ratios):.3f}")


def pools() -> None:
    """each pool's cost over steal's, interleaved in one run; needs ./dev build --with aten"""
    rows = run("launch", "forkjoin", "wake", "--threads=2,64", "--rounds=30",
               "--axis=pool=steal,fifo,openmp,libomp,tbb,aten", "--filter=threads=2",
               "--filter=forkjoin.*threads=64", "--exclude=aten/(shape=tree|threads=64)")
    for name, row in rows.items():
        steal = rows[name.replace(f"pool={row['axes']['pool']}", "pool=steal")]
        notes = [f"{key} {row['counters'][key]:.3f}" for key in
                 ("inline_share", "caller_share", "idle_cpus") if key in row["counters"]]
        print(f"{name:46} {row['median']:9.1f} ns {row['median'] / steal['median']:7.2f}x", *notes)


def chase() -> None:
    """chase over lmbench's lat_mem_rd, which must be on the PATH, taking turns"""
    sizes = {"16Ki": 16 / 1024, "256Ki": 256 / 1024, "128Mi": 128}
    ratios: dict[str, list[float]] = {size: [] for size in sizes}
    for _ in range(3):
        # It prints megabytes and nanoseconds to stderr. Like chase, it gets huge pages.
        printed = subprocess.run(["lat_mem_rd", "-N", "1", "-t", "128", "64"],
                                 text=True, check=True,
                                 env={**os.environ, "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"},
                                 stderr=subprocess.PIPE).stderr
        theirs = [(float(size), float(ns)) for size, ns in
                  re.findall(r"^([\d.]+) ([\d.]+)$", printed, re.M)]
        for size, megabytes in sizes.items():
            [ours] = run("chase", f"--axis=bytes={size}").values()
            _, ns = min(theirs, key=lambda point: abs(point[0] - megabytes))
            ratios[size].append(ours["median"] / ns)
    for size, each in ratios.items():
        print(f"{size}: {statistics.median(each):.2f}")


def mutex() -> None:
    """sync's mutex over sysbench's, taking turns"""
    locks = 2_000_000
    for threads in (1, 2):
        ratios = []
        for _ in range(15):
            [ours] = run("sync", "--axis=op=mutex", f"--threads={threads}", "--rounds=3").values()
            printed = output_of("sysbench", "mutex", "--mutex-num=1", "--mutex-loops=0",
                                f"--mutex-locks={locks}", f"--threads={threads}", "run")
            [milliseconds] = re.findall(r"avg: +([\d.]+)", printed)
            ratios.append(ours["median"] / (float(milliseconds) * 1e6 / locks))
        print(f"threads {threads}: {statistics.median(ratios):.2f}")


def timed_report(*args: str) -> tuple[float, dict[str, Any]]:
    start = time.monotonic()
    report = json.loads(output_of(TBENCH, "run", "--json", "--quiet", *args))
    return time.monotonic() - start, report


def suite() -> None:
    """the time of the default suite and of --quick, and how often two quick runs agree"""
    seconds = [timed_report("--threads=2")[0] for _ in range(3)]
    print("--threads 2:", *(f"{each:.1f} s" for each in seconds))
    quick = [timed_report("--quick") for _ in range(20)]
    seconds = [each for each, _ in quick]
    advice = [[(each["id"], each["value"]) for each in report["recommendations"]]
              for _, report in quick]
    same = sum(first == second for first, second in zip(advice[::2], advice[1::2]))
    print(f"--quick: {statistics.median(seconds):.1f} s, at most {max(seconds):.1f} s; "
          f"the same recommendations in {same} pairs of 10")


def medians_of_hyperfine(*commands: str, runs: int) -> list[float]:
    with tempfile.NamedTemporaryFile() as export:
        output_of("hyperfine", "--shell=none", "--style=none", "--warmup=1", f"--runs={runs}",
                  f"--export-json={export.name}", *commands)
        return [row["median"] for row in json.load(export)["results"]]


def probe() -> None:
    """tbench probe's time over lstopo's, taking turns"""
    os.environ["HWLOC_PLUGINS_PATH"] = os.devnull  # they are no part of either tool
    turns = [medians_of_hyperfine(f"{TBENCH} probe", "lstopo-no-graphics --no-io", runs=20)
             for _ in range(15)]
    ours, theirs = (1e3 * statistics.median(side) for side in zip(*turns))
    print(f"probe {ours:.2f} ms, lstopo {theirs:.2f} ms: {ours / theirs:.2f}")


def sweep() -> None:
    """a sweep's time over hyperfine's, on commands of about 50 ms, taking turns"""
    for command in ("sleep 0.05", f"{WORKLOAD} spin 25"):
        ratios = []
        for _ in range(15):
            [ours] = run("--threads=1", "--rounds=4", "--", *command.split()).values()
            ratios.append(ours["median"] / 1e3 / medians_of_hyperfine(command, runs=4)[0])
        print(f"{command}: {ours['median']:.1f} ms, {statistics.median(ratios):.3f}")


def watch() -> None:
    """the whole CPU time of tbench watch --pid, as a share of one CPU, over 20 s"""
    for threads in (50, 2000):
        with subprocess.Popen([WORKLOAD, "doze", str(threads)]) as target:
            time.sleep(1)
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            report = output_of(TBENCH, "watch", "--json", "--duration=20", f"--pid={target.pid}")
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            target.kill()
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(f"{threads} threads: {seconds / 20:.2%}, {json.loads(report)['watch']['samples']} "
              "samples")


def slowdown() -> None:
    """how much longer a team that meets every 20 ms takes under watch, taking turns"""
    program = [str(BUILD / "tests/helpers/planted"), "balanced-long"]
    ways: dict[str, list[str]] = {
        "alone": [], "default": [TBENCH, "watch", "--"],
        "--deep": [TBENCH, "watch", "--deep", "--"]}
    seconds: dict[str, list[float]] = {way: [] for way in ways}
    for way in [*ways] * 11:
        start = time.monotonic()
        subprocess.run(ways[way] + program, check=True, stderr=subprocess.DEVNULL)
        seconds[way].append(time.monotonic() - start)
    for way in [*ways][1:]:
        ratios = [ours / alone - 1 for ours, alone in zip(seconds[way], seconds["alone"])]
        print(f"{way}: quartiles", *(f"{each:.1%}" for each in statistics.quantiles(ratios)))


def endurance() -> None:
    """watch's peak memory over an hour of a program whose stacks and threads never repeat"""
    program = """if True:
        import itertools, subprocess, threading, time
        for i in itertools.count():
            exec(f"def f{i}(n): return f{i}(n - 1) if n else time.sleep(0.06)")
            thread = threading.Thread(target=globals()[f"f{i}"], args=[i % 9])
            thread.start(), thread.join()
            i % 20 or subprocess.run("true")"""
    seconds = 3600
    with subprocess.Popen([TBENCH, "watch", "--", "timeout", str(seconds + 5), sys.executable, "-c",
                           program], stderr=subprocess.DEVNULL) as process:
        for part in range(1, 7):
            time.sleep(seconds / 6)
            status = Path(f"/proc/{process.pid}/status").read_text()
            print(f"after {part * seconds / 360:g} min:", *status.split("VmHWM:")[1].split()[:2],
                  flush=True)


def under_exec() -> None:
    """real programs under exec, over their time alone: here, then under quotas in QEMU"""
    root = Path(__file__).resolve().parents[1]
    print("On this machine", flush=True)
    subprocess.run([sys.executable, root / "tools/measure_exec.py", TBENCH,
                    root / "build-runtimes/programs", root / "tests/programs", "10", "9",
                    "0", "joblib_solve", "sklearn_search", "torch_train", "gofmt", "variables"],
                   check=True)
    subprocess.run([root / "tools/vm.sh", "exec"], check=True)


def status_of(*args: str, **variables: str) -> int:
    return subprocess.run([TBENCH, *args], env={**os.environ, **variables},
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode


def gate() -> None:
    """false alarms and catches of the gate with --by, in 20 trials each"""
    cases = ["--threads=1", "--axis=case=spin,memory,sort"]
    program = ["--", WORKLOAD, "{case}", "10", "{build}"]

    def within_one_run(percent: int) -> int:
        return status_of("run", *cases, "--axis=build=base,head", "--by=build", "--gate", *program,
                         SLOW_BUILD="head", SLOW_PERCENT=str(percent))

    for percent in (0, 10, 20):
        statuses = [within_one_run(percent) for _ in range(20)]
        print(f"One case of three {percent}% slower: failed "
              f"{statuses.count(1)}, passed {statuses.count(0)}, of 20", flush=True)


def steadiness() -> None:
    """20 CI jobs in turn with 20 of release 0.2.0: spread, false alarms, catches and time"""
    root = Path(__file__).resolve().parents[1]
    shutil.rmtree(root / "build-steadiness", ignore_errors=True)
    subprocess.run([sys.executable, root / "tools/measure_steadiness.py", BUILD,
                    root / "build-0.2.0/build/tbench", root / "build-steadiness"], check=True)


def simulate() -> None:
    """false alarms and catches of the gate on made-up runs, in 1000 trials each"""
    print(output_of(str(BUILD / "tests/helpers/simulate")), end="")


def cost_of(*args: str, program: str = TBENCH) -> str:
    start = time.monotonic()
    process = subprocess.Popen([program, *args], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return f"{time.monotonic() - start:.2f} s, {usage.ru_maxrss >> 10} MiB, status {status}"


def write_made_up(path: str, like: dict[str, Any], rows: int) -> None:
    """Writes a report with made-up rows, one at a time so that this process stays small."""
    with open(path, "w") as file:
        rest = {key: value for key, value in like.items() if key != "results"}
        file.write(json.dumps(rest).removesuffix("}") + ', "results": [')
        for i in range(rows):
            samples = [random.gauss(100, 2) for _ in range(10)]
            row = {**like["results"][0], "id": f"launch/row={i}", "samples": samples}
            file.write(("," if i else "") + json.dumps(row))
        file.write("]}")


def scale() -> None:
    """time and memory of compare, at one size and at ten times that"""
    like = json.loads(output_of(TBENCH, "run", "launch", "--json", "--rounds=1", "--threads=1"))
    for nodes in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            for node in range(nodes):
                write_made_up(f"{folder}/{node}.json", like, 100)
            print(f"fleet of {nodes} x 100 rows: {cost_of('compare', '--fleet', folder)}")
    for rows in (1000, 10000):
        with tempfile.TemporaryDirectory() as folder:
            for side in "ab":
                write_made_up(f"{folder}/{side}.json", like, rows)
            print(f"two reports of {rows} rows: {cost_of('compare', folder)}")
    for cases in (1000, 10000):
        listing = ["--list", f"--threads=1-{cases // 10}", "--axis=size=1-5", "--backend=cpu"]
        print(f"a plan of {cases} cases: {cost_of('run', 'gemm', *listing)}")


def write_trace(path: str, megabytes: int) -> None:
    """Operators, launches and kernels with the arguments and the layout of PyTorch's own."""
    launch: dict[str, Any] = {"grid": [64, 1, 1], "block": [128, 1, 1], "queued": 0,
                              "registers per thread": 16}
    with open(path, "w") as file:
        file.write('{"traceEvents": [')
        for i in itertools.takewhile(lambda _: file.tell() < megabytes * 1e6, itertools.count()):
            for category, name, delay, args in (
                    ("cpu_op", f"aten::op{i % 50}", 0, {"Sequence number": i}),
                    ("cuda_runtime", "cudaLaunchKernel", 1, {"cbid": 211, "correlation": i}),
                    ("kernel", "void at::native::elementwise_kernel<4, float>" * 4, 9,
                     {"device": 0, "stream": i % 4, "correlation": i, **launch})):
                file.write(json.dumps({"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1,
                                       "ts": 4e12 + 30.125 * i + delay, "dur": 8 - delay % 9,
                                       "args": {"External id": i, **args}}) + ",\n")
        file.write("{}]}")


def history() -> None:
    """time and memory of show on a folder of 100 reports of 100 rows, and of 1,000"""
    like = json.loads(output_of(TBENCH, "run", "--json", "--threads=1", "--", "true"))
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, 1001):
            write_made_up(f"{folder}/{number:04}.json", like, 100)
            if number in (100, 1000):
                print(f"{number} reports: {cost_of('show', folder)}", flush=True)


def trace() -> None:
    """time and memory of show on a trace beside Python's json.load, and at ten times the size"""
    load = "import json, sys; json.load(open(sys.argv[1]))"
    with tempfile.NamedTemporaryFile() as file:
        write_trace(file.name, 50)
        turns = [medians_of_hyperfine(f"{TBENCH} show {file.name}",
                                      f"/usr/bin/python3 -c '{load}' {file.name}", runs=1)
                 for _ in range(15)]
        print(f"50 MB: {cost_of('show', file.name)}; json.load: "
              f"{cost_of('-c', load, file.name, program='/usr/bin/python3')}; times as fast, by "
              "quartile:", *(f"{each:.2f}" for each in
                             statistics.quantiles(theirs / ours for ours, theirs in turns)))
        write_trace(file.name, 500)
        print(f"500 MB: {cost_of('show', file.name)}")


def write_export(path: str, kernels: int) -> None:
    """Kernels, launches and ranges with about as many columns as Nsight's own."""
    rows = ("FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n"
            f" LIMIT {kernels}) SELECT i, 1000000000 + 30000 * i AS t,"
            " 281477392629760 AS process FROM n)")
    unread = ", ".join(f"{70000 + number} AS unread{number}" for number in range(18))
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
            INSERT INTO StringIds VALUES (0, 'cudaLaunchKernel_v7000'), (1, 'gemm'), (2, 'softmax');
            CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT t + 9000 AS start, t + 17000 AS end,
                0 AS deviceId, 7 + i % 4 AS streamId, i AS correlationId, process AS globalPid,
                1 + i % 2 AS demangledName, 64 AS gridX, 1 AS gridY, 1 AS gridZ, {unread} {rows};
            CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT t + 1000 AS start, t + 8000 AS end,
                process + 1 AS globalTid, i AS correlationId, 0 AS nameId {rows};
            CREATE TABLE NVTX_EVENTS AS SELECT t AS start, t + 8500 AS end, 59 AS eventType,
                process + 1 AS globalTid, NULL AS textId,
                'aten::op' || (i % 50) || ', seq = ' || i || ', op_id = ' || i AS text {rows}""")


def export() -> None:
    """time and memory of show on an export of Nsight Systems of 100 MB, and of 1 GB"""
    for kernels in (450_000, 4_500_000):
        with tempfile.NamedTemporaryFile() as file:
            write_export(file.name, kernels)
            print(f"{os.path.getsize(file.name) / 1e6:.0f} MB: {cost_of('show', file.name)}")


MEASUREMENTS: dict[str, Callable[[], None]] = {
    each.__name__.removeprefix("under_"): each
    for each in (gemm, chase, mutex, pools, suite, probe, under_exec, sweep, watch, slowdown,
                 endurance, gate, steadiness, simulate, scale, history, trace, export)}


def main() -> int:
    chosen = [each for name, each in MEASUREMENTS.items() if name in sys.argv[2:]]
    for each in chosen:
        each()
    if not chosen:
        for name, each in MEASUREMENTS.items():
            print(f"{name:10} {each.__doc__}")
    return 0 if chosen or len(sys.argv) == 2 else 2


if __name__ == "__main__":
    sys.exit(main())
