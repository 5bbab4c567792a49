"""What a release wrote still opens, and is judged only against the same work."""
import json
import shutil
from pathlib import Path

import pytest

from harness import ROOT, VERSION, load, report, rows, tbench
from made_up import row, write

DATA = ROOT / "tests/data"
RELEASES = DATA / "0.1.0", DATA / "0.2.0"
FORMATS = "text markdown csv html junit gbench bencher".split()


def stored(path):
    """Not load(), since today's schema lacks the keys that have been dropped."""
    return json.loads(path.read_text())


@pytest.mark.parametrize("path", sorted(path for each in RELEASES for path in each.glob("*.json")),
                         ids=lambda path: str(path.relative_to(DATA)))
def test_report_of_each_kind_opens_whole_and_renders(path):
    assert json.loads(tbench("show", path, "--json").stdout) == stored(path)
    assert all(tbench("show", path, "--format", each).stdout for each in FORMATS)


def test_stored_tune_is_still_applied():
    done = tbench("exec", "--tuned", DATA / "0.2.0/tune.json", "--", "sh", "-c",
                  "echo $LOKY_MAX_CPU_COUNT")
    assert done.stdout == "1\n"


@pytest.mark.parametrize("cost, status", [(101, 0), (150, 1)])
def test_folder_of_baselines_from_the_release_still_gates(cost, status):
    baselines = shutil.copytree(DATA / "0.2.0/baselines", Path("baselines"))
    old = stored(baselines / "3.json")
    Path("cost").write_text(str(cost))
    tbench(*(word.replace("baselines/3", "new") for word in old["command"]))
    # As if it had been measured on that machine, and the machine had not changed.
    new = {**load("new.json"), **{key: old[key] for key in ("machine", "references", "run")}}
    Path("new.json").write_text(json.dumps(new))
    tbench("compare", "new.json", "--baseline=baselines", "--gate", "--keep", status=status)
    [history] = report("show", "baselines")["history"]
    assert len(history["points"]) == 4 - status


def test_part_of_the_time_that_a_release_did_not_tell_apart_has_not_grown():
    old = DATA / "0.2.0/watch.json"
    new = {**stored(old), "tbench_version": VERSION}
    new["watch"]["account"]["parts"] = {"start-up": 0.3}
    Path("new.json").write_text(json.dumps(new))
    times = report("compare", old, "new.json")["watch_change"]["times"]
    assert times and all(each["base"] == each["new"] for each in times)


def test_part_of_the_time_that_both_releases_tell_apart_is_compared():
    tbench("watch", "-o", "base.json", "--", "sleep", "0.3")
    new = {**load("base.json"), "tbench_version": "9.0.0"}
    new["watch"]["account"]["parts"]["gc"] = 0.5
    Path("new.json").write_text(json.dumps(new))
    times = report("compare", "base.json", "new.json")["watch_change"]["times"]
    [collecting] = [each for each in times if each.get("part") == "gc"]
    assert collecting["base"] == 0 < collecting["new"]


def test_gate_passes_on_a_baseline_from_the_release():
    old = stored(DATA / "0.1.0/sweep.json")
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
