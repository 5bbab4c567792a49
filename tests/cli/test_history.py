"""Which commit changed a row, and why; and living with a gate."""
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import (BUILD, ROOT, SHARED, TBENCH, environment, git, load, needs_shared,
                     needs_two_cpus, not_sanitized, report, start, tbench)
from made_up import machine, row, tight, write
from scripted import COST, script

KEEP = ("--baseline=kept", "--gate", "--keep")
COUNTERS = {"cpu_ns": 2e8, "cpus_used": 2, "context_switches": 100, "page_faults": 1000,
            "peak_rss_bytes": 100 << 20}


def command(cost, name="app", **counters):
    return row(f"{name}/threads=2", cost, benchmark="command",
               counters={**COUNTERS, **counters})


def store(rows_of_each, **changes):
    os.makedirs("kept", exist_ok=True)
    first = len(os.listdir("kept"))
    for number, results in enumerate(rows_of_each, first):
        write(f"kept/tbench-20200101T{number:06}Z-00000000.json", results, **changes,
              source={"commit": f"{number:04}", "branch": "main", "dirty": False})


def steps(*args):
    return [(each["id"], step["commit"], round(step["ratio"], 1))
            for each in report("show", "kept", *args)["history"] for step in each["steps"]]


def commit(**files):
    for name, text in files.items():
        Path(name).write_text(text)
    git("add", *files)
    git("commit", "-q", "--allow-empty", "-m", "Change")
    return git("rev-parse", "HEAD")


def source(**variables):
    return report("run", "--threads=1", "--rounds=1", "--no-diagnosis", "--", "true",
                  env={"GIT_CEILING_DIRECTORIES": Path.cwd().parent, **variables})["source"]


def test_report_has_the_commit_of_the_ci_service_or_else_of_git():
    assert source() is None
    git("init", "-q", "-b", "topic")
    assert source() is None
    head = commit(a="1")
    assert source() == {"commit": head, "branch": "topic", "dirty": False}
    Path("a").write_text("2")
    assert source(BUILDKITE_COMMIT="HEAD") == {"commit": head, "branch": "topic", "dirty": True}
    assert source(GITHUB_SHA="abc1", GITHUB_HEAD_REF="", GITHUB_REF_NAME="main") == {
        "commit": "abc1", "branch": "main", "dirty": False}


def test_step_is_named_by_its_first_commit_and_a_wild_run_is_none():
    store([row("flat", 300 if i == 4 else 100), row("stepped", 100 if i < 6 else 150)]
          for i in range(10))
    assert steps() == [("stepped", "0006", 1.5)]
    assert [each["id"] for each in report("show", "kept")["history"]] == ["stepped", "flat"]
    assert re.search(r"stepped +0006 +0005 .* 50% more", tbench("show", "kept").stdout)
    assert steps("--margin=step=60") == []


