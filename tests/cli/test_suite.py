"""The thread suite on real runtimes and libraries, and the choice of CPUs on saved machines."""
import os
import re
import shutil
import subprocess

import pytest

from harness import (BUILD, CPUS, NO_GPU, TBENCH, environment, findings, library, needs_two_cpus,
                     not_sanitized, parse, report, rows)
from trees import hybrid, tree

ONCE = ["--rounds=1", "--threads=2"]


def planned(root, *args):
    lines = subprocess.check_output([BUILD / "tests/helpers/plan", root, *args], text=True,
                                    env=environment()).splitlines()
    return dict(line.split("\t") for line in lines)


@not_sanitized
def test_default_run_covers_all_eight_benchmarks():
    document = report("run", *ONCE, env=NO_GPU)
    measured = [row for row in document["results"] if row["status"] == "ok"]
    assert {row["benchmark"] for row in measured} == {
        "launch", "wake", "forkjoin", "gemm", "triad", "callers", "streams", "workspace"}
    assert all(row["counters"]["threads_seen"] and row["median"] > 0 for row in measured)
    assert not any("aten" in row["id"] for row in document["results"])
    assert [row["status"] for row in document["references"]] == ["ok"] * 3


@pytest.mark.parametrize("pool", ["steal", "fifo", *(
    pytest.param(name, marks=not_sanitized) for name in ("openmp", "libomp", "tbb", "aten"))])
def test_every_pool_runs_every_pool_benchmark(pool):
    module = BUILD / f"src/backend/pool/modules/{pool}.so"
    if pool not in ("steal", "fifo") and not module.exists():
        pytest.skip(f"the {pool} module is not built")
    chain, tree_shape, wake, forkjoin = report(
        "run", "launch", "wake", "forkjoin", *ONCE, "--iter=5001", "--axis=grain=1001",
        "--axis=idle=100", f"--axis=pool={pool}")["results"]
    assert (chain["counters"]["tasks"], tree_shape["counters"]["tasks"]) == (45009, 15003)
    assert wake["counters"]["p99_ns"] >= wake["median"] and wake["counters"]["idle_cpus"] > 0
    assert 0 <= forkjoin["counters"]["caller_share"] <= 1
    if pool in ("openmp", "libomp"):
        assert 0 <= chain["counters"]["inline_share"] <= 1
        assert ("libgomp" if pool == "openmp" else "libomp") in chain["details"]["runtime_path"]


def test_absent_module_is_a_skip_that_names_the_package():
    shutil.copy(TBENCH, "tbench")
    args = ["./tbench", "run", "launch", "--iter=10", "--json", *ONCE]
    done = subprocess.run(args, env=environment(), capture_output=True, text=True, check=True)
    assert "libtbb-dev" in rows(parse(done.stdout))["launch/iter=10/pool=tbb/threads=2"]["fix"]
    assert subprocess.run([*args, "--axis=pool=fifo,tbb"], capture_output=True).returncode == 3


@not_sanitized
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="it reads x86 code")
def test_peak_loops_keep_their_sums_in_registers():
    """A peak that is too low flatters every share of it."""
    compiled = BUILD / "src/libtbench.a.p/backend_blas_fma.c.o"
    code = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", compiled], text=True)
    assert len(re.findall(r"vfmadd\w+ +%zmm", code)) >= 20
    assert len(re.findall(r"vfmadd\w+ +%ymm", code)) >= 12


def test_triad_outgrows_the_caches():
    document = report("run", "triad", "--backend=cpu", *ONCE)
    caches = document["machine"]["cpu"]["caches"]
    last = sum(each["bytes"] * each["instances"] for each in caches
               if each["level"] == max(cache["level"] for cache in caches))
    assert document["results"][0]["counters"]["bytes"] >= 3 * 4 * last - 24


@not_sanitized
def test_blis_by_path():
    [row] = report("run", "gemm", "--backend=cpu", *ONCE, "--axis=size=256", "--axis=dtype=f64",
                   f"--axis=blas={library('blis-openmp/libblis.so.4')}")["results"]
    assert (row["details"]["blas_name"], row["counters"]["blas_threads"]) == ("BLIS", 2)


@not_sanitized
def test_numpy_wheels_decorated_names_and_wide_integers():
    [row] = report("run", "gemm", "--backend=cpu", *ONCE, "--axis=size=9", "--axis=dtype=f32",
                   f"--axis=blas={BUILD}/tests/doubles/libwheel_blas.so")["results"]
    assert row["status"] == "ok"


