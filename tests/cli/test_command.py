"""run -- COMMAND"""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import (PATIENT, findings, is_alive, needs_two_cpus, report, rows, start, tbench,
                     wait_for)

ONCE = ["--threads=1", "--rounds=1"]


def sweep(*args, script, **options):
    return report("run", *args, "--", "sh", "-c", script, **options)


def logged():
    return sorted(Path("log").read_text().splitlines())


def test_each_count_sets_the_variables_and_inherit_sets_none():
    sweep("--threads=1,3,inherit", "--rounds=1", "--no-diagnosis", env={"MKL_NUM_THREADS": 7},
          script='echo "$OMP_NUM_THREADS,$MKL_NUM_THREADS,$GOMAXPROCS" >>log')
    assert logged() == [",7,", "1,1,1", "3,3,3"]
    assert "command/threads=inherit" in tbench("run", "--list", "--", "true").stdout
    assert "inherit" not in tbench("run", "--list", "--", "echo", "{threads}").stdout


def test_env_wins_and_nothing_else_overrides_it():
    sweep(*ONCE, "--env=OMP_NUM_THREADS=5", script='echo "$OMP_NUM_THREADS,$MKL_NUM_THREADS" >log')
    assert logged() == ["5,"]


def test_placeholders_are_filled_with_no_shell_in_between():
    save = "import json, sys; print(json.dumps(sys.argv[1:]), file=open('log', 'a'))"
    document = report("run", *ONCE, "--name=my/app", "--axis=v=$(touch x) *,1-3", "--prepare",
                      "echo {v} >>prepared", "--", sys.executable, "-c", save, "-t{threads}",
                      "{v}", "{other} {} {{v}}")
    assert [json.loads(line) for line in logged()] == [
        ["-t1", v, f"{{other}} {{}} {{{v}}}"] for v in ("$(touch x) *", "1-3")]
    assert "my%2Fapp/threads=1/v=1-3" in rows(document)
    assert "$(touch x) *" in Path("prepared").read_text() and not os.path.exists("x")


def test_arguments_that_are_not_utf8_arrive_whole():
    tbench("run", *ONCE, "--", "touch", os.fsdecode(b"caf\xe9"))
    assert os.listdir(b".") == [b"caf\xe9"]


def test_warm_up_and_prepare_counts():
    sweep("--threads=1", "--rounds=3", "--warmup=2", "--prepare=echo p >>log",
          script="echo r >>log")
    assert Path("log").read_text() == "p\nr\n" * 5


def test_whole_tree_is_counted():
    document = sweep("--threads=2,4", "--rounds=1", script=f"{PATIENT} once & {PATIENT} once; wait")
    for row, threads in zip(document["results"], (2, 4)):
        assert row["median"] >= 400 and row["unit"] == "ms"
        assert row["counters"]["threads_seen"] == 1 + 2 * threads
        assert row["counters"]["cpu_ns"] > 2e7 and row["counters"]["context_switches"] > 0
        assert row["details"]["runtimes"] == "libgomp"
    assert "OMP_NUM_THREADS=" in document["tuning"]["command_line"]
    assert "program-ignores-threads" not in findings(document)


def test_program_that_ignores_the_setting():
    document = sweep("--threads=1,2", "--rounds=1", script="exec sleep 0.1")
    assert "{threads}" in findings(document)["program-ignores-threads"]["fix"]


def test_metrics_take_the_last_match_from_either_stream():
    document = sweep("--threads=2", "--rounds=2", r"--metric=speed:tok/s:higher=(\d+\.\d+) tok/s",
                     "--metric=load:ms:lower=load: [-0-9e.]+",
                     script="echo 1.0 tok/s; echo {threads}.5 tok/s; echo load: 1e2 >&2")
    assert {name: (row["samples"], row["unit"], row["better"])
            for name, row in rows(document).items()} == {
        "command/metric=speed/threads=2": ([2.5, 2.5], "tok/s", "higher"),
        "command/metric=load/threads=2": ([100, 100], "ms", "lower")}


@pytest.mark.parametrize("printed, reason", [("nothing", "no line"), ("n=1,234", "no plain")])
def test_metric_that_cannot_be_read_fails_the_case(printed, reason):
    document = sweep(*ONCE, "--metric=n::lower=n=(.*)", script=f"echo {printed}", status=3)
    assert reason in document["results"][0]["reason"]


