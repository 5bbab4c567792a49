"""Times real programs alone, under exec, and under the two caps that exec does not use.

Usage: measure_exec.py TBENCH CONDA_FOLDER PROGRAMS_FOLDER SCALE ROUNDS COPIES NAME...
Each NAME is a program or a cap. COPIES run at once, each in the cgroup /sys/fs/cgroup/podN, which
it sees as a container would; with 0, one runs as it is.
"""
import statistics
import subprocess
import sys
import time
from pathlib import Path

TBENCH, CONDA, PROGRAMS, SCALE, ROUNDS, COPIES, *NAMES = sys.argv[1:]
ENTER = 'echo $$ >"$0/cgroup.procs" && mount --bind "$0" /sys/fs/cgroup && exec "$@"'
PODS = [["unshare", "-m", "sh", "-c", ENTER, f"/sys/fs/cgroup/pod{pod}"]
        for pod in range(int(COPIES))] or [[]]


def programs() -> dict[str, list[str]]:
    found = {path.stem: [f"{CONDA}/bin/python", str(path), SCALE]
             for path in sorted(Path(PROGRAMS).glob("*.py"))}
    # It formats files in as many goroutines as GOMAXPROCS allows.
    found["gofmt"] = [f"{CONDA}/bin/gofmt", "-l", *[f"{CONDA}/go/src/net/http"] * int(SCALE)]
    return {name: command for name, command in found.items() if name in NAMES}


def ways() -> dict[str, list[str]]:
    threads, cpus = (subprocess.check_output([*PODS[0], TBENCH, "probe", "-q", "--print", what],
                                             text=True).strip() for what in ("threads", "cpus"))
    caps = {"variables": ["env", f"OMP_NUM_THREADS={threads}", f"GOMAXPROCS={threads}"],
            "mask": ["taskset", "-c", cpus]}
    return {"alone": [], "exec": [TBENCH, "exec", "--"],
            **{name: prefix for name, prefix in caps.items() if name in NAMES}}


def seconds_of(command: list[str]) -> float:
    start = time.monotonic()
    for copy in [subprocess.Popen([*pod, *command], stdout=subprocess.DEVNULL) for pod in PODS]:
        if copy.wait() != 0:
            sys.exit(f"{command} failed")
    return time.monotonic() - start


def main() -> None:
    prefixes = list(ways().items())
    for name, command in programs().items():
        seconds_of(command)  # fills the page cache
        seconds: dict[str, list[float]] = {way: [] for way, _ in prefixes}
        for turn in range(int(ROUNDS)):
            for way, prefix in prefixes[::-1 if turn % 2 else 1]:
                seconds[way].append(seconds_of(prefix + command))
        alone = seconds.pop("alone")
        ratios = {way: [ours / its for ours, its in zip(each, alone)]
                  for way, each in seconds.items()}
        print(f"{name:15} alone {statistics.median(alone):5.1f} s", *(
            f" {way} {statistics.median(each):.2f} ({min(each):.2f}-{max(each):.2f})"
            for way, each in ratios.items()), flush=True)


if __name__ == "__main__":
    main()
