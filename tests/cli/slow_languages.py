"""watch on each CPython that it reads, and on Go, Java, Node and Rust. ./dev languages runs it."""
import os
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, needs_two_cpus, warnings
from watching import IN_PYTHON, PYTHON_CAUSES, first_warning, top_place, watch

pytestmark = needs_two_cpus
PYTHONS = sorted(Path(os.environ["TBENCH_PYTHONS"]).glob("3.*/bin/python"))
TOOLS = Path(os.environ["TBENCH_LANGUAGES"]) / "bin"
HELPERS = ROOT / "tests/helpers"
each_python = pytest.mark.parametrize("python", PYTHONS, ids=lambda path: path.parts[-3])


@each_python
@pytest.mark.parametrize("name", ["lock", "event-loop", "polling", "gc"])
def test_python_names_the_function_of_a_sleeping_or_a_running_thread(python, name):
    finding, words = PYTHON_CAUSES[name]
    document = watch("sleepers", python, IN_PYTHON[1], name)
    assert warnings(document) == {finding} and words in first_warning(document)["message"]


@each_python
def test_only_a_python_with_a_gil_is_bound_by_it(python):
    document = watch("sleepers", python, IN_PYTHON[1], "threads")
    assert ("gil-bound" in warnings(document)) != python.parts[-3].endswith("t")
    place = top_place(document, "work")
    lines = IN_PYTHON[1].read_text().splitlines()
    assert place["function"] == "count_primes" and "divisor" in lines[place["line"] - 1]


@pytest.mark.parametrize("flags", ["", "-s -w"])
def test_go_names_its_mutex_also_when_stripped(flags):
    subprocess.run([TOOLS / "go", "build", f"-ldflags={flags}", "-o", "ledger",
                    HELPERS / "ledger.go"], env={**os.environ, "CGO_ENABLED": "0"}, check=True)
    warning = first_warning(watch("sleepers", "./ledger"))
    assert warning["id"] == "lock-contention"
    assert "main.post (ledger.go:" in warning["message"] and "main.audit" in warning["message"]


def test_java_names_its_monitor_and_prints_nothing_of_the_dumps(capfd):
    subprocess.run([TOOLS / "javac", "-d", ".", HELPERS / "Monitor.java"], check=True)
    warning = first_warning(watch("sleepers", TOOLS / "java", "Monitor", stdout=None))
    assert warning["id"] == "lock-contention"
    assert "Monitor.update (Monitor.java:" in warning["message"]
    assert not capfd.readouterr().out


def test_node_names_running_and_waiting_functions():
    document = watch("sleepers", TOOLS / "node", HELPERS / "scorer.js")
    place = top_place(document, "work")
    assert (place["function"], place["module"]) == ("score", "scorer.js")
    assert "nap" in [wait["function"] for wait in document["watch"]["waits"]]


def test_rust_names_its_mutex_demangled():
    subprocess.run([TOOLS / "rustc", "-O", "-Clinker=cc", HELPERS / "ledger.rs"], check=True)
    warning = first_warning(watch("sleepers", "./ledger"))
    assert warning["id"] == "lock-contention" and "ledger::post" in warning["message"]