@needs_two_cpus
def test_workers_run_together_and_their_rates_add_up():
    document = sweep("--workers=1,2", "--threads=auto", "--rounds=4", "--metric=r:/s:higher=.+",
                     env={"TBENCH_NUM_THREADS": 2},
                     script="""echo {workers} {worker} {threads} >>log
                     until [ $(($(grep -c ^{workers} log) % {workers})) = 0 ]; do sleep .01; done
                     echo 10""")
    assert logged() == sorted(4 * ["1 0 2", "2 0 1", "2 1 1"])
    assert [row["median"] for row in document["results"]] == [10, 20]
    assert (document["tuning"]["workers"], document["tuning"]["gain"]) == (2, pytest.approx(2))


@pytest.mark.parametrize("ending, reason", [("exit 7", "status 7"), ("wait", "timed out after 1 s"),
                                            ("kill -9 $$", "signal 9")])
def test_failure_is_never_fast_and_leaves_no_child(ending, reason):
    [row] = sweep(*ONCE, "--timeout=1", status=3,
                  script=f"setsid sleep 300 & echo $! >log; echo oops >&2; {ending}")["results"]
    assert (row["status"], row["median"]) == ("failed", None)
    assert reason in row["reason"] and row["reason"].endswith("oops")
    assert not is_alive(int(logged()[0]))


def test_output_is_shown_only_on_request_and_never_in_the_report():
    args = ["run", *ONCE, "--json", "--", "sh", "-c", "echo $((6*7)); yes | head -c 300000 >&2"]
    assert tbench(*args).stderr == ""
    shown = tbench("run", "--show-output", *args[1:])
    assert shown.stderr.startswith("42\ny\n") and json.loads(shown.stdout)


def test_long_sweep_says_how_long():
    with open("said", "w") as said:
        process = start("run", "--threads=1", "--rounds=5000", "--", "sleep", "0.1", stderr=said)
    wait_for(lambda: "This will take about" in Path("said").read_text())
    process.terminate()
    process.communicate()


def test_every_row_of_a_real_google_benchmark_suite():
    if not os.path.exists("/usr/include/benchmark/benchmark.h") or not shutil.which("g++"):
        pytest.skip("Google Benchmark is not installed")
    subprocess.run(["g++", "-x", "c++", "-", "-o", "suite", "-lbenchmark", "-pthread"], check=True,
                   text=True, input="""#include <benchmark/benchmark.h>
        void ok(benchmark::State &s) { puts("noise"); for (auto _ : s) benchmark::ClobberMemory(); }
        void bad(benchmark::State &s) { s.SkipWithError("broken"); }
        BENCHMARK(ok)->Arg(1)->Repetitions(3)->Iterations(9999); BENCHMARK(bad);
        BENCHMARK_MAIN();""")
    args = ["run", "--threads=1", "--rounds=2", "--metric-from=gbench"]
    good, bad = report(*args, "--", "./suite", status=3)["results"]
    assert good["axes"]["metric"] == "ok/1/iterations:9999/repeats:3" and len(good["samples"]) == 2
    assert (bad["status"], bad["reason"]) == ("failed", "broken")
    assert len(report(*args, "--exclude=bad", "--", "./suite")["results"]) == 1


def by_build(*args, head, **options):
    """A program that prints its own figure, so that the gate's answer does not depend on noise."""
    return sweep("--threads=1", "--axis=build=base,head", "--by=build", "--gate", *args,
                 "--metric=t:ms:lower=.+", **options, script=f"""echo >>{{build}}
                 n=$(wc -l <{{build}}); [ {{build}} = base ] && echo 100 || echo $(({head}))""")


def test_by_judges_in_one_step():
    [slower] = by_build(head="130", status=1)["comparisons"]
    assert (slower["verdict"], slower["base_id"]) == ("slower",
                                                      "command/build=base/metric=t/threads=1")
    assert len(by_build(head="101")["results"][0]["samples"]) == 10


def test_by_adds_rounds_to_unresolved_pairs_up_to_the_limit():
    document = by_build("--max-rounds=25", "-o", "r.json", head="70 + n % 2 * 70")
    assert [len(row["samples"]) for row in document["results"]] == [25, 25]
    assert document["comparisons"][0]["verdict"] == "unresolved"
    assert document["judging"]["level"] == pytest.approx(0.05 / 3)
    assert report("compare", "r.json", "--by=build")["comparisons"] == document["comparisons"]


def test_by_starts_with_enough_rounds_to_fail_and_says_when_it_cannot():
    assert len(by_build("--rounds=2", head="130", status=1)["results"][0]["samples"]) > 5
    assert "too few" in by_build("--max-rounds=3", head="130", status=3)["gate"]["reasons"][0]


def test_worst_cost_of_the_workers_counts():
    document = sweep("--workers=3", *ONCE, "--metric=cost:ms:lower=.+", script="echo {worker}0")
    assert document["results"][0]["median"] == 20
