"""Shares under batch systems and launchers, and settings that leave a program its own say."""
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import (CPUS, TBENCH, environment, findings, library, needs_two_cpus, not_sanitized,
                     tbench, warnings, write_script)
from trees import predicted, probe, tree

SHOW = [sys.executable, "-c", "import json, os; print(json.dumps(dict(os.environ)))"]
IDLE_CPUS = {"grant-exceeds-mask", "ranks-leave-cpus-idle", "isolated-cpus"}
TWO = {"TBENCH_NUM_THREADS": 2}


def smt(cores, **options):
    return tree([[i, i + cores] for i in range(cores)], **options)


@pytest.mark.parametrize("env, threads", [
    ({"JOB_ID": 1, "NSLOTS": 4}, 4), ({"NSLOTS": 4}, 16),
    ({"JOB_ID": 1, "NSLOTS": 12, "PE_HOSTFILE": "hosts"}, 4),
    ({"SLURM_CPUS_ON_NODE": 4}, 4), ({"SLURM_CPUS_ON_NODE": 8, "SLURM_CPUS_PER_TASK": 4}, 4),
    ({"PBS_JOBID": "1.a", "NCPUS": 4}, 4), ({"NCPUS": 4}, 16),
    ({"PBS_JOBID": "1.a", "PBS_NUM_PPN": 4, "PBS_NP": 12}, 4),
    ({"LSB_JOBID": 1, "LSB_MCPU_HOSTS": "n1 8 n2 4 ", "LSB_DJOB_NUMPROC": 12}, 4),
    ({"LSB_JOBID": 1, "LSB_DJOB_NUMPROC": 4}, 4), ({"_CONDOR_MACHINE_AD": "ad"}, 4),
    ({"JOB_ID": 1, "NSLOTS": "many"}, 16)])
def test_grant_for_this_host_caps_the_budget_only_inside_a_job(env, threads):
    Path("hosts").write_text("n1.example 8 all.q@n1 UNDEFINED\nn2.example 4 all.q@n2 UNDEFINED\n")
    Path("ad").write_text('CpusBusy = 9\nCpus = 4\nName = "slot1"\n')
    root = smt(16, files={"proc/sys/kernel/hostname": "n2"})
    assert probe(root, env=env)["machine"]["budget"]["threads"] == threads


def shares(root, workers, env):
    return [(each["threads"], each["cpus"])
            for each in probe(root, f"--workers={workers}", env=env)["workers"]]


def task(rank):
    return {"SLURM_PROCID": rank, "SLURM_LOCALID": rank, "SLURM_NODEID": 0,
            "SLURM_STEP_TASKS_PER_NODE": 4, "SLURM_CPUS_PER_TASK": 8}


def mpi(rank, ranks):
    return {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_LOCAL_RANK": rank,
            "OMPI_COMM_WORLD_LOCAL_SIZE": ranks}


def torch(rank, ranks):
    return {"LOCAL_RANK": rank, "LOCAL_WORLD_SIZE": ranks, "TORCHELASTIC_RUN_ID": "none"}


EIGHTS = [(8, "0-7"), (8, "8-15"), (8, "16-23"), (8, "24-31")]


@pytest.mark.parametrize("env", [task(1), {"SLURM_CPUS_PER_TASK": 8, "SLURM_TASKS_PER_NODE": 4}])
def test_slurms_count_for_each_task_is_not_divided_again(env):
    root = tree(32)
    assert shares(root, 4, env) == EIGHTS
    assert not tbench("probe", "--sysroot", root, "--workers=4", "--print=cpus", env=env).stderr


def test_task_that_slurm_bound_keeps_all_its_cpus():
    root = tree(32, allowed="8-15")
    assert shares(root, 4, task(1))[1] == (8, "8-15")
    assert not warnings(probe(root, "--workers=4", env=task(1))) & {"workers-exceed-budget"}
    assert shares(root, 2, task(1)) == [(4, "8-11"), (4, "12-15")]


@pytest.mark.parametrize("sockets", [(0, 1, 0, 1), (0, 0, 1, 1)])
def test_ranks_that_are_bound_to_sockets_each_get_their_own_whole_share(sockets):
    got = [shares(tree(32, nodes=2, allowed=("0-15", "16-31")[socket]), 4, mpi(rank, 4))[rank]
           for rank, socket in enumerate(sockets)]
    assert sorted(got) == sorted(EIGHTS)


