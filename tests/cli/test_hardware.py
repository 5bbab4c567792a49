"""Which machine wins at what, on real reports and on made-up large machines."""
import dataclasses
import json
import os
from pathlib import Path

import pytest

from browser import boxes, needs_browser
from harness import SHARED, findings, load, needs_shared, report, tbench
from made_up import machine, row, write
from made_up_machines import DESIGNS, made_up_report

REAL = SHARED / "runs/hardware"
SCREEN_LINES = 50


def ranked(*args, key="hardware"):
    return {each["id"]: each for each in report("compare", *args)[key]}


def outcomes(rankings):
    return {name: each["winner"] or each["outcome"] for name, each in rankings.items()}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("large"), Path.cwd()
    os.chdir(folder)
    paths = {name: folder / made_up_report(name) for name in DESIGNS}
    os.chdir(before)
    return paths


def gemm(name, rates, **changes):
    results = [row(f"gemm/backend=cpu/dtype=f32/size=1024/threads={threads}", rate,
                   better="higher", unit="GFLOP/s", workload_version=2)
               for threads, rate in rates.items()]
    return write(f"{name}.json", results, **{"machine": machine(name), **changes})


@needs_shared
def test_two_cores_beat_one_in_compute_in_either_order():
    paths = [REAL / "epyc-1-core.json", REAL / "epyc-2-cores.json"]
    rankings = ranked(*paths)
    assert rankings == ranked(*paths[::-1])
    assert outcomes(rankings) == {
        "compute": "epyc-2-cores", "memory": "too close", "memory-latency": "tie",
        "coordination": "epyc-2-cores", "one-core": "tie"}
    low, high = rankings["compute"]["interval"]
    assert 1 < low < rankings["compute"]["ratio"] < high
    assert rankings["compute"]["ratio"] == pytest.approx(189 / 97.1, rel=0.02)
    text = tbench("compare", *paths).stdout
    assert text == tbench("compare", *paths[::-1]).stdout and "mean" not in text
    assert [side["geometric_mean"] for side in report("compare", *paths)["reports"]] == [None] * 2


@needs_shared
def test_machine_that_ran_under_load_is_not_called_the_loser():
    paths = [REAL / "xeon-2-cores.json", REAL / "epyc-2-cores-loaded.json"]
    assert ranked(*paths)["compute"]["outcome"] == "cannot tell"
    assert "epyc-2-cores-loaded ran under load: other work kept 1.4" in tbench(
        "compare", *paths).stdout
    among_all = ranked(REAL)["compute"]
    assert among_all["winner"] == "epyc-2-cores" and "under load" in among_all["reason"]


@pytest.mark.parametrize("rates, outcome", [
    ({1: 50, 4: 205}, "tie"), ({1: 50, 4: 400}, "b"), ({1: 50, 2: 300, 4: 100}, "b"),
    ({1: 50, 4: [150, 300] * 5}, "too close"), ({4: [400]}, "cannot tell"),
    ({1: 60}, "cannot tell"), ({1: 10}, "a")])
def test_winner_is_named_only_where_the_runs_show_one(rates, outcome):
    assert outcomes(ranked(gemm("a", {1: 50, 4: 200}), gemm("b", rates)))["compute"] == outcome


def program(name, seconds, command=("./solve",)):
    results = [row(f"command/threads={threads}/workers={workers}", time, workload_version=2)
               for (workers, threads), time in seconds.items()]
    return write(f"{name}.json", results, machine=machine(name), run={"command": command})


def test_own_command_counts_the_work_of_all_its_copies():
    a = program("a", {(1, 4): 10, (4, 1): 20})
    b = program("b", {(1, 4): 8, (4, 1): 40}, command=["/opt/solve"])
    [own] = ranked(a, b).values()
    assert (own["id"], own["winner"], own["ratio"]) == ("command", "a", pytest.approx(8 / 5))
    assert own["scores"][0]["setting"] == "4 × 1 thread"
    other = program("c", {(1, 4): 80}, command=["./solve", "--big"])
    assert ranked(a, other)["command"]["reason"] == "the commands differ"


def test_own_rows_come_first_and_give_way_to_the_screen(large):
    for name, scale in (("laptop", 1), ("server-96", 2)):
        document = load(large[name])
        document["results"] += [row(f"mine-{i}/threads=96", 100 * scale) for i in range(200)]
        Path(f"{name}.json").write_text(json.dumps(document))
    lines = tbench("compare", "laptop.json", "server-96.json").stdout.splitlines()
    assert lines[2].split()[:2] == ["mine-0", "laptop"] and len(lines) <= SCREEN_LINES
    assert any(line.startswith("One core alone") for line in lines)
    assert any("more; laptop wins 19" in line for line in lines)


def test_price_can_change_the_winner():
    paths = [gemm("small", {4: 100}), gemm("big", {4: 300}, label="x=y")]
    prices = ["--price=small=0.5", "--price=x=y=3"]
    money = ranked(*paths, *prices, key="for_the_money")["compute"]
    assert (money["winner"], money["ratio"]) == ("small", pytest.approx(2))
    assert "the price changes this: x=y is faster" in tbench("compare", *paths, *prices).stdout
    assert "changes" not in tbench("compare", *paths, prices[0], "--price=big=1").stdout