def test_long_noisy_history_has_each_of_its_steps_and_no_other():
    chance = random.Random(1)
    store([row("A", tight(100 * 1.3 ** (i // 16 % 2) * chance.gauss(1, 0.02)))] for i in range(400))
    assert [int(commit) for _, commit, _ in steps()] == list(range(16, 400, 16))


def test_kinds_of_machine_have_their_own_histories():
    for cost, model in ((100, "One"), (200, "Other")):
        store([[row("A", cost)]] * 5, machine=machine(model))
    history = report("show", "kept")["history"]
    assert [(len(each["points"]), each["steps"]) for each in history] == [(5, [])] * 2


def test_history_page_keeps_labels_as_text_and_reads_back():
    os.mkdir("kept")
    for i in range(6):
        write(f"kept/{i}.json", [row("<i>", 100 if i < 3 else 200)], label="<script>")
    tbench("show", "kept", "-o", "h.html", "-o", "h.json", "-o", "h.md", "-o", "h.csv")
    page = Path("h.html").read_text()
    assert "<polyline" in page and "since &#60;script" in page and "<i>" not in page
    assert report("show", "h.json") == load("h.json")


def test_folder_with_no_rows_is_refused():
    os.mkdir("kept")
    assert "--keep" in tbench("show", "kept", status=2).stderr


@needs_shared
def test_real_builds_of_pigz_have_two_steps_and_context_switches_explain_one():
    slower, faster = report("show", SHARED / "runs/pigz-commits")["history"]
    assert [[step["label"] for step in each["steps"]] for each in (faster, slower)] == [
        ["c03"], ["c08"]]
    assert slower["steps"][0]["moved"][0]["counter"] == "context_switches"


@pytest.mark.parametrize("counters, moved, words", [
    ({"cpu_ns": 4e8}, ["cpu_ns"], "it does more work:"),
    ({"cpus_used": 1, "context_switches": 900}, ["context_switches", "cpus_used"],
     "it has lost parallelism:"),
    ({"cpu_ns": 3e8, "cpus_used": 1.5}, ["cpu_ns", "cpus_used"], "more work and has lost"),
    ({"cpu_ns": 2.05e8, "context_switches": 140}, [], "")])
def test_slower_row_says_which_counters_moved(counters, moved, words):
    [result] = report("compare", write("a", [command(100)]),
                      write("b", [command(200, **counters)]))["comparisons"]
    assert [each["counter"] for each in result["moved"]] == moved
    assert words in result.get("cause", "") and words in tbench("compare", "a", "b").stdout


def test_counter_that_the_baselines_differ_in_has_not_moved():
    store([command(100, page_faults=faults)] for faults in (600, 1000, 1400, 700, 1300))
    new = write("new", [command(200, page_faults=1700, cpu_ns=4e8)])
    [result] = report("compare", "--baseline=kept", new)["comparisons"]
    assert [each["counter"] for each in result["moved"]] == ["cpu_ns"]


def judge(a, b, *args, status=0):
    new = write("new", [row("A", a), row("B", b)], created="2026-02-01T00:00:00Z",
                run={"seconds": random.random()})
    return tbench("compare", *KEEP, new, *args, status=status)


def test_accepting_one_row_starts_its_level_and_keeps_the_others_history():
    store([[row("A", 100), row("B", 100)]] * 6)
    judge(150, 150, "--accept=^A", status=1)
    assert "accepted" in judge(150, 100, "--accept=^A").stdout
    judge(151, 100)
    judge(200, 100, status=1)
    judge(150, 120, status=1)
    assert steps() == [("A", None, 1.5)]


def test_accept_starts_no_level_for_a_row_that_is_not_slower():
    store([[row("A", 100), row("B", 100)]] * 6)
    judge(104, 100, "--accept=A")
    assert not any('"accepted"' in path.read_text() for path in Path("kept").iterdir())
    assert "matches no row" in judge(100, 100, "--accept=C").stderr
    assert "every row" in judge(100, 100, "--accept=", status=2).stderr


@pytest.mark.parametrize("margins, status", [
    (["A=40"], 0), (["B=40"], 1), (["A=40", "A=10"], 1), (["40", "A=10"], 1), (["A=x"], 2)])
def test_row_can_have_its_own_margin(margins, status):
    store([[row("A", 100), row("B", 100)]] * 6)
    judge(130, 100, *(f"--margin={each}" for each in margins), status=status)


def test_other_rows_keep_the_usual_margin():
    store([[row("A", 100), row("B", 100)]] * 6)
    judge(100, 104, "--margin=A=40")


@pytest.mark.parametrize("what, slower", [
    ("time", []), ("time,cpu", ["cpu"]), ("memory", ["memory"]), ("cpu,memory", ["cpu", "memory"])])
def test_judge_chooses_what_of_a_command_is_gated(what, slower):
    store([[command(100)]] * 5)
    new = write("new", [command(100, cpu_ns=4e8, peak_rss_bytes=200 << 20)])
    document = report("compare", *KEEP, f"--judge={what}", new, status=int(bool(slower)))
    assert [each["id"] for each in document["comparisons"] if each["verdict"] == "slower"] == [
        f"app/threads=2/measure={each}" for each in slower]


@pytest.mark.skipif(sys.platform != "linux", reason="processes cannot be sampled")
def test_brief_peak_of_a_program_smaller_than_tbench_is_seen_in_every_round():
    [result] = report("run", "--threads=1", "--rounds=6", "--", BUILD / "tests/helpers/stages",
                      100, "together", 3)["results"]
    assert min(result["memory_samples"]) > 2 << 20


def test_programs_share_a_folder():
    store([[command(100, "one")], [command(7, "other")]] * 3)
    for name, cost, status in (("one", 101, 0), ("one", 150, 1), ("other", 7, 0), ("third", 1, 0)):
        tbench("compare", *KEEP, write("new", [command(cost, name)]), status=status)


@pytest.mark.parametrize("key, one, other", [
    ("family", "family 23, model 49", "family 25, model 1"), ("features", ["avx2"], ["avx512f"]),
    ("caches", *([{"level": 3, "type": "unified", "bytes": size << 20, "instances": 1}]
                 for size in (16, 32)))])
def test_cpus_of_one_name_are_told_apart(key, one, other):
    for name, value in (("a", one), ("b", other)):
        host = machine()
        host["cpu"][key] = value
        write(name, [row("A", 100)], machine=host)
    assert "machines differ" in tbench("compare", "--gate", "a", "b", status=3).stderr
    tbench("compare", "--gate", "a", write("unknown", [row("A", 100)]))


@needs_shared
@pytest.mark.parametrize("name, status", [("other-runner", 3), ("same-runner-slower", 1)])
def test_google_benchmarks_runners_are_told_apart_by_their_caches(name, status):
    folder = SHARED / "samples/gbench-on-another-runner"
    tbench("compare", *KEEP, folder / "base.json")
    tbench("compare", "--gate", "--baseline=kept", folder / f"{name}.json", status=status)


@pytest.mark.parametrize("cost, changes", [(50, {}), (200, {"accepted": ["A"]})])
def test_pruning_spares_the_reports_around_a_step(cost, changes):
    store([[row("A", 100)]] * 20)
    store([[row("A", cost)]], **changes)
    store([[row("A", cost)]] * 40)
    tbench("compare", *KEEP, write("new", [row("A", cost + 1)], created="2026-02-01T00:00:00Z"))
    points = report("show", "kept")["history"][0]["points"]
    assert [int(each["commit"]) for each in points[8:18]] == [*range(19, 28), 38]


def test_jobs_that_keep_at_once_lose_nothing():
    store([[row("A", 100)]] * 200)
    jobs = [start("compare", *KEEP, write(f"{i}", [row("A", 101)], label=f"job{i}",
                                          run={"seconds": i + 1})) for i in range(8)]
    assert [job.communicate() and job.returncode for job in jobs] == [0] * 8
    labels = {each["label"] for each in report("show", "kept")["history"][0]["points"]}
    assert labels >= {f"job{i}" for i in range(8)}


def by_build(program, *args, status):
    document = report("run", "--threads=1", "--axis=case=y,x", COST, "--by=build", "--gate", *args,
                      "--", script(program), "{case}", "{build}", status=status)
    return [(each["id"].split("/")[1:3], each["verdict"]) for each in document["comparisons"]]


def test_base_is_the_axis_first_value_though_the_first_row_lacks_it():
    assert (["build=new", "case=x"], "slower") in by_build(
        "[ $2 = old ] && echo cost 1 || echo cost 2", "--axis=build=old,new", "--allow=missing",
        "--exclude=build=old/case=y", status=1)


def test_case_that_one_of_three_sides_lacks_is_missing():
    assert (["build=a", "case=y"], "missing") in by_build(
        "echo cost 1", "--axis=build=a,b,c", "--exclude=build=c/case=y", status=3)


@pytest.mark.parametrize("broken, verdict, status", [("old", "added", 0), ("new", "failed", 3)])
def test_case_that_gave_no_figure_is_paired(broken, verdict, status):
    assert by_build(f"[ $1$2 != y{broken} ] && echo cost 1", "--axis=build=old,new",
                    status=status) == [(["build=new", "case=y"], verdict),
                                       (["build=new", "case=x"], "same")]


def test_bisect_recipe_finds_the_commit_and_skips_one_that_does_not_build():
    [recipe] = re.findall(r"^```shell\n(.*?)^```", (ROOT / "docs/ci.md").read_text(), re.M | re.S)
    os.mkdir("bin")
    script(f"shift; exec {TBENCH} run '{COST}' \"$@\"", "bin/tbench")
    path = f"{Path.cwd()}/bin:{os.environ['PATH']}"
    git("init", "-q", "project")
    os.chdir("project")
    commits = [commit(Makefile="bench: main\n\t" + ("false" if i == 3 else "install main bench"),
                      main=f"#!/bin/sh\necho cost {100 if i < 5 else 150} # {i}") for i in range(8)]
    done = subprocess.run(["sh", "-ec", recipe], capture_output=True, text=True, env=environment(
        {"PATH": path, "GOOD": commits[0], "BAD": commits[-1]}))
    assert f"{commits[5]} is the first" in done.stdout, done.stderr


USUAL, FAST, ACCEPTED = "80 together 4", "40 together 4", "70 together 4"
COMMITS = [USUAL] * 5 + [FAST] * 4 + ["40 in-turn 4", FAST, "40 together 8", FAST, FAST] + [
    ACCEPTED] * 6


@needs_two_cpus
@not_sanitized
def test_twenty_commits_through_the_documented_job_name_each_change_and_no_other():
    git("init", "-q")
    hashes, alarms = [], []
    for number, arguments in enumerate(COMMITS):
        hashes.append(commit(bench=f"exec {BUILD}/tests/helpers/stages {arguments}"))
        accept = ["--accept=threads=2$"] if number == COMMITS.index(ACCEPTED) else []
        # The margin leaves room for the page faults of the commit that takes more memory.
        document = report("run", "--threads=2", *KEEP, "--judge=time,memory",
                          "--margin=threads=2$=25", *accept, "--", "sh", "bench", status=None)
        waiting = document["results"][0]["counters"]["cpu_wait_share"]
        if waiting > 0.1 or (document["run"]["steal_share"] or 0) > 0.05 or any(
                "--allow drifted" in reason for reason in document["gate"]["reasons"]):
            pytest.skip("other processes kept both CPUs busy")
        alarms += [(number, each["cause"].split(":")[0])
                   for each in document.get("comparisons", []) if each.get("blocks")]
    assert alarms == [(9, "it has lost parallelism"), (11, "it uses more memory")]
    assert [(hashes.index(step["commit"]), step["cause"].split(":")[0], step["accepted"])
            for each in report("show", "kept", "--margin=threads=2$=25")["history"]
            for step in each["steps"]] == [(5, "it does less work", False),
                                           (14, "it does more work", True)]


def test_folder_of_too_many_reports_is_refused_before_any_is_read():
    Path("many").mkdir()
    for number in range(20001):
        Path(f"many/{number}.json").touch()
    assert "the limit is 20000" in tbench("show", "many", status=2).stderr