def test_torchrun_inside_mpirun_splits_its_own_ranks_share():
    root = tree(32)
    assert shares(root, 2, {**mpi(1, 2), **torch(0, 2)}) == EIGHTS[2:]
    assert shares(root, 4, {**mpi(1, 2), **torch(0, 2)}) == EIGHTS


def test_ranks_that_a_script_copied_into_pytorchs_variables_count_once():
    assert shares(tree(32), 4, {**mpi(1, 4), "LOCAL_RANK": 1, "LOCAL_WORLD_SIZE": 4}) == EIGHTS


def under_exec(*args, env=None, command=SHOW):
    return json.loads(tbench("exec", *args, "--", *command, env=env).stdout)


@needs_two_cpus
def test_exec_gives_a_rank_its_share_unasked_and_pins_the_innermost():
    mask = [sys.executable, "-c", "import os; print(sorted(os.sched_getaffinity(0)))"]
    assert under_exec(env={**TWO, **mpi(0, 2)})["OMP_NUM_THREADS"] == "1"
    first, second = (under_exec("--pin", env={**mpi(0, 1), **torch(rank, 2)}, command=mask)
                     for rank in (0, 1))
    assert not set(first) & set(second)


def before_launcher(line, *options, **more):
    """Two CPUs are shared. The launcher prints the count that each of its copies would get."""
    name, *words = shlex.split(line)
    write_script(Path(name), "echo $OMP_NUM_THREADS")
    return tbench("exec", *options, "--", f"./{name}", *words,
                  under=["taskset", "-c", f"{CPUS[0]},{CPUS[-1]}"], **more)


@needs_two_cpus
@pytest.mark.parametrize("line, copies", [
    ("torchrun --standalone --nnodes 1 --nproc-per-node 2 a.py", 2),
    ("torchrun --nproc_per_node=2 a.py", 2), ("torchrun a.py --nproc-per-node 2", 1),
    ("python3 -u -m torch.distributed.run --nproc-per-node 2 a.py", 2), ("python3 a.py -n 2", 1),
    ("mpirun -x A=1 -np 2 a", 2), ("mpirun -np 1 a -n 2", 1), ("mpirun -np 1 ./solver -N 4096", 1),
    ("gunicorn app:app -w2", 2), ("gunicorn -w 2 app:app --workers=1", 1),
    ("uvicorn --workers 2 app:app", 2)])
def test_exec_divides_among_the_copies_that_a_launcher_surely_starts(line, copies):
    done = before_launcher(line)
    assert done.stdout.strip() == ("1" if copies == 2 else "")
    assert "launcher-not-divided" not in done.stderr


@pytest.mark.parametrize("line, env", [
    ("uv run torchrun --nproc-per-node 2 a.py", {}), ("torchrun --nproc 2 a.py", {}),
    ("mpirun -np 1 a : -np 1 b", {}), ("mpirun --hostfile h -np 8 a", {}), ("mpirun a", {}),
    ("mpirun -np 2 a", {"SLURM_JOB_ID": 1}), ("srun -n2 a", {}), ("deepspeed a.py", {}),
    ("accelerate launch --num_processes 2 a.py", {}), ("sh -c 'cd x && mpirun -np 2 a'", {}),
    ("gunicorn app:app", {"WEB_CONCURRENCY": 2}), ("uvicorn --reload --workers 2 app:app", {})])
def test_launcher_whose_count_is_not_certain_gets_nothing_but_a_warning(line, env):
    done = before_launcher(line, env={**env, "TBENCH_CPU_LIMIT": 1})
    assert done.stdout == "\n" and "launcher-not-divided" in done.stderr
    assert ("--workers N" if "corn" in line else "inside the launcher") in done.stderr


@needs_two_cpus
def test_count_from_the_user_settles_it():
    assert before_launcher("gunicorn app:app", "--workers=2").stdout == "1\n"


@pytest.mark.parametrize("line, env", [
    ("srun a", {}), ("a", {}), ("a", {"SLURM_CPUS_PER_TASK": 9999}),
    ("a", {"TBENCH_CPU_LIMIT": 1, "TOKIO_WORKER_THREADS": 0}),
    ("a", {**mpi(0, 2), "GOMAXPROCS": 2})])
