"""Scores watch on real libraries. Usage: score_causes.py BUILD BIN... -- [NAME...]

The first line of each program in tests/programs/causes gives its cause and its place, and any
argument applies its fix. Perf events are refused. It uses two CPUs, which should be idle.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1] / "tests/programs/causes"
LEAST_GAIN = 1.15
MOST_TRIES, MOST_STOLEN = 3, 0.1


def built(source: Path) -> list[str]:
    """The command that runs it."""
    ways: dict[str, tuple[list[str], list[str]]] = {
        ".py": ([], ["python", str(source)]),
        ".js": ([], ["node", str(source)]),
        ".go": (["go", "build", "-o", source.stem], [f"./{source.stem}"]),
        ".rs": (["rustc", "-O", "-Clinker=cc"], [f"./{source.stem}"]),
        ".java": (["javac", "-d", "."], ["java", source.stem]),
    }
    compiler, command = ways[source.suffix]
    if compiler:
        subprocess.run([*compiler, str(source)], check=True)
    return command


def seconds_of(command: list[str]) -> float:
    began = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    return time.monotonic() - began


def warnings_of(build: Path, command: list[str]) -> dict[str, str]:
    """A run in which the hypervisor took the CPUs is repeated, whatever else it shows."""
    for _ in range(MOST_TRIES):
        subprocess.run([build / "tests/helpers/refuse", "perf", build / "tbench", "watch", "-o",
                        "w.json", "--", *command], capture_output=True, check=False)
        report = json.loads(Path("w.json").read_text())
        if report["watch"]["account"]["steal_share"] < MOST_STOLEN:
            break
    return {each["id"]: each["message"] for each in report["findings"]
            if each["severity"] != "info"}


def judge(build: Path, source: Path) -> dict[str, bool]:
    label = re.search(r"Cause: ([\w-]+)(?:, in (\w+))?", source.read_text())
    command = built(source)
    gain = seconds_of(command) / seconds_of([*command, "fix"]) if label else 1
    warned = warnings_of(build, command)
    print(f"{source.name}: {f'{label[1]}, fixed {gain:.1f} times as fast' if label else 'healthy'}")
    for finding, message in warned.items():
        print(f"    {finding}: {message}")
    if not label:
        return {"healthy programs left alone": not warned}
    is_first = next(iter(warned), None) == label[1]
    has_place = (label[2] or "") in warned.get(label[1], "")
    return {"the fix confirms the cause": gain >= LEAST_GAIN,
            "the true cause first": is_first, "and with its place": is_first and has_place,
            "no wrong cause": set(warned) <= {label[1]}}


def main() -> None:
    split = sys.argv.index("--")
    folders, names = sys.argv[2:split], sys.argv[split + 1:]
    build = Path(sys.argv[1]).resolve()
    os.environ.update(PATH=os.pathsep.join([*folders, os.environ["PATH"]]), CGO_ENABLED="0")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    passed: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for source in sorted(PROGRAMS.glob("*.*")):
            if names and source.stem not in names:
                continue
            for mark, has_passed in judge(build, source).items():
                tried[mark] += 1
                passed[mark] += has_passed
                print(end="" if has_passed else f"    missed: {mark}\n", flush=True)
    for mark, count in tried.items():
        print(f"{mark}: {passed[mark]} of {count}")


if __name__ == "__main__":
    main()
