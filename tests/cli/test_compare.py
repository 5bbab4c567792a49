"""Verdicts, and the statistics behind them."""
import json
import math
import random
from pathlib import Path

import pytest

from harness import report, tbench
from made_up import row, tight, write


def compare(base, new, *args, **options):
    document = report("compare", write("a.json", base), write("b.json", new), *args, **options)
    return {each["id"]: each for each in document["comparisons"]}


def test_each_verdict():
    noisy = [70, 80, 90, 95, 100, 100, 105, 110, 120, 130]
    pairs = {
        "slower": (row("slower", 100), row("slower", 130)),
        "faster": (row("faster", 100), row("faster", 70)),
        "same": (row("same", 100), row("same", 103)),
        "unresolved": (row("unresolved", noisy), row("unresolved", noisy)),
        "incomparable": (row("incomparable", 1), row("incomparable", 1, workload_version=2)),
        "failed": (row("failed", 1), row("failed", [], status="failed", reason="crash")),
        "skipped": (row("skipped", 1), row("skipped", [], status="skipped", reason="no GPU")),
        "missing": (row("missing", 1), None),
        "added": (None, row("added", 1)),
    }
    base, new = ([each for each in side if each] for side in zip(*pairs.values()))
    result = compare(base, new[::-1])
    assert {name: each["verdict"] for name, each in result.items()} == {n: n for n in pairs}
    assert result["slower"]["ratio"] == pytest.approx(1.3)
    assert "1.300" in tbench("compare", "a.json", "b.json").stdout


def test_ratio_is_a_cost_whatever_the_unit():
    rate = {"unit": "GFLOP/s", "better": "higher"}
    result = compare([row("rate", 100, **rate), row("time", 2000)],
                     [row("rate", 50, **rate), row("time", 4, unit="us")])
    assert [each["ratio"] for each in result.values()] == pytest.approx([2, 2])


def test_samples_are_the_truth():
    assert compare([row("a", 100, median=1)], [row("a", 100, median=9)])["a"]["verdict"] == "same"


def test_too_few_rounds_claim_nothing():
    result = compare([row("a", tight(100, 2))], [row("a", tight(900, 2))])["a"]
    assert (result["verdict"], result["interval"]) == ("unresolved", None)


def test_no_common_rows():
    assert set(compare([row("a", 1)], [row("b", 1)], status=3)) == {"a", "b"}


@pytest.mark.parametrize("seed", range(6))
def test_verdicts_and_estimates_agree_with_scipy(seed):
    stats = pytest.importorskip("scipy.stats")
    draw = random.Random(seed)
    sides = [[[draw.lognormvariate(shift * side, 0.06) for _ in range(draw.randint(6, 25))]
              for side in (0, 1)] for shift in (0.03 * i for i in range(12))]
    result = compare(*([row(f"r{i}", pair[side]) for i, pair in enumerate(sides)]
                       for side in (0, 1)))
    p_values = sorted((stats.mannwhitneyu([x / 1.05 for x in new], base, alternative="greater",
                                          method="exact").pvalue, i)
                      for i, (base, new) in enumerate(sides))
    by_ranks = set()
    for rank, (p_value, i) in enumerate(p_values):
        assert result[f"r{i}"]["p"] >= p_value * (1 - 1e-6)
        if p_value * (len(sides) - rank) <= 0.05 and len(by_ranks) == rank:
            by_ranks.add(f"r{i}")
    # The differences between runs may leave some of those unresolved.
    assert {"r11"} <= {n for n, each in result.items() if each["verdict"] == "slower"} <= by_ranks
    for i, (base, new) in enumerate(sides):
        middle = stats.scoreatpercentile([math.log(y / x) for x in base for y in new], 50)
        assert result[f"r{i}"]["ratio"] == pytest.approx(math.exp(middle))


@pytest.mark.parametrize("damage, message", [
    (lambda text: text[:len(text) // 2], "not valid JSON"),
    (lambda text: text + "}", "not valid JSON"),
    (lambda text: "", "it is empty"),
    (lambda text: "[1]", "not a tbench report"),
    (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "upgrade tbench"),
    (lambda text: text.replace("7.5", "1e999"), "sample 2 is not a finite number"),
    (lambda text: text.replace("7.5", '"7.5"'), "sample 2 is not a finite number"),
    (lambda text: text.replace('"samples"', '"Samples"'), 'has no "samples"'),
    (lambda text: text.replace('"id": "b"', '"id": "a"'), "same id"),
    (lambda text: text.replace('"results"', '"other"'), "no rows"),
])
def test_bad_report_gets_status_2(damage, message):
    write("good.json", [row("a", [7, 7.5]), row("b", 1)])
    Path("bad.json").write_text(damage(Path("good.json").read_text()))
    stderr = tbench("compare", "good.json", "bad.json", status=2).stderr
    assert "bad.json" in stderr and message in stderr and "fix: " in stderr


@pytest.mark.parametrize("cost, verdict", [(130, "slower"), (70, "faster")])
def test_chance_of_a_false_verdict_is_shared_among_the_rows(cost, verdict):
    """Four samples a side give p = 1/70 at best: enough for one row, but not for one of ten."""
    base, new = row("a", tight(100, 4)), row("a", tight(cost, 4))
    others = [row(f"other-{i}", 100) for i in range(9)]
    assert compare([base], [new])["a"]["verdict"] == verdict
    assert compare([base, *others], [new, *others])["a"]["verdict"] == "unresolved"


def test_sides_of_one_run_are_paired_by_round():
    rounds = [100 * 2 ** i for i in range(10)]
    path = write("r.json", [row("a/build=old", rounds), row("b/build=old", 1),
                            row("a/build=new", [1.2 * each for each in rounds]),
                            row("a/build=same", rounds), row("c/build=new", 1)])
    assert [(each["id"], each.get("base_id"), each["verdict"])
            for each in report("compare", path, "--by=build")["comparisons"]] == [
        ("a/build=new", "a/build=old", "slower"), ("a/build=same", "a/build=old", "same"),
        ("c/build=new", None, "added"), ("b/build=old", "b/build=old", "missing")]


def test_new_median_is_given_in_the_bases_unit():
    result = compare([row("a", 2000)], [row("a", 4, unit="us")])["a"]
    assert (result["unit"], result["new"]) == ("ns", pytest.approx(4000))


def test_time_is_never_compared_with_a_rate():
    result = compare([row("a", 100), row("b", 1)], [row("a", 100, better="higher"), row("b", 1)])
    assert result["a"]["verdict"] == "incomparable"


def test_samples_of_another_tool_are_not_paired():
    times = [2.0 ** i for i in range(10)]
    Path("h.json").write_text(json.dumps({"results": [
        {"command": "app", "parameters": {"build": build}, "times": [factor * t for t in times]}
        for build, factor in (("old", 1), ("new", 1.2))]}))
    [result] = report("compare", "h.json", "--by=build")["comparisons"]
    assert result["verdict"] == "unresolved"


@pytest.mark.parametrize("level, verdict", [(0.05, "slower"), (0.01, "unresolved")])
def test_run_that_looked_several_times_is_judged_again_at_its_own_level(level, verdict):
    """Six rounds give p = 1/64 at best."""
    path = write("r.json", [row("a/b=1", tight(100, 6)), row("a/b=2", tight(130, 6))],
                 judging={"level": level})
    assert report("compare", path, "--by=b")["comparisons"][0]["verdict"] == verdict
