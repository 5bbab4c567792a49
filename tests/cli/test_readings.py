"""The machine's readings: they are stored, explain its noise, and hide no real slowdown."""
import os
import random
import sys

import pytest

from harness import findings, report, tbench
from made_up import advise, machine, row, write

NEAR, FAR = 40, 200


def following(name, cost, far_rounds, penalty=2, seed=0, rounds=10, **changes):
    """A row that costs `penalty` times as much in the rounds in which its CPUs are far apart."""
    chance = random.Random(f"{name}{seed}")
    states = [i < far_rounds for i in range(rounds)]
    chance.shuffle(states)
    return row(name, [cost * (penalty if far else 1) * chance.gauss(1, 0.01) for far in states],
               readings={"line_ns": [(FAR if far else NEAR) * chance.gauss(1, 0.02)
                                     for far in states]}, **changes)


def compare(base, new, *args, **options):
    return report("compare", write("a", [base]), write("b", [new], **options.pop("changes", {})),
                  *args, **options)["comparisons"][0]


@pytest.mark.skipif(sys.platform != "linux", reason="threads cannot be bound")
def test_every_sample_has_a_reading_that_survives_a_round_trip():
    tbench("run", "--threads=1", "--rounds=3", "--metric=n:ms:lower=([0-9]+)", "-o", "r.json", "--",
           "echo", "7")
    [stored] = report("show", "r.json")["results"]
    assert stored["samples"] == [7] * 3
    assert {len(each) for each in stored["readings"].values()} == {3}
    assert all(each > 0 for each in stored["readings"]["chain_ns"] + stored["readings"]["wide_ns"])


@pytest.mark.parametrize("cost, verdict", [(100, "same"), (120, "slower"), (80, "faster")])
@pytest.mark.parametrize("base_far, new_far", [(2, 8), (8, 2)])
def test_change_of_state_is_taken_out_and_a_real_change_is_left(base_far, new_far, cost, verdict):
    result = compare(following("A", 100, base_far), following("A", cost, new_far, seed=1))
    assert (result["verdict"], result["ratio"]) == (verdict, pytest.approx(cost / 100, rel=0.03))
    assert "before adjusting" in result["reason"]


def test_row_that_does_not_follow_a_reading_is_judged_as_without_it():
    base, new = following("A", 100, 2, penalty=1), following("A", 120, 8, penalty=1, seed=1)
    adjusted = compare(base, new)
    del base["readings"], new["readings"]
    assert (adjusted["ratio"], adjusted["verdict"]) == (compare(base, new)["ratio"], "slower")


def test_state_that_no_sample_shows_the_cost_of_gives_no_verdict():
    result = compare(following("A", 100, 0), following("A", 100, 10, penalty=1.3, seed=1))
    assert result["verdict"] == "unresolved" and result["detectable"] > 1.3


def test_slower_command_is_not_excused_by_a_state_that_it_does_not_follow():
    name = {"name": "command/threads=2", "penalty": 1, "workload_version": 2}
    assert compare(following(cost=100, far_rounds=0, **name),
                   following(cost=120, far_rounds=10, seed=1, **name))["verdict"] == "slower"


@pytest.mark.parametrize("unit, better, figure, verdict", [
    ("ms", "lower", 10, "same"), ("tok/s", "higher", 10, "same"), ("calls", "lower", 12, "slower"),
    ("ms", "lower", 12, "unresolved"), ("tok/s", "higher", 8, "unresolved")])
def test_constant_figure_follows_the_machine_only_if_it_may_be_a_rounded_speed(unit, better, figure,
                                                                               verdict):
    base, new = (row("command/metric=cost/threads=1", [value] * 10, unit=unit, better=better,
                     readings={"chain_ns": [clock] * 10})
                 for value, clock in ((10, 0.8), (figure, 1.2)))
    assert compare(base, new)["verdict"] == verdict


def test_readings_of_different_machines_adjust_nothing():
    result = compare(following("A", 100, 1), following("A", 100, 9, seed=1),
                     changes={"machine": machine("Other CPU")})
    assert result["ratio"] > 1.9


