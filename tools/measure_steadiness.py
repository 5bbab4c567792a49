"""Runs CI jobs of this build in turn with release 0.2.0's, and holds both to the same tests.

Usage: measure_steadiness.py BUILD_FOLDER OLD_TBENCH FOLDER_FOR_REPORTS
"""
import json
import math
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

BUILD, OLD, FOLDER = (Path(each).resolve() for each in sys.argv[1:4])
NEW = BUILD / "tbench"
JOBS, BASELINES, ROUNDS, PLANTED_ROWS, SLOWER = 20, 8, 10, 20, 1.2
Report = dict[str, Any]


def call(tbench: Path, *args: object, **variables: str) -> tuple[int, float]:
    start = time.monotonic()
    done = subprocess.run([tbench, *map(str, args)], env={**os.environ, **variables},
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return done.returncode, time.monotonic() - start


def read(path: str) -> Report:
    report: Report = json.loads(Path(path).read_text())
    return report


def judged(tbench: Path, new: str, baselines: list[str]) -> Report:
    call(tbench, "compare", "--gate", "-o", "verdicts.json", new,
         *(f"--baseline={each}" for each in baselines))
    return read("verdicts.json")


def write_first_rounds(source: str, target: str) -> None:
    """What a run without --baseline would have stored."""
    report = read(source)
    for row in report["results"]:
        for values in (row["samples"], *row.get("readings", {}).values()):
            del values[ROUNDS:]
    Path(target).write_text(json.dumps(report))


def run_jobs() -> None:
    """Each job is judged against the passing ones before it, from an empty folder on."""
    Path("old-kept").mkdir()
    new, old = [], []
    for job in range(JOBS):
        new.append(call(NEW, "run", "--threads=2", "--baseline=new-kept", "--gate", "--keep",
                        "-o", f"job-{job}.json"))
        write_first_rounds(f"job-{job}.json", f"new-{job}.json")
        _, seconds = call(OLD, "run", "--threads=2", "-o", f"old-{job}.json")
        status, _ = call(OLD, "compare", "--baseline=old-kept", "--gate", "--allow=no-baseline",
                         f"old-{job}.json")
        if status == 0:
            os.link(f"old-{job}.json", f"old-kept/{job:02}.json")
        old.append((status, seconds))
    for name, jobs in (("this build", new), ("0.2.0", old)):
        seconds_each = [seconds for _, seconds in jobs]
        print(f"{name}: {sum(status != 0 for status, _ in jobs)} of {JOBS} jobs fail with nothing "
              f"changed; a job takes {statistics.median(seconds_each):.1f} s, at most "
              f"{max(seconds_each):.1f} s", flush=True)


def spread(tbench: Path, prefix: str) -> float:
    """Of the median row, each run being set against all the others."""
    ratios: dict[str, list[float]] = {}
    for job in range(JOBS):
        others = [f"{prefix}-{other}.json" for other in range(JOBS) if other != job]
        for row in judged(tbench, f"{prefix}-{job}.json", others)["comparisons"]:
            if row["ratio"]:
                ratios.setdefault(row["id"], []).append(math.log(row["ratio"]))
    return statistics.median([statistics.stdev(each) for each in ratios.values()])


def planted_caught(tbench: Path, prefix: str) -> float:
    """In stored reports, so without the rounds that a job would add to the slow row."""
    chance = random.Random(1)
    caught = []
    for job in range(BASELINES, JOBS):
        baselines = [f"{prefix}-{other}.json" for other in range(job - BASELINES, job)]
        for _ in range(PLANTED_ROWS):
            report = read(f"{prefix}-{job}.json")
            row = chance.choice([each for each in report["results"] if each["status"] == "ok"])
            factor = SLOWER if row["better"] == "lower" else 1 / SLOWER
            row["samples"] = [factor * sample for sample in row["samples"]]
            Path("planted.json").write_text(json.dumps(report))
            caught.append(any((each["id"], each["verdict"]) == (row["id"], "slower") for each in
                              judged(tbench, "planted.json", baselines)["comparisons"]))
    return statistics.mean(caught)


def real_slowdowns() -> None:
    for cause in ("work", "spinning", "traffic"):
        job = ["run", "--threads=2", f"--baseline={cause}", "--gate"]
        command = ["--", BUILD / "tools/team", cause]
        statuses: dict[str, list[int]] = {"unchanged": [], "slower": []}
        for turn in range(BASELINES + JOBS):
            status, _ = call(NEW, *job, "--keep", *command)
            if turn >= BASELINES:
                statuses["unchanged"].append(status)
                statuses["slower"].append(call(NEW, *job, *command, EXTRA_PERCENT="20")[0])
        print(f"20% more {cause} in a threaded command: caught {statuses['slower'].count(1)} of "
              f"{JOBS} times; unchanged, it passed {statuses['unchanged'].count(0)}", flush=True)


def main() -> None:
    FOLDER.mkdir(parents=True)
    os.chdir(FOLDER)
    run_jobs()
    for name, tbench, prefix in (("this build", NEW, "new"), ("0.2.0", OLD, "old")):
        _, quick = call(tbench, "run", "--quick")
        print(f"{name}: the median row's spread is {spread(tbench, prefix):.1%}; "
              f"{planted_caught(tbench, prefix):.0%} of planted slowdowns are caught; "
              f"--quick takes {quick:.1f} s", flush=True)
    real_slowdowns()


if __name__ == "__main__":
    main()
