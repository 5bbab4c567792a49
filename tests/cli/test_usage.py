"""Options take what people type, and bad input gets status 2 and a remedy."""
import json
import re
import subprocess
from pathlib import Path

import pytest

from harness import TBENCH, needs_two_cpus, not_sanitized, report, rows, tbench
from made_up import machine, row, write


@pytest.mark.parametrize("args, remedy", [
    ("prob", "did you mean probe?"),
    ("run --thread 2", "did you mean --threads?"),
    ("run lanuch", "did you mean launch?"),
    ("run --axis pool=stael", "did you mean steal?"),
    ("run --axis szie=4", "did you mean size?"),
    ("run --threads atuo", "did you mean auto?"),
    ("run --format jsno", "did you mean json?"),
    ("run -o jsno:x", "did you mean json?"),
    ("probe --threads 2", "it belongs to tbench run"),
    ("probe extra", "see tbench probe --help"),
    ("run --threads", "write --threads LIST"),
    ("run -o --json", "write --output"),
    ("run --threads 8-1", "write it as 1-8"),
    ("run --threads 0", "from 1 to 4096"),
    ("run --threads 1 --threads 2", "in one list"),
    ("run --rounds 0", "from 1 to"),
    ("run --timeout nan", "give a number"),
    ("run --axis size", "--axis size=256,512"),
    ("run launch --axis size=4", "choose from"),
    ("run --axis blas=/no/such.so", "LABEL=PATH"),
    ("run --json=yes", "write just --json"),
    ("run --filter (", "grep -E"),
    ("run --filter nothing", "--list"),
    ("run --threads 1-4096 --axis size=1-4096", "shorten the lists"),
    ("show", "tbench show REPORT"),
    ("show absent.json", "a file that you may read"),
    ("compare", "tbench compare"),
])
def test_bad_usage_names_the_remedy(args, remedy):
    done = tbench(*args.split(), status=2)
    assert done.stdout == ""
    assert done.stderr.startswith("error: ")
    assert remedy in done.stderr.split("  fix: ")[1]


def test_help_and_version():
    assert "compare" in tbench("--help").stdout
    assert "--benchmark-iter" in tbench("run", "--help").stdout
    assert tbench("help", "run").stdout == tbench("run", "-h").stdout
    assert tbench("--version").stdout.startswith("tbench 0.")
    assert "Usage" in tbench(status=2).stderr


@not_sanitized
def test_executable_links_no_runtime():
    needed = subprocess.check_output(["readelf", "-d", TBENCH], text=True)
    assert "libhwloc" in needed
    assert not any(name in needed for name in ("blas", "omp", "stdc++", "cuda", "tbb"))


def test_help_starts_with_examples_and_groups_the_options_by_task():
    text = tbench("run", "--help").stdout
    places = [text.index(part) for part in ("Examples:", "What to measure:", "  --rounds",
                                            "Judging:", "  --gate", "Output:", "  --json")]
    assert places == sorted(places)
    for line in re.findall(r"^  tbench run (.*)", text, re.M):
        tbench("run", "--list", *line.split(), env={"CUDA_VISIBLE_DEVICES": ""})


def test_help_shows_the_defaults_that_a_run_takes():
    text = tbench("run", "--help").stdout
    rounds, margin = (float(re.search(rf"{option} \S+\n.*\(default: ([\d.]+)", text)[1])
                      for option in ("--rounds", "--margin"))
    document = report("run", "--threads=1", "--", "true")
    assert document["run"]["rounds"] == rounds == 10
    tbench("probe", "-o", "p.json")
    assert 100 * report("compare", "p.json", "p.json")["judging"]["margin"] == margin == 5


def planned(*args):
    return tbench("run", "--list", *args).stdout.split()


def test_variable_is_never_taken_for_an_axis_of_the_same_name():
    launch = ["launch", "--threads=1", "--axis=shape=chain"]
    assert planned(*launch, "--env=pool=fifo") == [
        name.replace("launch/", "launch/env.pool=fifo/") for name in planned(*launch)]
    assert planned("--threads=1", "--env=threads=3", "--axis=a=1", "--env=a=2", "--", "p") == [
        "command/a=1/env.a=2/env.threads=3/threads=1"]
    [case] = report("run", "--threads=1", "--rounds=1", "--env=workers=7", "--metric=n::higher=.+",
                    "--", "printenv", "workers")["results"]
    assert (case["id"], case["median"]) == ("command/env.workers=7/metric=n/threads=1", 7)


