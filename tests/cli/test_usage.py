"""Bad input gets status 2 and a remedy."""
import re
import subprocess

import pytest

from harness import TBENCH, needs_two_cpus, not_sanitized, report, tbench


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


def test_help_shows_the_defaults_that_a_run_takes():
    text = tbench("run", "--help").stdout
    rounds, margin = (float(re.search(rf"{option} \w+\n.*\(default: ([\d.]+)", text)[1])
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
    [row] = report("run", "--threads=1", "--rounds=1", "--env=workers=7", "--metric=n::higher=.+",
                   "--", "printenv", "workers")["results"]
    assert (row["id"], row["median"]) == ("command/env.workers=7/metric=n/threads=1", 7)


@needs_two_cpus
@pytest.mark.parametrize("axis", ["streams", "callers", "numa"])
def test_programs_own_axis_does_not_change_its_cpus(axis):
    [row] = report("run", "--threads=1", "--rounds=1", "--axis=placement=compact",
                   f"--axis={axis}=2", "--", "true")["results"]
    assert row["details"]["cpus"].isdigit()
