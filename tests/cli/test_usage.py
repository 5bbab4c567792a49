"""Bad input gets status 2 and a remedy."""
import subprocess

import pytest

from harness import TBENCH, not_sanitized, tbench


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
