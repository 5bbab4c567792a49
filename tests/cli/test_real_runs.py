"""The gate on stored runs of real programs."""
import itertools

import pytest

from harness import SHARED, needs_shared, report, tbench

pytestmark = needs_shared


def runs(name):
    return sorted((SHARED / "runs" / name).glob("*.json"))


def status(new, *baselines):
    return tbench("compare", "--gate", new, *(f"--baseline={each}" for each in baselines),
                  status=None).returncode


@pytest.mark.parametrize("name", ["suite", "pigz-base"])
def test_unchanged_code_seldom_fails_against_one_baseline(name):
    statuses = [status(*pair) for pair in itertools.permutations(runs(name), 2)]
    assert sum(map(bool, statuses)) < 0.05 * len(statuses)


def test_real_slowdown_is_caught_against_any_one_baseline_and_against_all():
    assert {status(*pair) for pair in zip(runs("pigz-slower"), runs("pigz-base")[::-1])} == {1}
    assert {status(new, *runs("pigz-base")) for new in runs("pigz-slower")} == {1}


@pytest.mark.parametrize("name, wanted", [("one-row-3x", 1), ("unchanged", 0)])
def test_one_repetition_is_judged_by_its_baselines(name, wanted):
    folder = SHARED / "samples/gbench-one-repetition"
    assert status(folder / f"{name}.json", folder / "kept") == wanted


def test_run_beside_other_work_gives_3_and_the_reason():
    paths = [SHARED / f"runs/hardware/epyc-2-cores{end}.json" for end in ("", "-loaded")]
    assert "under load" in report("compare", "--gate", *paths, status=3)["gate"]["reasons"][0]
