"""The thread suite on real runtimes and libraries, and the choice of CPUs on saved machines."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import (BUILD, CPUS, NO_GPU, TBENCH, busy_neighbours, environment, findings, library,
                     load, needs_two_cpus, not_sanitized, parse, report, rows, tbench)
from made_up import advise, tight
from trees import hybrid, tree

ONCE = ["--rounds=1", "--threads=2"]


def planned(root, *args):
    lines = subprocess.check_output([BUILD / "tests/helpers/plan", root, *args], text=True,
                                    env=environment()).splitlines()
    return dict(line.split("\t") for line in lines)


@not_sanitized
def test_default_run_covers_every_benchmark_and_gives_the_card():
    document = report("run", *ONCE, env=NO_GPU)
    measured = [row for row in document["results"] if row["status"] == "ok"]
    assert {row["benchmark"] for row in measured} == {
        "launch", "wake", "forkjoin", "gemm", "triad", "callers", "streams", "workspace", "chase",
        "sync", *["pingpong"] * (len(CPUS) > 1)}
    assert {"gemm-rate", "memory-bandwidth", "memory-latency"} <= {
        figure["id"] for figure in document["summary"]}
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


@not_sanitized
def test_tbb_keeps_its_tasks_in_its_own_arena_even_on_one_cpu():
    if not (BUILD / "src/backend/pool/modules/tbb.so").exists():
        pytest.skip("the tbb module is not built")
    document = report("run", "launch", "wake", *ONCE, "--axis=pool=tbb", "--timeout=60",
                      under=["taskset", "-c", str(CPUS[0])])
    assert {row["status"] for row in document["results"]} == {"ok"}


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


@not_sanitized
def test_peak_is_that_of_the_cpus_however_many_threads_want_them():
    on_one = ["taskset", "-c", str(CPUS[0])]

    def peak(threads):
        [row] = report("run", "gemm", "--backend=cpu", f"--threads={threads}", "--axis=size=32",
                       "--axis=dtype=f64", "--rounds=4", under=on_one)["results"]
        return row["counters"]["peak_gflops"]

    alone = peak(1)
    if alone is None:
        pytest.skip("it takes AVX2")
    with busy_neighbours(6, on_one):
        assert peak(1) > alone / 3
    assert peak(8) < alone * 3


def test_triad_outgrows_the_caches():
    document = report("run", "triad", "--backend=cpu", *ONCE)
    caches = document["machine"]["cpu"]["caches"]
    last = min(each["bytes"] for each in caches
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
    assert finding["severity"] == "info" and finding["fix"].count(" threads, ") == 2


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


def test_chase_is_slower_beyond_the_caches():
    near, far = report("run", "chase", "--rounds=3", "--axis=bytes=4Ki,auto",
                       "--axis=distance=local")["results"]
    assert near["counters"]["bytes"] == 4096 and far["counters"]["bytes"] >= 64 << 20
    assert min(near["samples"]) < min(far["samples"])


@needs_two_cpus
def test_matrix_has_every_pair_of_the_allowed_cpus():
    cpus = CPUS[:3]
    tbench("run", "pingpong", "--axis=pair=matrix", "--rounds=1", "-o", "m.json", "-o", "m.html",
           under=["taskset", "-c", ",".join(map(str, cpus))])
    [row] = load("m.json")["results"]
    assert sorted(row["pair_cpus"]) == cpus
    assert len(row["pair_medians"]) == len(cpus) * (len(cpus) - 1) // 2
    assert 'class="matrix"' in Path("m.html").read_text()


def test_pairs_are_those_that_the_machine_has():
    root = tree([[i, i + 8] for i in range(8)], nodes=2, caches=4)
    assert planned(root, "pingpong") == {
        f"pingpong/pair={pair}/threads=2": cpus for pair, cpus in
        {"smt": "0, 8", "cache": "0, 1", "node": "0, 2", "socket": "0, 4"}.items()}
    assert planned(root, "chase", "bytes=auto")["chase/distance=remote/threads=1"] == "0, 4"
    assert planned(root, "pingpong", "pair=kinds") == {"pingpong/pair=kinds/threads=2": "skipped"}


@pytest.mark.parametrize("threads", [1, 3])
def test_every_way_to_synchronise_counts_right(threads):
    results = report("run", "sync", "--rounds=1", f"--threads={threads}")["results"]
    assert [(row["axes"]["op"], row["status"]) for row in results] == [
        (op, "ok") for op in ("barrier", "mutex", "atomic", "false-sharing", "padded")]


@not_sanitized
def test_sustained_products_run_for_as_long_as_asked():
    [row] = report("run", "gemm", "--backend=cpu", *ONCE, "--axis=size=64", "--axis=dtype=f32",
                   "--axis=sustain=1")["results"]
    assert row["counters"]["wall_ns"] >= 1e9 and row["counters"]["sustained_share"] > 0


@not_sanitized
def test_advised_variables_do_what_the_tuned_malloc_row_does():
    args = ["run", "workspace", "--backend=cpu", "--rounds=1", "--threads=1"]
    plain, tuned = report(*args, "--axis=allocator=malloc,malloc-tuned")["results"]
    advice = findings(advise([{**plain, "samples": tight(9)}, {**tuned, "samples": tight(1)}]))
    settings = advice["malloc-returns-memory"]["fix"].split()[1:]
    [advised] = report(*args, "--axis=allocator=malloc",
                       *(f"--env={each}" for each in settings))["results"]
    faults = [row["counters"]["faults_per_cycle"] for row in (plain, tuned, advised)]
    assert faults[0] > 10 * max(faults[1:])


@pytest.mark.parametrize("pool", ["steal", "fifo"])
def test_several_submitters_with_sharded_counters_run_every_task(pool):
    [row] = report("run", "launch", *ONCE, "--iter=1001", "--axis=shape=chain",
                   "--axis=counter=sharded", "--axis=submitters=3",
                   f"--axis=pool={pool}")["results"]
    assert row["counters"]["tasks"] == 1001 * 3 * 3


@not_sanitized
def test_waking_an_openmp_team_adds_no_member():
    if not (BUILD / "src/backend/pool/modules/openmp.so").exists():
        pytest.skip("the openmp module is not built")
    [row] = report("run", "wake", *ONCE, "--axis=pool=openmp")["results"]
    assert row["counters"]["threads_seen"] == 2


def repeats(*args):
    """With every CPU of the run held by a busy loop."""
    on_one = ["taskset", "-c", str(CPUS[0])]
    with busy_neighbours(4, on_one):
        [row] = report("run", "--rounds=2", *args, under=on_one)["results"]
    assert len(row["samples"]) == 2
    return row["counters"].get("repeats")


@not_sanitized
@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="waits are not counted")
def test_disturbed_sample_is_repeated_twice_at_most_and_only_within_the_budget():
    gemm = ["gemm", "--backend=cpu", "--axis=size=1024", "--axis=dtype=f64"]
    assert 0 < repeats(*gemm, "--threads=1") <= 2 * 2
    assert repeats(*gemm, "--threads=2") is None
    assert repeats("--threads=1", "--", "true") is None
