"""Reading the results of other tools."""
import glob
import itertools
import json
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, SHARED, needs_shared, report, rows, tbench

DATA = ROOT / "tests/data/import"


def saved(document, path="in.json"):
    Path(path).write_text(document if isinstance(document, str) else json.dumps(document))
    return path


def read(document):
    return rows(report("show", saved(document)))


def verdicts(*args, **options):
    return {(each.get("base_id", each["id"]), each["id"]): each["verdict"]
            for each in report("compare", *args, **options)["comparisons"]}


def around(middle):
    return [middle * (1 + i / 1000) for i in range(-5, 6)]


def scan(templates, seconds=lambda command: 1, **lists):
    """What hyperfine 1 writes for these commands, with a -L for each list."""
    results = []
    for values in itertools.product(*lists.values()):
        parameters = dict(zip(lists, map(str, values)))
        for template in templates:
            command = template.format(**parameters)
            results.append({"command": command, "times": around(seconds(command)),
                            "parameters": parameters})
    return {"results": results}


def templates_of(document):
    return [each["details"]["command_template"] for each in read(document).values()]


def test_command_that_is_fast_because_it_failed_does_not_pass():
    def hyperfine(path, time, codes):
        Path(path).write_text(json.dumps({"results": [
            {"command": "app", "mean": time, "times": [time] * 3, "exit_codes": codes}]}))
        return path
    document = report("compare", hyperfine("a", 1.0, [0, 0, 0]), hyperfine("b", 0.01, [0, 1, 1]),
                      "--gate", status=3)
    assert [(each["verdict"], each["ratio"])
            for each in document["comparisons"]] == [("failed", None)]


@pytest.mark.parametrize("damage, words", [({"exit_codes": [None]}, "killed"),
                                           ({"exit_codes": ["0"]}, "no numbers")])
def test_damaged_hyperfine_result_is_a_failed_row_that_says_why(damage, words):
    document = scan(["a {n}"], n=[1, 2])
    document["results"][1].update(damage)
    whole, damaged = read(document).values()
    assert (whole["status"], damaged["status"]) == ("ok", "failed") and words in damaged["reason"]


@needs_shared
def test_google_benchmarks_errors_and_aggregates_are_no_samples():
    sample = SHARED / "samples/gbench-1.7.1-mixed.json"
    found = report("show", sample)["results"]
    assert [(each["id"].split("/")[0], len(each["samples"])) for each in found] == [
        ("BM_sum", 3), ("BM_spin", 1), ("BM_fails", 0), ("BM_zero", 1), ("BM_scan", 1),
        ("BM_scan", 1)]
    assert found[0]["median"] == pytest.approx(6229.27, abs=0.01)
    assert "BM_fails" in report("compare", sample, sample, "--gate", status=3)["gate"]["reasons"][0]


@needs_shared
def test_hyperfine_samples():
    scan, failures = (report("show",
                             *glob.glob(f"{SHARED}/samples/hyperfine-*{name}.json"))["results"]
                      for name in ("scan", "failures"))
    assert [len(each["samples"]) for each in scan] == [5, 5, 5]
    assert len({each["id"] for each in failures}) == len(failures)
    assert {each["status"] for each in failures if each["id"].startswith("false")} == {"failed"}


def test_real_pytest_benchmark():
    pytest.importorskip("pytest_benchmark")
    Path("test_it.py").write_text(
        "def test_sum(benchmark): benchmark.pedantic(sum, [[1]], rounds=9)")
    subprocess.run([sys.executable, "-m", "pytest", "--benchmark-json=b.json", "test_it.py"],
                   check=True, capture_output=True)
    assert len(rows(report("show", "b.json"))["test_it.py::test_sum"]["samples"]) == 9


def test_google_benchmarks_median_stands_in_for_its_repetitions():
    Path("g.json").write_text(json.dumps({"benchmarks": [
        {"run_name": "a", "run_type": "aggregate", "aggregate_name": name, "real_time": time}
        for name, time in (("mean", 9), ("median", 5), ("stddev", 1))]}))
    assert rows(report("show", "g.json"))["a"]["median"] == 5


