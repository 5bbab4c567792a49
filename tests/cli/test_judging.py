"""What the gate cannot judge, what history and drift may excuse, and how often it errs."""
import html
import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import BUILD, findings, not_sanitized, report, tbench, warnings
from made_up import machine, row, tight, write

HEALTHY = [row(f"healthy-{i}", 100) for i in range(13)]


def beside_healthy(base, new, *args, status):
    """The comparison of the row A, and the element that JUnit has for it."""
    document = report("compare", write("a.json", [base, *HEALTHY]),
                      write("b.json", [new, *HEALTHY]), "--gate", "-o", "j.xml", *args,
                      status=status)
    element = ElementTree.parse("j.xml").find(".//testcase[@name='A']/*").tag
    return document["comparisons"][0], element


@pytest.mark.parametrize("base, new", [
    (tight(50, 5), tight(500, 5)), ([50], [5000]), (tight(50, 3), tight(5000, 3)), ([50], [100]),
    (tight(50), tight(49, 3) + tight(5000, 7)), (tight(50), tight(49, 5) + tight(5000, 5)),
    ([0, 50, 50], [500, 500, 500])])
def test_row_that_looks_twice_as_slow_does_not_pass_for_want_of_proof(base, new):
    result, element = beside_healthy(row("A", base), row("A", new), status=3)
    assert (result["verdict"], result["blocks"], element) == ("unresolved", True, "error")
    result, element = beside_healthy(row("A", base), row("A", new), "--allow=unresolved", status=0)
    assert "blocks" not in result and element == "skipped"


@pytest.mark.parametrize("base, new", [([50], [95]), ([20, 50, 150], [110, 120, 130])])
def test_smaller_or_familiar_slowdown_passes_but_is_no_passing_test(base, new):
    assert beside_healthy(row("A", base), row("A", new), status=0)[1] == "skipped"


@pytest.mark.parametrize("count", [1, 10])
@pytest.mark.parametrize("better, base, new, verdict", [
    ("higher", 100, 0, "slower"), ("lower", 0, 500, "slower"),
    ("higher", 0, 100, "faster"), ("lower", 500, 0, "faster")])
def test_change_to_or_from_zero_is_judged(better, base, new, verdict, count):
    result, _ = beside_healthy(row("A", [base] * count, better=better),
                               row("A", [new] * count, better=better),
                               status=int(verdict == "slower"))
    assert (result["verdict"], result["ratio"] or None) == (verdict, None)
    assert "zero" in tbench("compare", "a.json", "b.json").stdout


def test_zero_that_stays_or_flickers_passes():
    assert beside_healthy(row("A", [0] * 10), row("A", [0] * 10), status=0)[0]["verdict"] == "same"
    beside_healthy(row("A", [0] * 6 + [1] * 4), row("A", [0] * 4 + [1] * 6), status=0)


def test_sample_of_zero_gives_no_absurd_interval():
    result, _ = beside_healthy(row("A", [0, 0, 9, 10, 10, 11]), row("A", tight(10, 6)), status=0)
    assert result["interval"] is None and 0.9 < result["ratio"] < 1.2


@pytest.mark.parametrize("changes", [{"unit": "tokens/s"}, {"better": "lower"},
                                     {"unit": "tokens/s", "workload_version": 2},
                                     {"samples": [-5.0]}])
def test_row_with_no_common_scale_does_not_pass(changes):
    base = row("A", 100, unit="tok/s", better="higher")
    result, element = beside_healthy(base, {**base, **changes}, status=3)
    assert (result["verdict"], element) == ("incomparable", "error")
    beside_healthy(base, {**base, **changes}, "--allow=incomparable", status=0)


def test_only_changed_work_counts_as_no_baseline():
    paths = write("a", [row("A", 1)]), write("b", [row("A", 1, workload_version=2)])
    assert "--allow no-baseline" in tbench("compare", *paths, "--gate", status=3).stderr
    assert "no-baseline" in warnings(report("compare", *paths, "--gate", "--allow=no-baseline"))


def summary(median, rounds=20, deviation=2):
    return row("A", [median], counters={"summary_rounds": rounds, "summary_deviation": deviation})


@pytest.mark.parametrize("new, verdict", [
    (summary(198), "slower"), (summary(101), "same"), (summary(50), "faster"),
    (summary(120, deviation=60), "unresolved"), (row("A", 130), "slower")])
def test_summaries_are_judged_and_it_is_said(new, verdict):
    result, _ = beside_healthy(summary(100), new, status=int(verdict == "slower"))
    assert result["verdict"] == verdict and "from a summary" in result["reason"]


def test_summary_of_too_few_rounds_proves_nothing():
    assert beside_healthy(summary(100, 2), summary(150, 2), status=0)[0]["verdict"] == "unresolved"


