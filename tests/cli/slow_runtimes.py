"""Predictions and settings against programs from conda-forge. ./dev runtimes runs these."""
import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness import CPUS, environment, load, needs_two_cpus, report, tbench
from test_ceiling import CEILING
from trees import predicted, tree

FOLDER = Path(os.environ["TBENCH_ENVIRONMENTS"])
STACK = FOLDER / "stack"
NUMPY = FOLDER / "pthread/bin/python"


def python(code):
    return [STACK / "bin/python", "-c", code]


MKL = next(STACK.glob("lib/libmkl_rt.so.*"))
COUNTERS = {
    "mkl": python(f"import ctypes; print(ctypes.CDLL('{MKL}').MKL_Get_Max_Threads())"),
    "pytorch": python("import torch; print(torch.get_num_threads())"),
    "polars": python("import polars; print(polars.thread_pool_size())"),
    "duckdb": python("import duckdb; "
                     "print(duckdb.sql(\"select current_setting('threads')\").fetchone()[0])"),
    "arrow": python("import pyarrow; print(pyarrow.cpu_count())"),
    "node": [STACK / "bin/node", "-p", "require('os').availableParallelism()"],
    "data.table": [STACK / "bin/Rscript", "-e", "cat(data.table::getDTthreads())"],
}
SETTINGS = [
    {}, {"OMP_NUM_THREADS": 1, "R_DATATABLE_NUM_THREADS": 2},
    {"OMP_NUM_THREADS": 5, "MKL_NUM_THREADS": 0, "RAYON_NUM_THREADS": 1},
    {"POLARS_MAX_THREADS": 5, "R_DATATABLE_NUM_THREADS": 5, "SLURM_CPUS_ON_NODE": 1},
    {"MKL_DYNAMIC": "false", "OMPI_COMM_WORLD_LOCAL_SIZE": 2},
    {"MKL_THREADING_LAYER": "SEQUENTIAL"}]


@pytest.mark.parametrize("mask", [CPUS[:1], CPUS], ids=["one", "all"])
@pytest.mark.parametrize("name", COUNTERS)
def test_prediction_matches(name, mask):
    under = ["taskset", "-c", ",".join(map(str, mask))]
    for env in SETTINGS:
        seen = int(subprocess.check_output([*under, *COUNTERS[name]], env=environment(env)))
        assert [seen] == predicted(report("probe", env=env, under=under), name), env


def threads_under_exec(*command):
    return sum(map(int, tbench("exec", "--", *command).stdout.split()))


def budget():
    return report("probe")["machine"]["budget"]["max_threads"]


BLAS_THREADS = """
def blas_threads():
    import numpy, threadpoolctl
    [pool] = threadpoolctl.threadpool_info()
    return pool["num_threads"]
"""


@needs_two_cpus
def test_joblibs_workers_keep_within_the_budget():
    program = BLAS_THREADS + ("import joblib; n = joblib.cpu_count(); print(*joblib.Parallel(n)("
                              "joblib.delayed(blas_threads)() for _ in range(n)))")
    assert 0 < threads_under_exec(NUMPY, "-c", program) <= budget()


def test_numpy_program_that_limits_itself_is_obeyed():
    program = BLAS_THREADS + "import os; os.environ['OMP_NUM_THREADS'] = '1'; print(blas_threads())"
    assert threads_under_exec(NUMPY, "-c", program) == 1


@needs_two_cpus
def test_torchruns_ranks_keep_within_the_budget():
    Path("rank.py").write_text("import os, torch; os.write(1, b'%d ' % torch.get_num_threads())")
    assert 0 < threads_under_exec(STACK / "bin/torchrun", "--standalone", "--local-addr=127.0.0.1",
                                  "--nproc-per-node", "2", "rank.py") <= budget()


@pytest.mark.parametrize("build, name", [("openmp", "openblas-openmp"), ("pthread", "openblas")])
def test_builds_of_openblas_with_one_name_are_told_apart(build, name):
    program = f"import ctypes, time; ctypes.CDLL('{FOLDER}/{build}/lib/libopenblas.so.0'); " \
              "time.sleep(2)"
    tbench("watch", "-o", "w.json", "--", sys.executable, "-c", program)
    runtimes = load("w.json")["watch"]["processes"][0]["runtimes"]
    assert [each for each in runtimes if "openblas" in each] == [name]


PROGRAMS = FOLDER / "programs/bin"
COUNT = """
def count():
    import torch
    return torch.get_num_threads()
"""
POOLS = {
    "joblib": "import joblib; print(*joblib.Parallel(2)(joblib.delayed(count)() for _ in 'ab'))",
    "ray": "import ray; ray.init(num_cpus=2, include_dashboard=False, "
           "_node_ip_address='127.0.0.1'); "
           "print(*ray.get([ray.remote(count).remote() for _ in 'ab']))",
    "dask": "import distributed as d; c = d.Client(n_workers=2, dashboard_address=None); "
            "print(*c.run(count).values())"}


def under_quota(*command):
    """With the settings for a quota of two CPUs, on a machine with eight."""
    root = tree(8, {"sys/fs/cgroup/cpu.max": "200000 100000"})
    lines = tbench("probe", "--sysroot", root, "--print=env").stdout
    return subprocess.check_output(["sh", "-c", 'eval "$0"; exec "$@"', lines, *command], text=True,
                                   env=environment({"RAY_USAGE_STATS_ENABLED": 0})).split()


@needs_two_cpus
@pytest.mark.parametrize("pool", POOLS)
def test_pool_still_divides_a_quota_among_its_workers(pool):
    Path("pool.py").write_text(f"{COUNT}if __name__ == '__main__':\n    {POOLS[pool]}")
    assert under_quota(PROGRAMS / "python", "pool.py") == ["1", "1"]


@needs_two_cpus
def test_torchrun_still_divides_a_quota_among_its_ranks():
    Path("rank.py").write_text("import os, torch; os.write(1, b'%d ' % torch.get_num_threads())")
    assert under_quota(PROGRAMS / "torchrun", "--standalone", "--local-addr=127.0.0.1",
                       "--nproc-per-node=2", "rank.py") == ["1", "1"]


@needs_two_cpus
@pytest.mark.parametrize("command", [
    COUNTERS["mkl"], COUNTERS["pytorch"], COUNTERS["arrow"],
    [PROGRAMS / "python", *COUNTERS["pytorch"][1:]],
    [NUMPY, "-c", BLAS_THREADS + "print(blas_threads())"]],
    ids=["mkl", "pytorch", "arrow", "no-mkl", "openblas"])
def test_ceiling_lowers_the_default(command):
    assert int(subprocess.check_output(command, env=environment(CEILING))) == 1
