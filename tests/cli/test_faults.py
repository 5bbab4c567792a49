"""Faults, each injected: the message, the status, and that nothing is lost or left."""
import os
import resource
import signal
from pathlib import Path

import pytest

from harness import (FAULTY_BLAS, is_alive, load, not_sanitized, parse, report, start, tbench,
                     wait_for)

GEMM = ["gemm", "--backend=cpu", "--threads=1", "--axis=size=8", "--axis=dtype=f32",
        f"--axis=blas=double={FAULTY_BLAS}"]
LAUNCH = ["launch", "--threads=1", "--iter=100", "--rounds=1", "--axis=pool=fifo"]


def workers():
    return [int(line.split()[0]) for line in Path("log").read_text().splitlines()] \
        if Path("log").exists() else []


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


@pytest.mark.parametrize("fault, reason", [
    ("crash", "signal 11 (Segmentation fault); it printed: last words"),
    ("hang", "timed out after 2 s"),
    ("wrong", "wrong product"),
    ("idle", "wrong product"),
    ("stop", "was stopped by signal"),
    ("sigint", "was killed by signal 2"),
    ("exit", "before it answered"),
])
def test_bad_worker_fails_only_its_own_case(fault, reason):
    done = tbench("run", *GEMM, f"--env=FAULT={fault},none", "--rounds=2", "--timeout=2", "--json",
                  env={"FAULT_LOG": "log"}, status=3)
    bad, good = parse(done.stdout)["results"]
    assert (bad["status"], bad["samples"], bad["median"]) == ("failed", [], None)
    assert reason in bad["reason"] and reason in done.stderr
    assert len(good["samples"]) == 2
    assert not any(map(is_alive, workers()))


def test_library_that_prints_does_not_reach_the_report():
    assert report("run", *GEMM, "--env=FAULT=print", "--rounds=1")["results"][0]["status"] == "ok"


def test_file_that_is_no_blas():
    Path("text.so").write_text("hello")
    done = tbench("run", *GEMM[:-1], "--axis=blas=text.so", status=3)
    assert "cannot load the BLAS" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("existing", [False, True])
def test_c27_interruption_keeps_finished_rounds_and_any_old_report(ending, existing):
    if existing:
        Path("r.json").write_text("the complete report")
    process = start("run", *GEMM, "--rounds=9999", "-o", "r.json", env={"FAULT_LOG": "log"})
    wait_for(lambda: len(workers()) >= 3)
    process.send_signal(ending)
    process.communicate()
    assert process.returncode == -ending
    document = load("r.partial.json" if existing else "r.json")
    assert document["complete"] is False
    assert len(document["results"][0]["samples"]) >= 2
    assert not existing or Path("r.json").read_text() == "the complete report"
    assert not any(map(is_alive, workers()))


def test_sigkill_leaves_no_worker_and_no_file():
    process = start("run", *GEMM, "-o", "r.json", env={"FAULT_LOG": "log", "FAULT": "hang"})
    [worker] = wait_for(workers)
    process.kill()
    process.communicate()
    wait_for(lambda: not is_alive(worker))
    assert os.listdir() == ["log"]


def test_c27_missing_folder_fails_before_measuring():
    done = tbench("run", *GEMM, "-o", "no/r.json", env={"FAULT_LOG": "log"}, status=3)
    assert "create its folder" in done.stderr
    assert not workers()


def test_c27_full_disk_still_prints_and_writes_the_other_files():
    done = tbench("run", *LAUNCH, "-o", "/dev/full", "-o", "r.json", status=3)
    assert "No space left" in done.stderr and "fifo" in done.stdout
    assert load("r.json")["complete"]


def test_write_that_fails_halfway_keeps_the_old_file():
    Path("r.json").write_text("old")
    done = tbench("run", *LAUNCH, "-o", "r.json", status=3,
                  preexec_fn=limit(resource.RLIMIT_FSIZE, 500))
    assert "cannot write r.json" in done.stderr
    assert os.listdir() == ["r.json"] and Path("r.json").read_text() == "old"


def test_closed_pipe_still_writes_the_file():
    reading, writing = os.pipe()
    os.close(reading)
    done = tbench("run", *LAUNCH, "-o", "r.json", stdout=writing, status=3)
    assert "Broken pipe" in done.stderr
    assert load("r.json")["complete"]


def test_output_goes_through_a_link():
    os.symlink("real.json", "link.json")
    tbench("probe", "-o", "link.json")
    assert Path("link.json").is_symlink() and load("real.json")["kind"] == "probe"


@not_sanitized
@pytest.mark.parametrize("case", ["launch --axis=pool=steal,fifo",
                                  "gemm --backend=cpu --axis=size=256 --axis=dtype=f32"])
def test_c22_threads_that_cannot_start_are_counted(case):
    def allow_few_stacks():
        limit(resource.RLIMIT_STACK, 1 << 30)()
        limit(resource.RLIMIT_AS, 7 << 29)()
    document = report("run", *case.split(), "--threads=8", status=3, preexec_fn=allow_few_stacks)
    for row in document["results"]:
        assert row["status"] == "failed" and "only 3 of " in row["reason"]


@not_sanitized
def test_tight_memory_is_an_error():
    document = report("run", "gemm", "--backend=cpu", "--threads=1", "--axis=size=8192",
                      "--axis=dtype=f64", status=3, preexec_fn=limit(resource.RLIMIT_AS, 600 << 20))
    assert "cannot allocate 1.50 GiB" in document["results"][0]["reason"]