@pytest.mark.parametrize("words, fix", [(["{biuld}"], "it has {biuld}"), ([], "write {build}")])
def test_axis_that_reaches_nothing_is_named_before_the_run(words, fix):
    done = tbench("run", "--threads=1", "--rounds=1", "--axis=build=base,head", "-o", "r.json",
                  "--", "true", *words)
    assert fix in done.stderr
    assert "axis-unused" in warnings(json.loads(Path("r.json").read_text()))


@pytest.mark.parametrize("args", [["--axis=build=a,b", "--prepare=true {build}"], ["--env=X=a,b"],
                                  ["--axis=commit=abc"], ["--threads=1,2"]])
def test_axis_that_acts_or_only_labels_is_not_called_unused(args):
    assert "axis-unused" not in findings(report("run", "--rounds=1", *args, "--", "true"))


def day(number):
    return f"2026-{1 + number // 28:02}-{1 + number % 28:02}T00:00:00Z"


def keep(costs):
    """Baselines whose names sort against their dates."""
    shutil.rmtree("kept", ignore_errors=True)
    os.mkdir("kept")
    for i, cost in enumerate(costs):
        write(f"kept/{99 - i}.json", [row("A", cost), *HEALTHY], created=day(i))


def against(costs, new, status):
    keep(costs)
    return report("compare", "--gate", "--baseline=kept",
                  write("new.json", [row("A", new), *HEALTHY], created=day(99)), status=status)


@pytest.mark.parametrize("costs", [
    [20, 20, 10, 10, 10], [20, 20, 20, 10, 10], [20, 10, 10], [40, 40, 20, 20, 10, 10],
    *([*[10] * place, wild, *[10] * (4 - place)] for place in (0, 2, 4) for wild in (0, 4, 30)),
    [10, 30, 10, 10, 25, 10, 10]], ids=str)
def test_speed_up_or_wild_baseline_does_not_blind_the_gate(costs):
    assert against(costs, 12, status=1)["comparisons"][0]["base"] == pytest.approx(10)
    assert against(costs, 10.1, status=0)["comparisons"][0]["verdict"] == "same"


@pytest.mark.parametrize("count", [5, 10, 40])
def test_creep_fails_and_says_since_when(count):
    document = against([10 * 1.03 ** i for i in range(count)], 10 * 1.03 ** count, status=1)
    result = document["comparisons"][0]
    assert (result["since"], result["ratio"]) == (day(0), pytest.approx(1.03 ** count))
    assert "creep" in warnings(document) and day(0) in document["gate"]["reasons"][0]


def test_creep_is_measured_from_the_last_speed_up():
    costs = [30] * 4 + [10 * 1.03 ** i for i in range(6)]
    assert against(costs, 12, status=1)["comparisons"][0]["since"] == day(4)


def test_slowdown_among_the_baselines_is_not_the_new_normal():
    assert against([10, 10, 20, 20, 20], 20, status=1)["comparisons"][0]["since"] == day(0)
    against([10, 10, 20, 20, 20], 10, status=0)


def test_steady_gains_are_kept():
    against([20 * 0.97 ** i for i in range(10)], 18, status=1)


@pytest.mark.parametrize("count, said", [(1, True), (4, True), (5, False)])
def test_few_baselines_do_not_show_the_variation(count, said):
    assert ("few-baselines" in findings(against([10] * count, 10, status=0))) == said


@pytest.mark.parametrize("cost, said", [(100, False), (130, True)])
def test_slowdown_between_two_runs_comes_with_the_same_doubt(cost, said):
    document = report("compare", write("a", [row("A", 100)]), write("b", [row("A", cost)]))
    assert ("few-baselines" in findings(document)) == said


@pytest.mark.parametrize("path", ["kept/98.json", "copy.json"])
def test_new_report_is_not_its_own_baseline(path):
    keep([10, 13])
    shutil.copy("kept/98.json", "copy.json")
    document = report("compare", "--gate", "--baseline=kept", path, status=1)
    assert document["judging"]["baselines"] == 1
    os.remove("kept/99.json")
    assert "no baseline" in tbench("compare", "--gate", "--baseline=kept", "kept/98.json",
                                   status=3).stderr


def test_copies_of_a_run_are_known_by_its_duration():
    os.mkdir("kept")
    for name in ("kept/latest.json", "kept/dated.json", "new.json"):
        write(name, HEALTHY, run={"seconds": 1.25})
    tbench("compare", "--gate", "--baseline=kept", "new.json", status=3)


@pytest.mark.parametrize("followers, status", [(0, 1), (4, 1), (7, 3), (13, 3)])
def test_moved_reference_excuses_a_row_only_if_its_neighbours_moved_too(followers, status):
    def run(name, cost):
        moved = [row(f"moved-{i}", cost) for i in range(1 + followers)]
        return write(name, moved + HEALTHY[followers:],
                     references=[row("reference/work=memory", cost)])
    tbench("compare", "--gate", run("a", 100), run("b", 130), status=status)