def test_strict_exec_fails_exactly_when_it_prints_a_warning(line, env):
    warned = "warning:" in before_launcher(line, env=env).stderr
    before_launcher(line, "--strict", env=env, status=int(warned))


@needs_two_cpus
def test_our_earlier_settings_give_way_to_a_share_but_the_users_stay():
    line = f'eval "$({TBENCH} probe --print env)"; exec {TBENCH} exec "$@"'
    worker = ["--workers=2", "--worker=0", "--"]
    shown = json.loads(subprocess.check_output(["sh", "-c", line, "sh", *worker, *SHOW],
                                               env=environment(TWO)))
    assert shown["OMP_NUM_THREADS"] == "1" and "OPENBLAS_NUM_THREADS" not in shown
    done = tbench("exec", *worker, *SHOW, env={**TWO, "OMP_NUM_THREADS": 2})
    assert json.loads(done.stdout)["OMP_NUM_THREADS"] == "2"
    assert "variable-exceeds-share" in done.stderr


def test_share_that_was_set_earlier_is_not_raised_again():
    root = tree(8)
    share = probe(root, "--workers=4", "--worker=0")["settings"]
    assert not probe(root, env=share)["settings"]
    assert probe(root, env={**share, "TBENCH_NUM_THREADS": 3})["settings"]["OMP_NUM_THREADS"] == "3"


@not_sanitized
def test_program_that_limits_its_own_blas_is_obeyed():
    program = ("import ctypes, os; os.environ['OMP_NUM_THREADS'] = '1'; "
               f"print(ctypes.CDLL('{library('openblas-pthread/libopenblas.so.0')}')"
               ".openblas_get_num_threads())")
    assert under_exec(env=TWO, command=[sys.executable, "-c", program]) == 1


@not_sanitized
@needs_two_cpus
@pytest.mark.parametrize("inside", [True, False])
def test_real_mpirun_starts_no_more_threads_than_the_budget(inside):
    if not shutil.which("mpirun"):
        pytest.skip("mpirun is not installed")
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "2"]
    ours = [TBENCH, "exec"]
    command = [*mpirun, *ours, "--"] if inside else [*ours, "--", *mpirun]
    counts = subprocess.check_output([*command, "nproc"], env=environment())
    assert len(counts.split()) == 2 and sum(map(int, counts.split())) <= len(CPUS)


@pytest.mark.parametrize("name, options, env, fix", [
    ("grant-exceeds-mask", {"allowed": "0"}, {"SLURM_CPUS_PER_TASK": 4}, "--cpus-per-task=4"),
    ("ranks-leave-cpus-idle", {}, {**torch(0, 4), "OMP_NUM_THREADS": 1}, "OMP_NUM_THREADS=8"),
    ("isolated-cpus", {"files": {"sys/devices/system/cpu/isolated": "4-7"}}, {}, "OMP_PROC_BIND"),
    ("team-spans-sockets", {"nodes": 2}, {}, "--workers 2"),
    ("no-visible-quota", {"files": {"sys/fs/cgroup/cpu.weight": 79}}, {}, "TBENCH_CPU_LIMIT"),
    ("no-visible-quota", {"files": {"sys/fs/cgroup/cpu.max": "max 100000"}}, {}, "TBENCH_CPU"),
    ("virtual-layout", {"files": {"proc/sys/kernel/osrelease": "5.15-microsoft-standard-WSL2"}}, {},
     "tbench run gemm")])
def test_idle_cpus_get_a_warning_and_hidden_ones_a_note(name, options, env, fix):
    assert name not in findings(probe(tree(32)))
    finding = findings(probe(tree(32, **options), env=env))[name]
    assert fix in finding["fix"]
    assert (finding["severity"] == "warning") == (name in IDLE_CPUS)


def test_team_that_fits_the_larger_socket_gets_no_note():
    assert "team-spans-sockets" not in findings(
        probe(tree(8, nodes=2, allowed="0-5"), env={"TBENCH_CPU_LIMIT": 4}))


