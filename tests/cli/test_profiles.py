"""A stored watch's stacks as a flame graph and for other tools, and two watches compared."""
import json
from pathlib import Path

import pytest

from browser import PHONE, boxes, needs_browser
from harness import ROOT, report, tbench

OLD_WATCH = ROOT / "tests/data/0.1.0/watch.json"
ODD = '<b>"a;b</b>\n'
FRAMES = ["app", "main", "parse", ODD, "[lock]"]
STACKS = [([0, 1, 2], 3, False), ([0, 1], 0.5, False), ([0, 1, 3], 0.5, False),
          ([0, 1, 2, 4], 2, True)]


def watch_file(name, seconds=2, time=None, places=(), warning=None, stacks=STACKS):
    document = json.loads(OLD_WATCH.read_text())
    document["findings"] = [
        {"id": warning, "severity": "warning", "message": "", "fix": ""}] if warning else []
    document["watch"].update(
        seconds=seconds, account={"cpus": 2},
        time={use: (time or {"work": 1}).get(use, 0) for use in (
            "work runtime system denied lock gil io imbalance serial idle unexplained".split())},
        places=[{"cause": cause, "share": share, "function": function, "module": "app"}
                for cause, share, function in places],
        profile={"frames": FRAMES, "stacks": [
            {"frames": frames, "seconds": time, "waiting": waits}
            for frames, time, waits in stacks]})
    Path(name).write_text(json.dumps(document))
    return name


def test_folded_has_a_line_for_each_stack_in_microseconds():
    assert tbench("show", watch_file("w.json"), "--format=folded").stdout.splitlines()[::3] == [
        "running;app;main;parse 3000000", "waiting;app;main;parse;[lock] 2000000"]
    odd = tbench("show", "w.json", "--format=folded").stdout.splitlines()[2]
    assert odd.count(";") == 3 and odd.endswith(" 500000")


def test_speedscope_has_a_profile_of_running_and_one_of_waiting():
    tbench("show", watch_file("w.json"), "-o", "speedscope:s.json")
    file = json.loads(Path("s.json").read_text())
    names = [frame["name"] for frame in file["shared"]["frames"]]
    running, waiting = file["profiles"]
    assert [names[frame] for frame in running["samples"][2]] == ["app", "main", ODD]
    assert (running["weights"], running["endValue"]) == ([3, 0.5, 0.5], 4)
    assert (waiting["name"], waiting["weights"], waiting["unit"]) == ("waiting", [2], "seconds")


@pytest.mark.parametrize("name", ["folded", "speedscope", "html"])
def test_stack_with_numbers_beyond_its_frames_is_still_written(name):
    path = watch_file("w.json", stacks=[([0, 99, -1], 1, False), ([], -1, True)])
    assert "?" in tbench("show", path, f"--format={name}").stdout


def test_stacks_are_refused_before_a_run_and_for_a_watch_that_has_none():
    assert "tbench watch" in tbench("run", "-o", "folded:f", "--", "touch", "ran", status=2).stderr
    assert "tbench watch" in tbench("show", OLD_WATCH, "-o", "folded:f", status=3).stderr
    assert not Path("ran").exists() and not Path("f").exists()


@needs_browser
@pytest.mark.parametrize("width", [PHONE, 1200])
def test_flame_graph_puts_each_function_below_its_caller_as_wide_as_its_time(width):
    page = tbench("show", watch_file("w.json"), "--format=html").stdout
    running, waiting, marked = boxes(page, ".running i", ".waiting i", ".flames b", width=width)
    box = {each.text.strip(): each for each in running}
    assert len(box) == 4 and [each.text for each in waiting][0] == "[lock]" and not marked
    assert box["parse"].width == pytest.approx(0.75 * box["main"].width, abs=1)
    assert box["parse"].top == pytest.approx(box["main"].top + box["main"].height)
    assert box["parse"].left + box["parse"].width <= box["main"].left + box["main"].width + 1
    assert box[ODD.strip()].left + box[ODD.strip()].width <= box["parse"].left + 1


def before_and_after():
    return (watch_file("a.json", 4, {"work": 0.5, "lock": 0.5},
                       [("lock", 0.5, "store"), ("work", 0.5, "parse")], "lock-contention"),
            watch_file("b.json", 3, {"work": 2 / 3, "io": 1 / 3},
                       [("work", 2 / 3, "parse"), ("io", 1 / 3, "flush")], "io-bound"))


def test_two_watches_give_the_cpu_seconds_that_moved_and_their_places():
    change = report("compare", *before_and_after())["watch_change"]
    assert [(each["cause"], each["place"], each["base"], each["new"])
            for each in change["times"]] == [
        ("lock", None, 4, 0), ("lock", "store (app)", 4, None),
        ("io", None, 0, 2), ("io", "flush (app)", None, 2),
        ("work", None, 4, 4), ("work", "parse (app)", 4, 4)]
    assert (change["findings_gone"], change["findings_new"]) == (["lock-contention"], ["io-bound"])


def test_comparison_of_watches_says_where_the_time_went_instead():
    said = tbench("compare", *before_and_after(), "-o", "c.json").stdout
    assert "shrank most: locks, by 4.00 s, mostly in store (app)" in said
    assert "grew most: I/O, by 2.00 s, mostly in flush (app)" in said
    assert tbench("show", "c.json").stdout == said


def test_watches_cannot_gate():
    assert "tbench run" in tbench("compare", "--gate", *before_and_after(), status=2).stderr