@needs_two_cpus
@pytest.mark.parametrize("axis", ["streams", "callers", "numa"])
def test_programs_own_axis_does_not_change_its_cpus(axis):
    [case] = report("run", "--threads=1", "--rounds=1", "--axis=placement=compact",
                    f"--axis={axis}=2", "--", "true")["results"]
    assert case["details"]["cpus"].isdigit()


def fleet_options(hosts):
    node = write("node.json", [row("A", 100)], machine=machine(hostname="reported"))
    return ["--fleet", node, node, "--hosts", hosts]


def hosts_read(hosts, **options):
    return " ".join(report("compare", *fleet_options(hosts), **options)["fleet"]["silent"])


@pytest.mark.parametrize("text, hosts", [
    ("n0 n1\tn9", "n0 n1 n9"),
    ("n0,n1, n9,", "n0 n1 n9"),
    ('"n0";"n1"', "n0 n1"),
    ("n[8-11]", "n8 n9 n10 n11"),
    ("n[01-03,07],gpu[1-2]-ib", "n01 n02 n03 n07 gpu1-ib gpu2-ib"),
    ("r[1-2]n[099-100].lab x[1, 3]:4", "r1n099.lab r1n100.lab r2n099.lab r2n100.lab x1 x3"),
    ("n0 slots=8 max_slots=8\nme@n1 slots = 8 // spare\nn2", "n0 n1 n2"),
    ("n0 slots=2,n1 slots=2 n2", "n0 n1 n2"),
    ("n0:4\nn1:4 binding=user:0,2-3 ifhn=n1-ib\nn2:2,n3:2", "n0 n1 n2 n3"),
    ("n0\nn0\nn1\nn1\nn0\n", "n0 n1"),
    ("n0 4 all.q@n0 UNDEFINED\nn1 2 all.q@n1 0,0:0,1\nn2 1 a@n2 <NULL>", "n0 n1 n2"),
    ("n0 4 n1 4 10.0.0.2 4", "n0 n1 10.0.0.2"),
    ("101,102 103", "101 102 103"),
    ("# rack [1\r\n\r\n  n0 # n5 is away\r\nn1#old\rn2", "n0 n1 n2"),
])
def test_host_lists_of_batch_systems_and_launchers_are_read(text, hosts):
    Path("hosts").write_bytes(text.encode("utf-8-sig"))
    assert hosts_read("hosts") == hosts
    assert hosts_read("-", input=text) == hosts
    assert hosts_read(text.replace("//", "#")) == hosts


@pytest.mark.parametrize("word, cause", [
    ("n[0-3", "never closed"),
    ("n0-3]", "not a host's name"),
    ("n[3-0]", "write it as 0-3"),
    ("n[]", "other than numbers"),
    ("n[1,]", "other than numbers"),
    ("n[a-c]", "other than numbers"),
    ("n[1-2-3]", "other than numbers"),
    ("n[[1-2]]", "other than numbers"),
    ("n[0-18446744073709551615]", "more than 250000 hosts"),
    ("n[0-999][0-999][0-999]", "more than 250000 hosts"),
    pytest.param("n" + "[1]" * 10000, "not a host's name", id="endless brackets"),
    ("NodeName=n0", "not a host's name"),
    ("4*n0", "not a host's name"),
    ("fe80::1", "not a host's name"),
    ("me@", "not a host's name"),
])
def test_malformed_host_list_is_refused_with_its_line(word, cause):
    Path("hosts").write_text(f"n0\r\n{word}\r\n")
    said = tbench("compare", *fleet_options("hosts"), status=2).stderr
    assert f'hosts: line 2: "{word[:100]}"' in said and cause in said and "fix: " in said


APP = ".%2Fbuild%2Fapp"


def write_app(path="app.json", others=("other",), **changes):
    results = [row(APP, 100, benchmark="app", **changes), *(row(name, 100) for name in others)]
    return write(path, results)


@pytest.mark.parametrize("pattern", ["build/app", r"^\./build/app$", "build%2Fapp"])
def test_filters_match_an_id_as_typed_and_as_stored(pattern):
    app = write_app()
    for option, kept in (("--filter", APP), ("--exclude", "other")):
        assert list(rows(json.loads(tbench("show", app, option, pattern, "--json").stdout))) == [
            kept]
        compared = report("compare", app, app, option, pattern)["comparisons"]
        assert [each["id"] for each in compared] == [kept]


