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
JOBS, BASELINES, ROUNDS, PLANTED_ROWS, SLOWER = 20, 8, 10, 8, 1.2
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
        write_first_rounds(f"job-{job}.json", f"plain-{job}.json")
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


def speed_up(source: str, ids: list[str], target: str) -> str:
    """Making a row faster in the baselines is the same as making it slower in the job."""
    report = read(source)
    for row in report["results"]:
        if row["id"] in ids:
            factor = 1 / SLOWER if row["better"] == "lower" else SLOWER
            row["samples"] = [factor * sample for sample in row["samples"]]
    Path(target).write_text(json.dumps(report))
    return target


def planted_caught(tbench: Path, prefix: str) -> float:
    """Each row is planted once, in a fresh job. 0.2.0 adds no rounds, so its stored jobs do."""
    ids = [row["id"] for row in read(f"{prefix}-0.json")["results"] if row["status"] == "ok"]
    random.Random(1).shuffle(ids)
    caught = 0
    for turn, first in enumerate(range(0, len(ids), PLANTED_ROWS)):
        planted = ids[first:first + PLANTED_ROWS]
        baselines = [speed_up(f"{prefix}-{job}.json", planted, f"planted-{job}.json")
                     for job in range(JOBS - BASELINES, JOBS)]
        if tbench == NEW:
            call(NEW, "run", "--threads=2", "--gate", "-o", f"caught-{turn}.json",
                 *(f"--baseline={each}" for each in baselines))
            verdicts = read(f"caught-{turn}.json")
        else:
            verdicts = judged(OLD, f"{prefix}-{turn % (JOBS - BASELINES)}.json", baselines)
        caught += sum(each["id"] in planted and each["verdict"] == "slower"
                      for each in verdicts["comparisons"])
    return caught / len(ids)


def plain_times() -> None:
    pairs = [[call(each, "run", "--threads=2")[1] for each in (NEW, OLD)] for _ in range(3)]
    new, old = map(statistics.median, zip(*pairs))
    print(f"a plain run takes {new:.1f} s, and {old:.1f} s with 0.2.0", flush=True)


def real_slowdowns() -> None:
    for cause in ("work", "spinning", "traffic", "memory"):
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
    for name, tbench, prefix in (("this build", NEW, "job"), ("0.2.0", OLD, "old")):
        caught = planted_caught(tbench, prefix)
        _, quick = call(tbench, "run", "--quick")
        print(f"{name}: the median row's spread is {spread(tbench, prefix):.1%}; {caught:.0%} of "
              f"planted slowdowns are caught; --quick takes {quick:.1f} s", flush=True)
    print(f"this build, with no added rounds: the spread is {spread(NEW, 'plain'):.1%}", flush=True)
    plain_times()
    real_slowdowns()


if __name__ == "__main__":
    main()
