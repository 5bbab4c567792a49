"""Reading the results of other tools."""
import glob
import json
import subprocess
import sys
from pathlib import Path

import pytest

from harness import SHARED, needs_shared, report, rows


def test_command_that_is_fast_because_it_failed_does_not_pass():
    def hyperfine(path, time, codes):
        Path(path).write_text(json.dumps({"results": [
            {"command": "app", "mean": time, "times": [time] * 3, "exit_codes": codes}]}))
        return path
    document = report("compare", hyperfine("a", 1.0, [0, 0, 0]), hyperfine("b", 0.01, [0, 1, 1]),
                      "--gate", status=3)
    assert [(each["verdict"], each["ratio"])
            for each in document["comparisons"]] == [("failed", None)]


@needs_shared
def test_google_benchmarks_errors_and_aggregates_are_no_samples():
    sample = SHARED / "samples/gbench-1.7.1-mixed.json"
    found = report("show", sample)["results"]
    assert [(each["id"].split("/")[0], len(each["samples"])) for each in found] == [
        ("BM_sum", 3), ("BM_spin", 1), ("BM_fails", 0), ("BM_zero", 1), ("BM_scan", 1),
        ("BM_scan", 1)]
    assert found[0]["median"] == pytest.approx(6229.27, abs=0.01)
    assert "BM_fails" in report("compare", sample, sample, "--gate", status=3)["gate"]["reasons"][0]


@needs_shared
def test_hyperfine_samples():
    scan, failures = (report("show",
                             *glob.glob(f"{SHARED}/samples/hyperfine-*{name}.json"))["results"]
                      for name in ("scan", "failures"))
    assert [len(each["samples"]) for each in scan] == [5, 5, 5]
    assert len({each["id"] for each in failures}) == len(failures)
    assert {each["status"] for each in failures if each["id"].startswith("false")} == {"failed"}


def test_real_pytest_benchmark():
    pytest.importorskip("pytest_benchmark")
    Path("test_it.py").write_text(
        "def test_sum(benchmark): benchmark.pedantic(sum, [[1]], rounds=9)")
    subprocess.run([sys.executable, "-m", "pytest", "--benchmark-json=b.json", "test_it.py"],
                   check=True, capture_output=True)
    assert len(rows(report("show", "b.json"))["test_it.py::test_sum"]["samples"]) == 9


def test_google_benchmarks_median_stands_in_for_its_repetitions():
    Path("g.json").write_text(json.dumps({"benchmarks": [
        {"run_name": "a", "run_type": "aggregate", "aggregate_name": name, "real_time": time}
        for name, time in (("mean", 9), ("median", 5), ("stddev", 1))]}))
    assert rows(report("show", "g.json"))["a"]["median"] == 5