def fleet(figures, status, **changes):
    paths = [write(f"{i}.json", [row("A", figure, **changes), *HEALTHY],
                   machine=machine(hostname=f"n{i}")) for i, figure in enumerate(figures)]
    return report("compare", "--fleet", *paths, "--gate", "-o", "out.txt", status=status)["fleet"]


@pytest.mark.parametrize("better", ["higher", "lower"])
def test_node_that_gives_zero_is_slow(better):
    slow = fleet([100] * 7 + [0], status=1, better=better)["slow"]
    assert [each["node"] for each in slow] == ["n7"]


def test_count_that_is_zero_on_every_node_passes():
    fleet([0] * 8, status=0)


@pytest.mark.parametrize("count", [2, 4, 5, 6])
def test_fleet_in_two_groups_fails_and_both_are_named(count):
    names = [f"n{i}" for i in range(8)]
    groups = fleet([(200 if i < count else 100) + i / 2 for i in range(8)], status=1)["groups"]
    assert (groups["id"], groups["slow"], groups["fast"]) == ("A", names[:count], names[count:])
    assert groups["ratio"] == pytest.approx(2, abs=0.1)
    assert f"Slow: {', '.join(names[:count])}\n" in Path("out.txt").read_text()


def test_fleet_in_three_groups_is_held_to_the_fastest():
    groups = fleet([100, 101, 102, 200, 202, 204, 400, 404], status=1)["groups"]
    assert groups["fast"] == ["n0", "n1", "n2"]


def test_one_fast_node_does_not_make_the_others_slow():
    assert "groups" not in fleet([50] + [100] * 7, status=0)


def two_machines():
    skipped = [row(f"gpu/size={i}", [], status="skipped", reason="no GPU") for i in range(3)]

    def rates(*figures):
        return [row(f"gemm/threads={i + 1}", rate, better="higher")
                for i, rate in enumerate(figures)]
    return (write("two", [*rates(100, 190), row("pair/threads=2", 5), *skipped], label="<two>",
                  machine=machine(threads=2)),
            write("one", [*rates(102), *skipped], label="one", machine=machine(threads=1)))


def test_different_machines_are_compared_at_their_own_best():
    document = report("compare", *two_machines(), "-o", "stored.json")
    assert document["reports"][1]["geometric_mean"] == pytest.approx(190 / 102)
    text = tbench("show", "stored.json", "--details").stdout
    assert text.index("<two>   1.86×") < text.index("gemm/threads=1")
    assert "from both sides: pair\n" in text


def test_rows_that_both_sides_skipped_are_folded():
    text = tbench("compare", *two_machines(), "--details").stdout
    assert "3 rows skipped on both sides: no GPU" in text and "gpu/size" not in text


def test_page_overlays_the_curves_of_different_machines():
    tbench("compare", *two_machines(), "-o", "stored.json")
    page = tbench("show", "stored.json", "--format=html").stdout
    figure, _ = [part for part in page.split("<figure>") if part.startswith("<figcaption>gemm<")]
    assert figure.count("<polyline") == 2 and figure.split("</figure>")[0].count("<circle") == 3
    assert "1: <two>" in html.unescape(page) and "<two>" not in page


def test_filtered_comparison_says_what_it_hides():
    tbench("compare", write("a", [row("A", 1), row("B", 1)]),
           write("b", [row("A", 2), row("B", 1)]), "--gate", "-o", "all.json", status=1)
    tbench("show", "all.json", "--exclude=A", "-o", "part.json", "-o", "j.xml")
    assert tbench("show", "part.json").stdout.startswith(
        "The gate fails on the whole report. The filter hides 1 row, and leaves: 1 same")
    assert ElementTree.parse("j.xml").find(".//failure") is not None


def test_comparison_shows_ids_as_typed():
    done = tbench("compare", write("a", [row(".%2Fapp", 1)]), write("b", [row(".%2Fapp", 2)]),
                  "--gate", status=1)
    assert "./app by 100%" in done.stderr and "%2F" not in done.stdout


@not_sanitized
def test_simulated_false_alarms_are_rare_and_slowdowns_are_caught():
    printed = subprocess.check_output([BUILD / "tests/helpers/simulate", "200"], text=True)
    rates = [(kind, float(percent), name) for kind, percent, name in (
        line.split("\t") for line in printed.splitlines())]
    assert {kind for kind, _, _ in rates} == {"false alarm", "risk", "catch"}
    assert [name for kind, percent, name in rates if kind == "false alarm" and percent > 5] == []
    assert [name for kind, percent, name in rates if kind == "catch" and percent < 75] == []