@pytest.mark.parametrize("cost, status", [(100, 0), (115, 1)])
def test_baselines_in_any_state_give_one_level(cost, status):
    os.mkdir("kept")
    for i, far in enumerate((9, 10, 8, 1, 0, 0, 2, 1)):
        write(f"kept/{i}.json", [following("A", 100, far, seed=i)])
    new = write("new", [following("A", cost, 10, seed=9)])
    [result] = report("compare", "--baseline=kept", "--gate", new, status=status)["comparisons"]
    assert result["detectable"] < 1.15


def test_sides_of_one_run_are_adjusted_round_by_round():
    sides = [following(f"A/build={build}", cost, far, rounds=20)
             for build, cost, far in (("a", 100, 12), ("b", 112, 8))]
    [result] = report("compare", "--by=build", write("run", sides))["comparisons"]
    assert (result["verdict"], result["ratio"]) == ("slower", pytest.approx(1.12, rel=0.02))


@pytest.mark.parametrize("far, slow", [(7, []), (10, ["n0"])])
def test_node_is_slow_for_a_lasting_state_but_not_for_a_passing_one(far, slow):
    paths = [write(f"{i}", [following("A", 100, 2 if i else far, seed=i)],
                   machine=machine(hostname=f"n{i}")) for i in range(8)]
    document = report("compare", "--fleet", *paths)
    assert [each["node"] for each in document["fleet"]["slow"]] == slow
    assert slow or document["comparisons"][0]["ratio"] < 1.05


@pytest.mark.parametrize("readings", [{"line_ns": [1]}, {"line_ns": [None, -1, 0] * 9}, {}])
def test_readings_that_are_short_or_absurd_do_no_harm(readings):
    result = compare(following("A", 100, 0), row("A", 130, readings=readings))
    assert result["ratio"] == pytest.approx(1.3, rel=0.02)


def test_run_says_how_long_the_cpus_shared_a_cache_and_what_that_is_worth():
    message = findings(advise([following("A", 100, 4)]))["machine-states"]["message"]
    assert "shared a cache for only 60% of the run" in message and "A cost 2.0" in message
    assert "machine-states" not in findings(advise([following("A", 100, 0)]))


def test_card_gives_both_values_of_a_figure_that_has_two():
    pair = row("pingpong/pair=cache/threads=2", [40, 41, 42, 200, 201, 202, 41, 201, 41, 201])
    paths = [write(name, [pair], machine=machine(name)) for name in "ab"]
    assert "41.0 ns or 201 ns" in tbench("compare", "--details", *paths).stdout


def test_cost_that_follows_a_reading_in_only_one_state_is_taken_out():
    def run(seed, share_far, load):
        chance = random.Random(seed)
        states = [(chance.random() < share_far, load * chance.uniform(1, 1.6)) for _ in range(80)]
        return row("A", [100 * (2 if far else busy) for far, busy in states],
                   readings={"line_ns": [FAR if far else NEAR for far, _ in states],
                             "atomic_ns": [busy for _, busy in states]})

    assert compare(run(1, 0.7, 1), run(2, 0.3, 1.15))["detectable"] < 1.145


@pytest.mark.parametrize("is_guest, cost, verdict", [
    (True, 150, "unresolved"), (True, 1000, "slower"), (False, 150, "slower")])
def test_row_that_a_host_decides_is_judged_only_beyond_all_doubt(is_guest, cost, verdict):
    host = machine()
    host["cpu"]["is_virtual"] = is_guest
    paths = [write(name, [row("wake/idle=500/pool=fifo/threads=2", figure), row("A", 1)],
                   machine=host) for name, figure in (("a", 100), ("b", cost))]
    assert report("compare", *paths)["comparisons"][0]["verdict"] == verdict
    text = tbench("compare", "--gate", *paths, status=None).stdout
    assert ("does not judge 1 row that only" in text) == (verdict == "unresolved")


@pytest.mark.skipif(sys.platform != "linux", reason="threads cannot be bound")
def test_threads_that_take_readings_are_not_counted_as_the_cases():
    [result] = report("run", "chase", "--axis=bytes=16Ki", "--rounds=3")["results"]
    assert result["counters"]["threads_seen"] == 1
