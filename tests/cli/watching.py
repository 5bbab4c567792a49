"""Watches a live program on two CPUs, with layers of access refused."""
import sys

import pytest

from harness import BUILD, CPUS, ROOT, had_the_cpus, load, tbench

PLANTED = BUILD / "tests/helpers/planted"
REFUSE = BUILD / "tests/helpers/refuse"
IN_PYTHON = [sys.executable, ROOT / "tests/helpers/planted.py"]
ON_TWO = ["taskset", "-c", f"{CPUS[0]},{CPUS[-1]}"]
LAYERS = {"perf": [], "sleepers": [REFUSE, "perf"], "no memory": [REFUSE, "perf,ptrace,memory"]}
# For planted.py's programs: the only warning, and words of its message.
PYTHON_CAUSES = {
    "lock": ("lock-contention", "store (planted.py:"),
    "stages": ("bottleneck-stage", "fetch (planted.py:"),
    "turns": ("takes-turns", "play (planted.py:"),
    "pickling": ("pickling", "pickling"),
    "gc": ("gc-bound", "collect (planted.py:"),
    "polling": ("idle-spinning", "poll_for_work (planted.py:"),
    "event-loop": ("blocked-event-loop", "retry_later (planted.py:"),
    "fork": ("hang", "<lambda> (planted.py:"),
}


def watch_once(layer, *command, **options):
    tbench("watch", "-o", "w.json", "--", *command, under=ON_TWO + LAYERS[layer], **options)
    document = load("w.json")
    assert sum(document["watch"]["time"].values()) == pytest.approx(1)
    if layer == "perf" and not document["watch"]["account"]["stacks"]:
        pytest.skip("this system refuses that way to see running threads")
    return document


def watch(layer, *command, **options):
    """A run in which other work took the CPUs is repeated. The conclusion plays no part in that."""
    for _ in range(5):
        # A short look first, so that a busy machine does not cost five slow runs.
        if had_the_cpus(watch_once("sleepers", "sleep", "0.15")):
            document = watch_once(layer, *command, **options)
            if had_the_cpus(document):
                return document
    pytest.skip("other processes kept both CPUs busy")


def top_place(document, cause):
    return next(place for place in document["watch"]["places"] if place["cause"] == cause)


def first_warning(document):
    return next(each for each in document["findings"] if each["severity"] != "info")