def test_run_filters_by_typed_values_and_lists_stored_ids():
    program = ["--threads=1", "--axis=v=a/b,5%,%2F", "--", "p", "{v}"]
    assert planned("--filter=v=a/b", *program) == ["command/threads=1/v=a%2Fb"]
    assert planned("--exclude=a/b", "--exclude=v=5%$", *program) == ["command/threads=1/v=%252F"]


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_people_see_ids_as_typed(name):
    grid = [row(f"{APP}/streams={streams}", 100, benchmark="grid") for streams in (1, 2)]
    advice = {"id": "advised%2Fapp", "axis": "threads", "value": 2, "headline": True}
    write("app.json", [row(APP, 100, benchmark="app"),
                       row("lost%2Fapp", [], benchmark="app", status="failed", reason="crashed"),
                       *grid], recommendations=[advice])
    shown = tbench("show", "app.json", "--format", name).stdout
    assert "./build/app" in shown and "lost/app" in shown and "advised/app" in shown
    assert "%2F" not in shown


@pytest.mark.parametrize("name", ["json", "csv", "junit", "gbench", "bencher", "gha-smaller"])
def test_programs_see_ids_as_stored(name):
    assert APP in tbench("show", write_app(), "--format", name).stdout


@pytest.mark.parametrize("option", ["--filter", "--exclude"])
@pytest.mark.parametrize("command", ["show app.json", "compare app.json app.json",
                                     "run --list --threads=1 --axis=v=app,other -- p {v}"])
def test_each_pattern_that_matches_nothing_is_named(command, option):
    write_app()
    name, *rest = command.split()
    done = tbench(name, option, "app", option, "ap+", option, "tpyo", *rest)
    [warning] = [line for line in done.stderr.splitlines() if "matches no" in line]
    assert f'{option} "tpyo"' in warning and "see their ids with tbench" in warning


def test_pattern_that_matches_only_a_baselines_row_is_not_named():
    old = write_app("old.json", others=["retired"])
    done = tbench("compare", "--baseline", old, write_app(others=[]), "--exclude=retired")
    assert "matches no" not in done.stderr


@pytest.mark.parametrize("option", ["--filter=tpyo", "--exclude=."])
def test_show_of_no_row_warns_and_fails_under_strict(option):
    assert "leave no row" in tbench("show", write_app(), option).stderr
    assert "leave no row" in tbench("show", write_app(), option, "--strict", status=1).stderr
    tbench("show", write_app(), "--exclude=tpyo", "--strict")


@pytest.mark.parametrize("better, unit, reciprocal_unit, value", [
    ("lower", "ms", "1/s", 250),
    ("lower", "ns", "1/s", 250e6),
    ("lower", "MiB", "1/MiB", 0.25),
    ("lower", "ms/token", "token/ms", 0.25),
    ("higher", "GFLOP/s", "s/GFLOP", 0.25),
    ("higher", "1/s", "s", 0.25),
    ("higher", "GB/s/core", "1/(GB/s/core)", 0.25),
    ("higher", "", "1/value", 0.25),
])
def test_action_file_with_no_row_of_its_direction_has_reciprocals(better, unit, reciprocal_unit,
                                                                  value):
    write("r.json", [row("A", [2, 4, 4, 4, 4, 5], unit=unit, better=better),
                     row("zero", [0] * 6, unit=unit, better=better)])
    name = "gha-bigger" if better == "lower" else "gha-smaller"
    [entry] = json.loads(tbench("show", "r.json", "--format", name).stdout)
    assert (entry["name"], entry["unit"], entry["value"]) == ("A", reciprocal_unit, value)
    # The interval reaches down to half the median, so its reciprocal reaches up to twice the value.
    assert float(entry["range"].removeprefix("± ")) == value


@pytest.mark.parametrize("result, cause", [
    (row("A", [], status="skipped", reason="no GPU"), "A: no GPU"),
    (row("A", [0] * 6), "no positive reciprocal"),
])
def test_action_file_with_no_entry_is_an_error(result, cause):
    done = tbench("show", write("r.json", [result]), "--format=gha-bigger", status=3)
    assert done.stdout == "" and cause in done.stderr
    tbench("show", "r.json", "-o", "gha-bigger:action.json", "-o", "kept.csv", status=3)
    assert not Path("action.json").exists() and Path("kept.csv").exists()


@pytest.mark.parametrize("command", [["probe"], ["watch", "--", "true"]])
def test_commands_without_rows_only_warn_of_an_empty_action_file(command):
    done = tbench(command[0], "--format=gha-smaller", *command[1:])
    assert "rejects an empty list" in done.stderr
