"""Scores watch on programs with a known cause, and runs its fixes. Usage: score.py BUILD [NAME...]

It uses two CPUs, which should be idle. Under root, the programs run as an ordinary user.
"""
import contextlib
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, Optional

BUILD = Path(sys.argv[1]).resolve()
PROGRAMS = Path(__file__).resolve().parents[1] / "tests/helpers/planted.py"
NOBODY = 65534
CPUS = sorted(os.sched_getaffinity(0))[:2]
LAYERS = {"perf": "./tbench watch", "deep": "./tbench watch --deep",
          "no perf": "./refuse perf ./tbench watch"}
TOLERANCE = 0.1
# What would say the same as the true cause, in other words.
KIN = {"oversubscribed": {"lock-contention", "idle-spinning"}}


@dataclass
class Case:
    command: str
    finding: Optional[str] = None  # None for a healthy program
    use: Optional[str] = None
    share: Optional[float] = None  # None unless it is built in, or the program prints it
    place: str = ""
    cure: str = ""  # the command with its fix applied; {fix} stands for the variables of that
    saves: str = "seconds"
    needs: list[str] = field(default_factory=list)
    beside: str = ""  # runs meanwhile, outside the watch, and feeds the command


def planted(name: str, finding: str, use: str, share: Optional[float], place: str,
            cure: str = "", **more: Any) -> tuple[str, Case]:
    cure = {"cured": f"./planted {name} cured", "fix": f"{{fix}} ./planted {name}", "": ""}[cure]
    return name, Case(f"./planted {name}", finding, use, share, place, cure, **more)


def python(name: str) -> str:
    return f"/usr/bin/python3 planted.py {name}"


CASES = dict([
    ("gil", Case(python("threads"), "gil-bound", "gil", 0.5, "count_primes", python("processes"))),
    planted("mutex", "lock-contention", "lock", 0.5, "update_index", "cured"),
    planted("rwlock", "lock-contention", "lock", 0.5, "update_table"),
    planted("hot-mutex", "lock-contention", "lock", None, "count_hits"),
    planted("critical", "lock-contention", "lock", 0.5, "merge_results"),
    ("monitor", Case("java Monitor", "lock-contention", "lock", 0.5, needs=["javac"])),
    planted("imbalance", "load-imbalance", "imbalance", 1 / 3, "sweep_rows", "cured"),
    planted("rotating-imbalance", "load-imbalance", "imbalance", 1 / 3, "take_turns"),
    planted("uneven-threads", "load-imbalance", "imbalance", 1 / 3, "sum_chunk"),
    planted("serial", "serial-phase", "serial", 0.25, "write_checkpoint", "cured"),
    planted("short-serial", "serial-phase", "serial", 0.25, "write_checkpoint"),
    planted("serial-threads", "serial-phase", "serial", 0.25, "write_checkpoint"),
    planted("tiny", "tiny-regions", "runtime", None, "scale_vector", "fix"),
    planted("fsync", "io-bound", "io", None, "append_log", "cured"),
    planted("slow-reads", "io-bound", "io", None, "read_records",
            beside="for i in $(seq 100); do echo a; sleep .015; done"),
    planted("faults", "system-time", "system", None, "make_temporaries", "fix"),
    planted("spin", "idle-spinning", "runtime", 0.5, "await_flag", "cured", saves="CPU seconds"),
    ("neighbour", Case("./planted balanced", "other-load", "denied",
                       beside="yes >/dev/null & yes >/dev/null")),
    ("fork", Case("./planted fork", "fork-after-openmp", cure="./planted fork cured")),
    ("arenas", Case("./planted arenas", "malloc-arenas", cure="{fix} ./planted arenas", saves="")),
    ("joblib", Case(python("joblib"), "oversubscribed", cure="{fix} " + python("joblib"))),
    ("balanced", Case("./planted balanced")),
    ("gemm", Case(python("gemm"))),
    ("pigz", Case("pigz -k -f -9 numbers", needs=["pigz"])),
    ("server", Case("timeout 2 /usr/bin/python3 -m http.server -b 127.0.0.1 0")),
    ("alone", Case("./planted alone")),
    ("python", Case(python("alone"))),
])


def confine() -> None:
    os.sched_setaffinity(0, CPUS)