@pytest.mark.parametrize("templates, lists", [
    (["app --seed 1 -j{n} v1.1"], {"n": [1, 2]}),
    (["app 1{n} {n}0"], {"n": [1, 10]}),
    (["ab {x}"], {"x": ["a", "ab"]}),
    (["app {flag} in"], {"flag": ["", "--fast"]}),
    (["old {a} {b}", "new {b}{a}"], {"a": [1, 2], "b": [1, 2]}),
    (["app 100 -j{n}"], {"n": [1]}),
    (["make -j 1"], {"unused": [1, 2]}),
])
def test_hyperfines_templates_are_recovered(templates, lists):
    found = templates_of(scan(templates, **lists))
    assert found == templates * (len(found) // len(templates))


def test_joined_hyperfine_scans_keep_their_own_templates():
    joined = scan(["a {n}"], n=[1, 2])["results"] + scan(["b {n}"], n=[2, 4])["results"]
    assert templates_of({"results": joined}) == ["a {n}", "a {n}", "b {n}", "b {n}"]


def test_hyperfines_parameter_is_an_axis_to_compare_by_also_after_conversion():
    saved(scan(["./{build}/app {n}"], lambda command: 2 if command == "./head/app 2" else 1,
               build=["base", "head"], n=[1, 2]))
    assert verdicts("in.json", "--by=build", "--gate", status=1) == {
        (".%2Fbase%2Fapp 1/build=base/n=1", ".%2Fhead%2Fapp 1/build=head/n=1"): "same",
        (".%2Fbase%2Fapp 2/build=base/n=2", ".%2Fhead%2Fapp 2/build=head/n=2"): "slower"}
    tbench("show", "in.json", "-o", "converted.json")
    direct, converted = (report("compare", name, "--by=build")["comparisons"]
                         for name in ("in.json", "converted.json"))
    assert direct == converted


def test_hyperfine_rows_with_a_name_each_still_pair():
    document = scan(["{build}"], build=["base", "head"])
    for result, name in zip(document["results"], ("before", "after")):
        result["command"] = name
    assert verdicts(saved(document), "--by=build") == {
        ("before/build=base", "after/build=head"): "same"}


def test_hyperfines_commands_compare_like_against_like():
    saved(scan(["old", "new"], {"old": 1, "new": 2}.get))
    assert verdicts("in.json", "--by=command", "--gate", status=1) == {("old", "new"): "slower"}
    saved(scan(["old {n}", "new {n}"], lambda command: int(command[-1]), n=[1, 3]))
    assert verdicts("in.json", "--by=command") == {("old 1/n=1", "new 1/n=1"): "same",
                                                   ("old 3/n=3", "new 3/n=3"): "same"}
    assert verdicts(saved(scan(["app", "app"])), "--by=command") == {("app", "app #2"): "same"}


def test_best_over_a_hyperfine_scan():
    def seconds(command):
        return 8 / int(command[-1])
    document = report("compare", saved(scan(["app -j{threads}"], seconds, threads=[1, 2, 4]), "a"),
                      saved(scan(["app -j{threads}"], seconds, threads=[1, 2]), "b"),
                      "--best-over=threads")
    [pair] = document["comparisons"]
    assert (pair["id"], pair["base"], pair["new"]) == ("app -j{threads}", 2, 4)


@pytest.mark.parametrize("axis, templates, lists", [
    ("build", ["{build} {threads}"], {"build": ["base", "head"]}),
    ("command", ["base {threads}", "head {threads}"], {}),
])
def test_sides_of_a_hyperfine_file_meet_at_their_own_best(axis, templates, lists):
    seconds = {"base 1": 4, "base 2": 2, "head 1": 3, "head 2": 5}
    saved(scan(templates, seconds.get, threads=[1, 2], **lists))
    [pair] = report("compare", "in.json", "--best-over=threads", "--by", axis)["comparisons"]
    assert (pair["base"], pair["new"]) == (2, 3)
    [pair] = report("compare", "in.json", "in.json", f"--best-over={axis},threads")["comparisons"]
    assert pair["new"] == 2


def test_old_hyperfines_nameless_parameter_is_an_axis_outside_the_id():
    saved({"results": [{"command": f"{name} {n}", "times": around(n), "parameter": str(n)}
                       for n in (1, 2) for name in ("a", "b")]})
    assert verdicts("in.json", "--by=parameter") == {("a 1", "a 2"): "slower",
                                                     ("b 1", "b 2"): "slower"}
    assert verdicts("in.json", "--by=command") == {("a 1", "b 1"): "same", ("a 2", "b 2"): "same"}


def test_hyperfine_2_gives_the_ids_of_version_1():
    def run(value, unit="second", code=0):
        return {"time_wall_clock": {"value": value, "unit": unit}, "exit_code": code}
    document = report("show", saved({
        "schema_version": 2, "metadata": {"start_time": "2026-01-02T03:04:05Z"}, "results": [
            {"command": "./a 4", "name": "a", "parameters": {"n": {"value": "4"}},
             "measurements": [run(2), run(500, "millisecond")]},
            {"command": "exits", "measurements": [run(1), run(1, code=3)]},
            {"command": "killed", "measurements": [run(1, code=None)]},
            {"command": "odd", "measurements": [run(1, "fortnight")]}]}))
    assert {name: (each["status"], each["samples"]) for name, each in rows(document).items()} == {
        "a/n=4": ("ok", [2, 0.5]), "exits": ("failed", []), "killed": ("failed", []),
        "odd": ("failed", [])}
    assert document["created"] == "2026-01-02T03:04:05Z"


def test_real_hyperfine_file():
    pairs = verdicts(DATA / "hyperfine.json", "--by=command")
    assert list(pairs) == [(f"sleep 0.0{n}/n={n}", f"sleep 0.1{n}/n={n}") for n in (1, 2)]


def summary_of(row):
    counters = row["counters"]
    return [*row["samples"], counters.get("summary_rounds"), counters.get("summary_deviation")]


@pytest.mark.parametrize("stats, wanted", [
    ({"q1": 4, "q3": 6.698, "stddev": 7, "rounds": 20}, [5, 20, 2]),
    ({"q1": 5, "q3": 5, "stddev": 7, "rounds": 20}, [5, 20, 7]),
    ({"q1": 5, "q3": 5, "stddev": 0, "rounds": 1}, [5, 1, None]),
    ({"q1": 4, "q3": 6, "rounds": 2, "data": [4, 6]}, [4, 6, None, None]),
])
def test_pytest_benchmarks_summary_stands_for_its_rounds(stats, wanted):
    found = read({"machine_info": {},
                  "benchmarks": [{"name": "a", "stats": {"median": 5, "mean": 9, **stats}}]})
    assert summary_of(found["a"]) == pytest.approx(wanted)


def aggregates(middle, **keys):
    return [{"name": f"a_{name}", "run_name": "a", "run_type": "aggregate", "aggregate_name": name,
             "repetitions": 9, "real_time": time, "time_unit": "us", **keys}
            for name, time in (("mean", 99), ("median", middle), ("stddev", 1), ("cv", 0.1))]


def repetitions(*times, **keys):
    return [{"name": "a", "run_type": "iteration", "repetition_index": i, "real_time": time, **keys}
            for i, time in enumerate(times)]


def without_run_type(*times):
    entries = [*(("a", time) for time in times), ("a_mean", 9), ("a_median", 9), ("a_stddev", 1)]
    return [{"name": name, "real_time": time} for name, time in entries]


def test_google_benchmarks_aggregates_stand_for_their_repetitions():
    assert summary_of(read({"benchmarks": aggregates(5)})["a"]) == [5000, 9, 1000]


@pytest.mark.parametrize("entries, wanted", [
    (repetitions(1, 2, family_index=0) + repetitions(3, 4, family_index=1), [[1, 2], [3, 4]]),
    (repetitions(3, 4, family_index=1) + repetitions(1, 2, family_index=0), [[1, 2], [3, 4]]),
    (repetitions(1, family_index=0, per_family_instance_index=0) +
     repetitions(3, family_index=0, per_family_instance_index=1), [[1], [3]]),
    (repetitions(1, family_index=0) + repetitions(2, family_index=0), [[1, 2]]),
    (repetitions(1, 2) + repetitions(3, 4), [[1, 2], [3, 4]]),
    (aggregates(1) + aggregates(3), [[1000], [3000]]),
    (without_run_type(1, 2) + without_run_type(3, 4), [[1, 2], [3, 4]]),
], ids=["families", "shuffled", "instances", "joined", "no-family", "aggregates", "no-run-type"])
def test_google_benchmarks_of_one_name_stay_apart(entries, wanted):
    found = read({"benchmarks": entries})
    assert {name: each["samples"] for name, each in found.items()} == dict(zip(["a", "a #2"],
                                                                               wanted))


@pytest.mark.parametrize("date, created", [
    ("2024-03-01T01:30:00+05:30", "2024-02-29T20:00:00Z"),
    ("2024-12-31T20:00:00.123456-0800", "2025-01-01T04:00:00Z"),
    ("2019-05-06T07:08:09.101112", "2019-05-06T07:08:09Z"),
    ("2018-05-06 07:08:09", "2018-05-06T07:08:09Z"),
    ("2015/03/17-18:40:25", "2015-03-17T18:40:25Z"),
])
def test_files_own_date_becomes_utc(date, created):
    for document in ({"context": {"date": date}, "benchmarks": repetitions(1)},
                     {"datetime": date, "machine_info": {},
                      "benchmarks": [{"name": "a", "stats": {"data": [1]}}]}):
        assert report("show", saved(document), env={"TZ": "JST-9"})["created"] == created


def nvbench_state(summaries, device=0, **keys):
    return {"device": device, "axis_values": [{"name": "T", "type": "string", "value": "F32"},
                                              {"name": "N", "type": "int64", "value": "1024"}],
            "summaries": [{"tag": f"nv/{tag}", "data": [{"name": "value", "value": str(value)}]}
                          for tag, value in summaries.items()], **keys}


def nvbench(states, gpu="GPU A"):
    return {"devices": [{"id": 0, "name": gpu}],
            "benchmarks": [{"name": name, "states": each} for name, each in states.items()]}


COLD = {"cold/sample_size": 500, "cold/time/cpu/mean": 9, "cold/time/gpu/mean": 2,
        "cold/time/gpu/stdev/relative": 0.25, "batch/time/gpu/mean": 1}


@pytest.mark.parametrize("head, key, name, result", [
    ({}, "results", "command", {"times": [1]}),
    ({"machine_info": {}}, "benchmarks", "name", {"stats": {"median": 1, "rounds": 1}}),
    ({}, "benchmarks", "name", {"real_time": 1, "time_unit": "ns"}),
    ({"devices": []}, "benchmarks", "name", {"states": [nvbench_state(COLD)]})])
def test_result_without_a_name_is_a_failed_row_and_not_lost(head, key, name, result):
    found = read({**head, key: [result, {**result, name: "a"}, result]})
    assert [each["status"] for each in found.values()] == ["ok", "failed", "failed"]


def test_nvbench_states_are_summaries():
    found = read(nvbench({
        "mean": [nvbench_state(COLD), nvbench_state(COLD, device=1)],
        "median": [nvbench_state({**COLD, "cold/time/gpu/median": 3,
                                  "cold/time/gpu/iqr/absolute": 1.349})],
        "cpu": [nvbench_state({"cpu_only/time/cpu/mean": 4, "cpu_only/sample_size": 7}, None)],
        "skips": [nvbench_state({}, is_skipped=True, skip_reason="too large")]}))
    assert found.pop("skips/N=1024/T=F32")["reason"] == "too large"
    assert {name: summary_of(each) for name, each in found.items()} == {
        "mean/N=1024/T=F32": [2, 500, 0.5], "mean/N=1024/T=F32/device=1": [2, 500, 0.5],
        "median/N=1024/T=F32": [3, 500, 1], "cpu/N=1024/T=F32": [4, 7, None]}


def test_nvbench_before_its_format_had_a_version():
    summaries = {"Number of Samples (Cold)": "500", "Average GPU Time (Cold)": 2,
                 "GPU Relative Standard Deviation (Cold)": "0.25"}
    found = read(nvbench({"a": {"Device=0 N=2^10": {
        "device": 0, "axis_values": {"N": {"type": "int64", "value": 1024}},
        "summaries": {title: {"value": {"value": value}} for title, value in summaries.items()}}}}))
    assert summary_of(found["a/N=1024"]) == [2, 500, 0.5]


def test_nvbench_on_another_gpu_is_another_machine():
    files = [saved(nvbench({"a": [nvbench_state(COLD)]}, gpu), gpu) for gpu in ("A", "B")]
    [difference] = report("compare", *files, "--gate", status=3)["differences"]
    assert (difference["field"], difference["values"]) == ("GPU model", ["A", "B"])


def test_real_llama_bench_file():
    tests = json.loads((DATA / "llama-bench.json").read_text())
    document = report("show", DATA / "llama-bench.json")
    assert {name: (each["samples"], each["unit"], each["better"])
            for name, each in rows(document).items()} == {
        f"{name}/model=tiny.gguf/threads={test['n_threads']}":
            (test["samples_ts"], "tok/s", "higher")
        for name, test in zip(["pp16", "tg4"] * 2, tests)}
    assert document["created"] == tests[0]["test_time"]
    assert document["machine"]["cpu"]["model"] == "Example CPU"
    assert read("".join(json.dumps(test) + "\n" for test in tests)) == rows(document)
    assert list(read(tests[0])) == ["pp16/model=tiny.gguf/threads=1"]


def test_llama_bench_setting_is_an_axis_where_it_varies():
    saved([{"model_filename": "C:\\models\\m.gguf", "n_threads": 4, "n_batch": 512,
            "flash_attn": flash, "n_prompt": 8, "n_gen": 2, "n_depth": 64,
            "samples_ts": around(rate)} for flash, rate in ((False, 100), (True, 50))])
    assert verdicts("in.json", "--by=flash_attn") == {
        tuple(f"pp8+tg2 @ d64/flash_attn={flash}/model=m.gguf/threads=4" for flash in (0, 1)):
            "slower"}


def llama_test(**changes):
    return {"model_filename": "m.gguf", "model_type": "7B Q4", "n_batch": 512, "n_prompt": 8,
            "n_gen": 0, "samples_ts": around(100), **changes}


def test_llama_bench_models_of_one_file_name_are_told_apart():
    assert list(read([llama_test(model_filename=f"/models/{kind}/m.gguf")
                      for kind in ("q4", "q8")])) == [
        "pp8/model=q4%2Fm.gguf", "pp8/model=q8%2Fm.gguf"]
    files = saved([llama_test()], "a"), saved([llama_test(model_type="7B Q8")], "b")
    assert "the model changed" in tbench("compare", *files, "--gate", status=3).stderr


def test_llama_bench_setting_that_changed_between_files_is_shown():
    files = saved([llama_test()], "a"), saved([llama_test(n_batch=64)], "b")
    [difference] = report("compare", *files)["differences"]
    assert (difference["field"], difference["values"]) == ("n_batch", ["512", "64"])


def test_llama_bench_table_is_refused_with_its_fix():
    table = "| model | test |  t/s |\n| --- | --: | --: |\n| toy | pp512 | 170.00 ± 1.50 |\n"
    assert "-o json" in tbench("show", saved(table), status=2).stderr


@pytest.mark.parametrize("text", [
    "BenchmarkA-2   \tdone done     100\t  5.5 p99-ns\n",
    "doneBenchmarkA-2   \tdone10000000\t  5.5 p99-ns\n",
    "BenchmarkA-2   \tread 10 20 files\nread 30 40 files\n     100\t  5.5 p99-ns\n",
    "BenchmarkA-2   \t" + "word " * 500 + "100\t  5.5 p99-ns\n"])
def test_go_result_survives_what_the_benchmark_prints(text):
    assert {name: each["samples"] for name, each in read(text).items()} == {
        "BenchmarkA/metric=p99-ns/threads=2": [5.5]}


@pytest.mark.parametrize("rest", ["", "goos: linux\npkg: p\nBenchmarkB \t1\t2 ns/op\n"])
def test_go_failure_before_the_header_has_its_package(rest):
    found = read(f"--- FAIL: BenchmarkA\n{rest}FAIL\nexit status 1\nFAIL\tp\t0.1s\n")
    assert [name for name, each in found.items() if each["status"] == "failed"] == [
        "p.BenchmarkA/threads=1"]


@pytest.mark.parametrize("unit", ["gc-ms/s", "errors/s", "hits/op", "allocs/s", "saved-bytes"])
def test_go_unit_that_could_be_guessed_backwards_is_not_judged(unit):
    assert [each["status"] for each in read(f"BenchmarkA 1 2 {unit}\n").values()] == ["skipped"]


def test_real_go_output():
    document = report("show", DATA / "go-test.txt")
    found = {name.removeprefix("example.com%2Fdemo%2F"): each
             for name, each in rows(document).items()}
    assert [name for name, each in found.items() if each["status"] == "failed"] == [
        "broken.BenchmarkFails/threads=1", "nobuild"]
    for threads in (1, 2):
        fill = "sum.BenchmarkFill/%ssize=64/threads=" + str(threads)
        assert found[fill % "metric=B%2Fop/"]["samples"] == [64, 64]
        assert [(found[fill % metric]["unit"], found[fill % metric]["better"])
                for metric in ("", "metric=MB%2Fs/")] == [("ns", "lower"), ("MB/s", "higher")]
        for package in ("sum", "broken"):
            assert len(found[f"{package}.BenchmarkTalks/threads={threads}"]["samples"]) == 2
    assert document["machine"]["cpu"]["model"] == "Example CPU"


def test_go_json_events_read_as_their_text():
    text = (DATA / "go-test.txt").read_text()
    events = [{"Action": "output", "Package": "p", "Output": text[i:i + 50]}
              for i in range(0, len(text), 50)]
    assert read("\n".join(map(json.dumps, events))) == read(text)


@pytest.mark.parametrize("name, wanted", [
    ("BenchmarkA", "BenchmarkA/threads=1"),
    ("BenchmarkA/big/n=2-16", "BenchmarkA%2Fbig/n=2/threads=16"),
    ("BenchmarkA/bytes-65536", "BenchmarkA%2Fbytes-65536/threads=1"),
    ("BenchmarkA/threads=4-8", "BenchmarkA/gomaxprocs=8/threads=4"),
    ("BenchmarkA/n=1/n=2-8", "BenchmarkA%2Fn=2/n=1/threads=8"),
])
def test_go_names_become_axes(name, wanted):
    assert read(f"{name} \t 100\t 2.5 ns/op\r\n")[wanted]["samples"] == [2.5]


def test_go_units_get_a_direction_or_are_skipped():
    found = read("Unit hits better=higher\nBenchmarkA 1 2 p99-ns 3 req/s 4 B/item 5 hits 6 score\n")
    assert {each["unit"]: each["better"] if each["status"] == "ok" else each["status"]
            for each in found.values()} == {"p99-ns": "lower", "req/s": "higher", "B/item": "lower",
                                            "hits": "higher", "score": "skipped"}


@pytest.mark.parametrize("ending", ["BenchmarkA-2 \t--- FAIL: BenchmarkA-2\n",
                                    "panic: boom\nexit status 2\nFAIL\tp\t0.1s\n"])
def test_go_run_that_broke_does_not_pass(ending):
    good = "pkg: p\n" + "".join(f"BenchmarkA-2 100 {time} ns/op\n" for time in around(5))
    tbench("compare", saved(good, "a"), "a", "--gate")
    tbench("compare", "a", saved(good + ending, "b"), "--gate", status=3)


@pytest.mark.parametrize("text", [
    "command,mean\nsleep,1\n", '"name","time"\n"a",1\n', "[12:00:01] start\n", "[ 50%] Building\n",
    "Benchmark 1: sleep 1\n  Time (mean): 1 s\n", "<?xml version='1.0'?><a/>", "{name} ran\n",
    '{"results": [{"name": "a", "score": 1}]}', '{"results": [{"command": "a", "passed": true}]}',
    '{"benchmarks": [{"name": "a", "values": [1]}]}', '{"benchmarks": {"a": 1}}',
    '{"machine_info": {}, "benchmarks": [{"name": "a"}]}', '{"level": 1}\n{"level": 2}\n',
])
def test_other_files_are_refused_with_the_list_of_what_is_read(text):
    stderr = tbench("show", saved(text), status=2).stderr
    assert "not a tbench report" in stderr and "damaged" not in stderr
    for tool in ("hyperfine", "pytest-benchmark", "Google Benchmark", "nvbench", "llama-bench",
                 "go test"):
        assert tool in stderr


@pytest.mark.parametrize("text", ["{", '{"results": [{"comm', '[\n  {\n    "n_gen": 1', "[\n",
                                  '{"n_gen": 1}\n{"n_g'])
def test_json_that_is_cut_short_is_called_that(text):
    assert "cut short" in tbench("show", saved(text), status=2).stderr


def test_go_text_has_the_limit_on_rows():
    saved("".join(f"BenchmarkA{i} 1 1 ns/op\n" for i in range(100_001)))
    assert "more rows than the limit" in tbench("show", "in.json", status=2).stderr