def test_price_ranks_two_machines_of_one_kind():
    paths = [gemm(name, {4: 100}, machine=machine()) for name in "ab"]
    assert "hardware" not in report("compare", *paths)
    assert outcomes(ranked(*paths, "--price=a=2", "--price=b=1", key="for_the_money")) == {
        "compute": "b"}


@pytest.mark.parametrize("args, message", [
    (["--price=small=1"], "big has no price"), (["--price=smal=1"], "did you mean small"),
    (["--price=small=$1"], "no currency"), (["--price=small=0"], "above zero"),
    (["--price=big=1", "--price=big=2"], "two prices"),
    (["--price=big=1", "--fleet"], "leave out")])
def test_bad_price_is_refused(args, message):
    assert message in tbench("compare", gemm("small", {4: 1}), gemm("big", {4: 3}), *args,
                             status=2).stderr


def test_files_of_one_name_are_told_apart_by_their_folders():
    for folder, rate in (("x", 100), ("y", 200)):
        os.mkdir(folder)
        gemm(f"{folder}/run", {4: rate})
    assert ranked("x/run.json", "y/run.json")["compute"]["winner"] == "y/run.json"


def test_guests_of_one_design_in_different_states_are_said_to_be():
    def guest(name, line_ns, threads):
        facts = machine(threads=threads)
        facts["cpu"].update(is_virtual=True, family="25.1")
        return write(f"{name}.json", [row("A", 10, readings={"line_ns": [line_ns] * 10})],
                     machine=facts)
    assert "far was in another state than near: its CPUs took 4.0 times" in tbench(
        "compare", guest("near", 50, 2), guest("far", 200, 4)).stdout


def test_large_machines_each_win_what_they_are_built_for(large):
    rankings = ranked(*large.values())
    assert outcomes(rankings) == {
        "compute": "server-384", "memory": "server-384", "memory-latency": "desktop-16",
        "coordination": "desktop-16", "one-core": "tie", "gpu-compute": "gpu-1",
        "gpu-memory": "gpu-1", "gpu-upload": "tie"}
    assert rankings["memory"]["scores"][0]["setting"] == "96 threads"
    assert rankings == ranked(*list(large.values())[::-1])


def test_two_gpu_machines_fit_the_screen_and_a_price_buys_every_gpu(large):
    args = [large["gpus-8"], large["gpu-1"], "--price=gpus-8=8", "--price=gpu-1=5"]
    text = tbench("compare", *args, "-o", "stored.json").stdout
    assert len(text.splitlines()) <= SCREEN_LINES and text == tbench("show", "stored.json").stdout
    assert "64 threads against 16, 512-bit vectors against 256" in text
    assert "OpenBLAS SkylakeX" in text and "forkjoin" not in text
    assert "forkjoin" in tbench("compare", *args, "--details").stdout
    money = ranked(*args, key="for_the_money")["gpu-compute"]
    assert (money["winner"], money["ratio"]) == ("gpus-8", pytest.approx(260 / 130, rel=0.05))


def test_card_of_a_large_machine_gives_the_start_of_a_plateau(large):
    text = tbench("show", large["server-384"]).stdout
    assert len(text.splitlines()) <= SCREEN_LINES and "TFLOP/s" in text
    card = {figure["id"]: figure for figure in load(large["server-384"])["summary"]}
    assert card["memory-bandwidth"]["note"] == "on 96 threads"
    assert card["cpu-streams"]["note"].endswith("no more were tried")


def test_quick_run_of_a_hybrid_laptop_says_whether_efficiency_cores_help(large):
    assert "on the performance cores" in findings(load(large["laptop"]))["core-kinds"]["fix"]


@needs_browser
def test_page_of_twelve_machines_fits_a_phone(large):
    twins = [made_up_report(f"{name} <b>", dataclasses.replace(design, core_gflops=60))
             for name, design in DESIGNS.items()]
    page = tbench("compare", *large.values(), *twins, "--format=html").stdout
    names, bars, tracks, curves, winners = boxes(
        page, ".ranking:first-child span", ".ranking:first-child rect",
        ".ranking:first-child svg", "body > .grid > figure:first-child polyline",
        ".wide:first-of-type td:nth-child(3)")
    assert len(names) == len(curves) == 12 and "laptop <b>" in [name.text for name in names]
    assert bars[0].width == pytest.approx(tracks[0].width) and names[0].text == "server-384"
    assert [bar.width for bar in bars] == sorted((bar.width for bar in bars), reverse=True)
    assert all(cell.left + cell.width <= 360 for cell in winners)


@needs_browser
def test_fleets_page_shows_the_spread_of_a_thousand_nodes():
    os.mkdir("fleet")
    for i in range(1000):
        results = [row("A", 50 + i % 7 / 10), row("B", 300 if i == 7 else 100 + i % 3)]
        write(f"fleet/{i}.json", results, machine=machine(hostname=f"<n{i}>"))
    page = tbench("compare", "--fleet", "fleet", "--format=html").stdout
    captions, notes, slow = boxes(page, ".spread figcaption", ".spread small", ".spread .slower")
    assert [each.text.split()[0] for each in captions] == ["B", "A"] and len(page) < 50_000
    assert [each.text for each in notes] == ["Slower: <n7> (2.97×). ", ""]
    assert len(slow) == 1 and slow[0].height >= 4