def start(line: str, **options: Any) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        ["sh", "-c", line], text=True, preexec_fn=confine, stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL, env={"PATH": os.environ["PATH"]},
        user=NOBODY if os.geteuid() == 0 else None, **options)


@contextlib.contextmanager
def neighbour(line: str) -> Iterator[Any]:
    """Yields what it prints."""
    with start(line or ":", start_new_session=True) as process:
        yield process.stdout
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, 9)


def watch(case: Case, layer: str) -> tuple[dict[str, Any], Optional[float]]:
    with neighbour(case.beside) as feed:
        printed, _ = start(f"{LAYERS[layer]} -o w.json -- {case.command}", stdin=feed).communicate()
    own = re.search(r"planted ([\d.]+)", printed)
    return json.loads(Path("w.json").read_text()), float(own[1]) if own else case.share


def judge(case: Case, layer: str) -> dict[str, bool]:
    report, share = watch(case, layer)
    warned = [each for each in report["findings"] if each["severity"] != "info"]
    ids = [each["id"] for each in warned]
    measured = report["watch"]["time"].get(case.use)
    print(f"  {layer:8} {' '.join(ids) or 'no warning':36}",
          f"{measured:.0%} {case.use}" if case.use else "", f"of {share:.0%}" if share else "")
    if not case.finding:
        return {"healthy programs left alone": not ids}
    marks = {"no wrong cause": set(ids) <= {case.finding, *KIN.get(case.finding, ())},
             "the true cause first": ids[:1] == [case.finding]}
    if share and case.finding in ids:
        marks["within 10 points"] = abs(measured - share) <= TOLERANCE
    if case.place and ids[:1] == [case.finding] and layer != "no perf":
        marks["the place named"] = case.place in warned[0]["message"]
    return marks


def cost_of(line: str) -> dict[str, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    began = time.monotonic()
    start(line).communicate()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"seconds": time.monotonic() - began,
            "CPU seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


def try_fix(case: Case) -> dict[str, bool]:
    fixes = [each["fix"] for each in watch(case, "perf")[0]["findings"]
             if each["id"] == case.finding]
    variables = " ".join(re.findall(r"\w+=\d+", "".join(fixes).split("#")[0]))
    cure = case.cure.format(fix=variables)
    if not case.saves:
        left = watch(Case(f"env {cure}"), "perf")[0]["findings"]
        return {"the fix helped": case.finding not in [each["id"] for each in left]}
    turns = [(cost_of(case.command)[case.saves], cost_of(cure)[case.saves]) for _ in range(3)]
    before, after = (statistics.median(side) for side in zip(*turns))
    print(f"  fix      {before:.2f} {case.saves}, then {after:.2f}: {cure}")
    return {"the fix helped": after < (1 - TOLERANCE) * before}


def prepare() -> None:
    """Copies the programs here, where any user may run them."""
    os.chmod(".", 0o777)
    for program in (BUILD / "tbench", BUILD / "tests/helpers/planted",
                    BUILD / "tests/helpers/refuse", PROGRAMS):
        shutil.copy(program, ".")
    Path("numbers").write_text("".join(f"{i * i % 999983}\n" for i in range(5_000_000)))
    if shutil.which("javac"):
        subprocess.run(["javac", "-Xlint:all", "-Werror", "-d", ".",
                        PROGRAMS.with_name("Monitor.java")], check=True)


def main() -> None:
    scores: dict[tuple[str, str], list[bool]] = {}
    for name in sys.argv[2:] or CASES:
        case = CASES[name]
        if not all(map(shutil.which, case.needs)):
            print(f"{name}: skipped, since it needs {' and '.join(case.needs)}")
            continue
        print(f"{name}: {case.finding or 'healthy'}", flush=True)
        for layer in [*LAYERS, *(["fixes"] if case.cure else [])]:
            for mark, passed in (judge(case, layer) if layer in LAYERS else try_fix(case)).items():
                scores.setdefault((layer, mark), []).append(passed)
                if not passed:
                    print(f"{'':11}missed: {mark}")
    for (layer, mark), results in sorted(scores.items()):
        print(f"{layer:8} {mark:28} {sum(results)} of {len(results)}")


if __name__ == "__main__":
    # Not under /tmp, which may be in memory, where a synced write waits for nothing.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chdir(folder)
        prepare()
        main()
