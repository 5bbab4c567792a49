"""What a release wrote still opens, and is judged only against the same work."""
import json
from pathlib import Path

import pytest

from harness import ROOT, load, report, rows, tbench
from made_up import row, write

V1 = ROOT / "tests/data/v1"
FORMATS = "text markdown csv html junit gbench bencher".split()


def stored(name):
    """Not load(), since today's schema lacks the keys that have been dropped."""
    return json.loads((V1 / f"{name}.json").read_text())


@pytest.mark.parametrize("name", [path.stem for path in sorted(V1.glob("*.json"))])
def test_report_of_each_kind_opens_whole_and_renders(name):
    path = V1 / f"{name}.json"
    assert json.loads(tbench("show", path, "--json").stdout) == stored(name)
    assert all(tbench("show", path, "--format", each).stdout for each in FORMATS)


def test_gate_passes_on_a_baseline_from_the_release():
    old = stored("sweep")
    tbench(*old["command"])
    new = load("sweep.json")
    assert rows(old).keys() == rows(new).keys()
    # As if it had been stored on this machine, and the machine had not drifted.
    old.update(machine=new["machine"], references=new["references"])
    Path("base.json").write_text(json.dumps(old))
    judged = report("compare", "sweep.json", "--baseline=base.json", "--gate", "--allow=drifted")
    assert [each["verdict"] for each in judged["comparisons"]] == ["same"] * 3


@pytest.mark.parametrize("case, stored_version, todays_version, is_same_work", [
    ("launch/pool=inline/threads=1", 1, 3, True), ("launch/pool=fifo/threads=2", 2, 3, True),
    ("launch/pool=fifo/threads=2", 1, 3, False), ("launch/pool=steal/threads=2", 2, 3, False),
    ("wake/pool=openmp/threads=1", 1, 2, True), ("wake/pool=openmp/threads=2", 1, 2, False),
    ("forkjoin/pool=tbb/threads=2", 1, 2, True), ("forkjoin/pool=steal/threads=2", 1, 2, False),
    ("workspace/backend=cpu/threads=2", 2, 3, True),
    ("workspace/backend=cpu/threads=2", 1, 3, False),
    ("launch/pool=fifo/threads=2", 2, 4, True), ("launch/pool=inline/threads=1", 1, 4, False),
    ("workspace/backend=cpu/threads=2", 2, 4, False),
    ("workspace/backend=cuda/threads=1", 2, 4, True),
    ("streams/backend=cpu/streams=1", 1, 3, True), ("streams/backend=cpu/streams=2", 1, 3, False),
    ("chase/threads=1", 1, 2, True), ("chase/bytes=4194304/threads=1", 1, 2, False),
    ("callers/callers=1", 1, 2, True), ("callers/callers=4", 1, 2, False),
    ("gemm/backend=cpu/threads=2", 1, 2, True), ("gemm/backend=cuda/threads=1", 1, 2, False),
    ("command/metric=p99/workers=1", 1, 2, True), ("command/workers=2", 1, 2, True),
    ("command/metric=p99/workers=2", 1, 2, False)])
def test_stored_row_is_judged_only_if_its_work_is_todays(case, stored_version, todays_version,
                                                         is_same_work):
    files = [write(f"{version}.json", [row(case, 100, workload_version=version)])
             for version in (stored_version, todays_version)]
    [judged] = report("compare", *files, status=None)["comparisons"]
    assert judged["verdict"] == ("same" if is_same_work else "incomparable")