@not_sanitized
def test_callers_each_get_a_team_under_openmp_only():
    library("openblas-openmp/libopenblas.so.0")
    document = report("run", "callers", *ONCE, env={"TBENCH_NUM_THREADS": 2})
    alive = {name.removeprefix("callers/"): row["counters"]["threads_alive"]
             for name, row in rows(document).items()}
    assert alive["caller=locked/callers=4/threads=2"] == 1 + 4 + 1
    assert alive["blas=openmp/caller=locked/callers=4/threads=2"] == 1 + 4 * 2
    assert alive["blas=openmp/caller=migrating/callers=4/threads=2"] == 1 + 16 * 2
    assert alive["blas=openmp/caller=locked/callers=4/team=fit/threads=2"] == 1 + 4
    finding = findings(document)["team-per-caller"]
    assert finding["severity"] == "info" and finding["fix"].count("times the rate") == 3


def test_capacity_that_is_advised_ends_the_spills():
    args = ["run", "workspace", "--backend=cpu", *ONCE, "--axis=allocator=ram,mmap"]
    document = report(*args, "--axis=capacity=1Mi", "--axis=mode=scoped,cyclic")
    scoped, cyclic = (row["counters"] for row in document["results"][:2])
    assert cyclic["pinned_bytes"] == 3 * scoped["spilled_bytes"] > 0
    needed = int(re.search(r"\d+", findings(document)["workspace-spills"]["fix"])[0])
    spills = [row["counters"]["spills"]
              for row in report(*args, f"--axis=capacity={needed - 1},{needed}")["results"]]
    assert spills == [1, 0, 1, 0]


@not_sanitized
@pytest.mark.parametrize("kernel, warned", [("Prescott", True), ("Haswell", False)])
def test_blas_kernel_older_than_the_cpu_is_a_warning(kernel, warned):
    if "avx2" not in report("probe")["machine"]["cpu"]["features"]:
        pytest.skip("it takes AVX2")
    document = report("run", "gemm", "--backend=cpu", *ONCE, "--axis=size=64", "--axis=dtype=f32",
                      env={"OPENBLAS_CORETYPE": kernel})
    finding = findings(document).get("old-blas-kernel", {})
    assert document["results"][0]["details"]["blas_kernel"] == kernel
    assert (finding.get("severity") == "warning") == warned
    assert not warned or ("AVX2 and FMA" in finding["message"] and "CORETYPE" in finding["fix"])


@not_sanitized
@pytest.mark.parametrize("build", ["openmp", "pthread"])
def test_wrong_variable_for_the_openblas_build(build):
    document = report("run", "gemm", "--backend=cpu", *ONCE, "--axis=size=64", "--axis=dtype=f32",
                      f"--axis=blas={library(f'openblas-{build}/libopenblas.so.0')}",
                      env={"OPENBLAS_NUM_THREADS": 1})
    advice = findings(document).get("variable-had-no-effect", {"fix": ""})["fix"]
    assert ("export OMP_NUM_THREADS" in advice) == (build == "openmp")


@needs_two_cpus
def test_placement_binds_the_command():
    [row] = report("run", "--threads=1", "--rounds=1", "--axis=placement=compact",
                   "--metric=cpus::lower=.+", "--", "env", "-u", "OMP_NUM_THREADS",
                   "nproc")["results"]
    assert row["median"] == 1 and int(row["details"]["cpus"]) in CPUS


def test_placement_on_saved_machines():
    root = tree([[i, i + 8] for i in range(8)], nodes=2, caches=4, allowed="1-15")
    cases = planned(root, "wake", "pool=fifo", "threads=4", "placement=compact,spread,efficiency")
    assert list(cases.values()) == ["8, 1, 9, 2", "8, 4, 2, 6", "skipped"]
    assert list(planned(root, "triad", "backend=cpu", "threads=2", "numa=each").values()) == [
        "8, 2", "4, 6"]


def test_placement_by_kind_stays_inside_the_allowed_cpus():
    cases = planned(hybrid(allowed="2-5,30-31"), "wake", "pool=fifo", "threads=2,3",
                    "placement=performance,efficiency")
    assert list(cases.values()) == ["2, 4", "2, 4, 3", "30, 31", "skipped"]


def test_default_sweep_of_a_hybrid_machine():
    names = [name for name in planned(hybrid(), "gemm") if "cpu/dtype=f32" in name]
    assert [int(name.split("=")[-1]) for name in names if "size=256" in name] == [
        1, 2, 4, 8, 16, 24, 32]
    assert sum("placement=" in name for name in names) == 2


@pytest.mark.parametrize("case, cpus", [
    (["callers", "blas=default", "callers=3", "caller=locked", "threads=2"], 6),
    (["streams", "backend=cpu", "work=spin", "streams=5", "threads=1"], 5),
    (["gemm", "backend=cpu", "dtype=f32", "size=64", "streams=4", "threads=1"], 4)])
def test_placement_leaves_a_cpu_for_each_caller_and_stream(case, cpus):
    [order] = planned(tree([[i] for i in range(8)]), *case, "placement=compact").values()
    assert len(order.split(", ")) == cpus