@pytest.mark.parametrize("env", [{"PBS_NODEFILE": "nodes"}, mpi(0, 8)])
def test_pbs_grants_its_ompthreads_to_each_process(env):
    Path("nodes").write_text("n1.example\r\n" * 2 + "n2.example\r\n" * 8)
    root = tree(96, files={"proc/sys/kernel/hostname": "n2"})
    got = shares(root, 8, {"PBS_JOBID": "1.a", "NCPUS": 6, **env})
    assert [threads for threads, _ in got] == [6] * 8


def test_ranks_of_deepspeed_get_their_shares():
    root = tree(32)
    env = {"RANK": 1, "WORLD_SIZE": 4, "LOCAL_RANK": 1, "LOCAL_SIZE": 4}
    launcher = probe(root, env=env)["machine"]["launcher"]
    assert (launcher["name"], launcher["local_ranks"]) == ("deepspeed", 4)
    assert probe(root, env={"LOCAL_SIZE": 4})["machine"]["launcher"] is None
    cpus = [tbench("exec", "--pin", "--", "grep", "Cpus_allowed_list", "/proc/self/status",
                   env={"LOCAL_RANK": rank, "LOCAL_SIZE": 2}).stdout for rank in (0, 1)]
    assert (cpus[0] != cpus[1]) == (len(CPUS) > 1)


def test_shell_of_srun_with_one_cpu_of_eight_is_told_to_ask_per_task():
    step = {"SLURM_PROCID": 0, "SLURM_LOCALID": 0, "SLURM_STEP_NUM_TASKS": 8,
            "SLURM_STEP_TASKS_PER_NODE": 8, "SLURM_CPUS_ON_NODE": 8}
    root = tree(32, allowed="0")
    assert "grant-exceeds-mask" not in findings(probe(root, env=step))
    shell = findings(probe(root, env={**step, "SLURM_PTY_PORT": 4000}))
    assert "--ntasks-per-node=1 --cpus-per-task=8" in shell["grant-exceeds-mask"]["fix"]


@pytest.mark.parametrize("workers", [2, 3, 4, 6, 8, 12, 16, 24])
def test_shares_are_equal_where_the_cores_divide(workers):
    got = shares(tree(48, nodes=8, caches=16), workers, {})
    assert [threads for threads, _ in got] == [48 // workers] * workers


@pytest.mark.parametrize("limit, severity, threads", [
    (400 << 20, "warning", 2), (4 << 30, "info", 29), (16 << 30, None, None)])
def test_limit_on_address_space_is_held_against_the_blas_threads(limit, severity, threads):
    root = tree(64, files={"proc/self/limits": f"Max address space  {limit}  {limit}  bytes"})
    finding = findings(probe(root)).get("address-space-limit", {})
    assert finding.get("severity") == severity
    if severity:
        assert finding["fix"].startswith(f"export OPENBLAS_NUM_THREADS={threads} ")
        assert "address-space-limit" not in findings(
            probe(root, env={"OPENBLAS_NUM_THREADS": threads}))


def test_weight_is_given_in_shares_by_both_formulas():
    document = probe(tree(32, files={"sys/fs/cgroup/cpu.weight": 174}))
    assert "about 2060 shares from runc 1.3.2 and crun 1.23 on, and 4538 before" in findings(
        document)["no-visible-quota"]["message"]


def test_old_jvm_in_a_pod_with_a_small_request_gets_one_cpu():
    files = {"sys/fs/cgroup/cpu.weight": 10}
    assert "will use 1 of the 32" in findings(
        probe(tree(32, files=files)))["old-jvm-counts-shares"]["message"]
    assert "old-jvm-counts-shares" not in findings(
        probe(tree(32, files={**files, "sys/fs/cgroup/cpu.max": "400000 100000"})))


@pytest.mark.parametrize("env, name, threads", [
    ({"DASK_NUM_WORKERS": 3}, "dask", 3), ({"UV_THREADPOOL_SIZE": 0}, "libuv", 1), ({}, "node", 2)])
def test_dask_and_libuv_count_as_they_really_do(env, name, threads):
    root = tree(32, cgroup="0::/pod/job", files={"sys/fs/cgroup/pod/cpu.max": "200000 100000",
                                                 "sys/fs/cgroup/pod/job/cpu.max": "max 100000"})
    assert predicted(probe(root, env=env), name) == [threads]
