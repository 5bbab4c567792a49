"""Plans, rounds and the report of a run."""
import statistics
from pathlib import Path

import pytest

from harness import (CPUS, FAULTY_BLAS, findings, library, load, not_under_tsan, on_terminal,
                     report, rows, start, tbench, wait_for)

QUICK = ["--iter", 500, "--axis=shape=chain", "--axis", "pool=steal,fifo,inline"]


def ids(*args, **options):
    return tbench("run", "--list", *args, **options).stdout.split()


def test_ids_leave_neutral_axes_out_and_sort_the_rest():
    assert ids("launch", "--threads=2", "--axis=pool=steal", "--axis=depth=3,4", "--iter=auto",
               "--axis=shape=chain", "--env=A=x/y") == [
        "launch/A=x%2Fy/pool=steal/threads=2", "launch/A=x%2Fy/depth=4/pool=steal/threads=2"]


def test_label_stands_for_its_path():
    assert ids("gemm", "--backend=cpu", "--threads=1", "--axis=dtype=f32", "--axis=size=1Ki",
               f"--axis=blas=mine={FAULTY_BLAS}") == [
        "gemm/backend=cpu/blas=mine/dtype=f32/size=1024/threads=1"]


def test_thread_words_become_counts_without_repeats():
    assert ids("launch", "--axis=pool=fifo", "--threads=auto, max, 1", "--axis=shape=chain",
               env={"TBENCH_CPU_LIMIT": "1"}) == ["launch/pool=fifo/threads=1"]


def test_launch_counts_its_tasks_and_threads():
    tbench("run", "launch", *QUICK, "--threads=1,3", "--rounds=3", "--label=mine", "-o", "r.json")
    document = load("r.json")
    assert (document["kind"], document["complete"], document["label"]) == ("run", True, "mine")
    assert len(document["results"]) == 6
    for row in document["results"]:
        assert len(row["samples"]) == 3
        assert row["median"] == statistics.median(row["samples"]) > 0
        assert row["counters"]["tasks"] == 500 * 3 * 3
        assert row["counters"]["peak_rss_bytes"] > 1e5


@not_under_tsan
def test_submitter_is_outside_the_pool():
    document = report("run", "launch", *QUICK, "--threads=3", "--rounds=1")
    assert [row["counters"]["threads_seen"] for row in document["results"]] == [4, 4, 1]


def test_show_prints_what_run_printed():
    printed = tbench("run", "launch", *QUICK, "--threads=1,2", "--rounds=6", "-o", "r.json").stdout
    assert "speed-up" in printed and "1.00×" in printed and "±" in printed
    assert tbench("show", "r.json").stdout == printed
    assert tbench("show", "r.json", "--json").stdout == Path("r.json").read_text()


def test_count_above_the_budget_is_measured_with_a_finding():
    document = report("run", "launch", *QUICK, f"--threads={len(CPUS) + 1}", "--rounds=1")
    assert {row["status"] for row in document["results"]} == {"ok"}
    assert findings(document)["threads-exceed-quota"]["severity"] == "warning"


def test_progress_shows_only_on_a_terminal():
    args = ["run", "launch", *QUICK, "--threads=1", "--rounds=2"]
    assert b"round 2 of 2, about " in on_terminal(*args)
    assert b"round 2" not in on_terminal(*args, "--quiet")
    assert tbench(*args).stderr == ""


def test_each_observation_is_a_process_and_rounds_are_shuffled():
    # More threads than the budget, so that no observation is repeated on a busy machine.
    tbench("run", "gemm", "--backend=cpu", "--threads=2", "--axis=size=4", "--axis=dtype=f32",
           f"--axis=blas={FAULTY_BLAS}", "--env=FAULT=a,b,c,d,e", "--rounds=6",
           env={"FAULT_LOG": "log", "TBENCH_CPU_LIMIT": 1})
    pids, cases = zip(*map(str.split, Path("log").read_text().splitlines()))
    rounds = [cases[i:i + 5] for i in range(0, 30, 5)]
    assert len(set(pids)) == 30
    assert all(sorted(each) == list("abcde") for each in rounds)
    assert len(set(rounds)) > 1


# Each would bind or cap the threads, or change the work, of a case whose id does not say so.
LEFTOVERS = {
    "OMP_PROC_BIND": "true", "OMP_PLACES": "cores", "GOMP_CPU_AFFINITY": CPUS[0],
    "KMP_AFFINITY": "compact", "KMP_HW_SUBSET": "1t", "OMP_THREAD_LIMIT": 1, "OMP_DYNAMIC": "true",
    "MKL_NUM_THREADS": 1, "MKL_DOMAIN_NUM_THREADS": "MKL_DOMAIN_ALL=1", "BLIS_NUM_THREADS": 1,
    "BLIS_NT": 1, "BLIS_JC_NT": 1, "BLIS_PC_NT": 1, "BLIS_IC_NT": 1, "BLIS_JR_NT": 1,
    "BLIS_IR_NT": 1, "CUDA_LAUNCH_BLOCKING": 1, "NVIDIA_TF32_OVERRIDE": 0,
    "CUBLAS_EMULATE_SINGLE_PRECISION": 1, "CUBLAS_EMULATE_DOUBLE_PRECISION": 1}


def environment_of_the_measuring_process(*args, env):
    """The BLAS logs the process that has loaded it and then hangs, which leaves time to look."""
    log = Path("log")
    process = start("run", "gemm", "--backend=cpu", "--threads=1", "--axis=size=4",
                    "--axis=dtype=f32", f"--axis=blas={FAULTY_BLAS}", *args,
                    env={**env, "FAULT": "hang", "FAULT_LOG": log})
    try:
        pid = wait_for(lambda: log.exists() and log.read_text().split())[0]
        entries = Path(f"/proc/{pid}/environ").read_text().split("\0")
    finally:
        process.kill()
        process.communicate()
    return dict(entry.split("=", 1) for entry in entries if entry)


def test_measuring_process_does_not_inherit_variables_that_would_change_the_case():
    seen = environment_of_the_measuring_process(env={**LEFTOVERS, "OMP_WAIT_POLICY": "passive"})
    assert [name for name in LEFTOVERS if name in seen] == []
    assert seen["OMP_WAIT_POLICY"] == "passive"


def test_measuring_process_gets_a_binding_that_the_case_asks_for():
    seen = environment_of_the_measuring_process("--env=OMP_PROC_BIND=close", env=LEFTOVERS)
    assert seen["OMP_PROC_BIND"] == "close"


@not_under_tsan
@pytest.mark.parametrize("build, ran", [("pthread", 2), ("openmp", 2), ("serial", 1)])
def test_gemm_records_the_library_and_the_threads_that_ran(build, ran):
    path = library(f"openblas-{build}/libopenblas.so.0")
    document = report("run", "gemm", "--backend=cpu", "--threads=2", "--rounds=1",
                      "--axis=size=16,256", f"--axis=blas=b={path}")
    for name, row in rows(document).items():
        assert row["details"]["blas_path"] == str(path.resolve())
        assert row["details"]["blas_threading"] == build
        assert row["details"]["blas_version"].startswith("0.") and row["details"]["blas_kernel"]
        # OpenBLAS keeps small products on one thread, whatever it was told.
        assert row["counters"]["threads_ran"] == (1 if "size=16/" in name else ran)
    assert ("blas-threads-clamped" in findings(document)) == (build == "serial")
