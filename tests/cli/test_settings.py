"""What to set: --print, --workers and exec."""
import json
import os
import signal
import subprocess
import sys

import pytest

from harness import CPUS, environment, findings, needs_two_cpus, report, tbench, warnings
from trees import hybrid, predicted, probe, tree

QUOTA = {"sys/fs/cgroup/cpu.max": "450000 100000"}
SHOW = [sys.executable, "-c", "import json, os; "
        "print(json.dumps([dict(os.environ), sorted(os.sched_getaffinity(0)), os.getppid()]))"]
POOLS_PASS_ON = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
                 "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS"}


def after_eval(root, env, *args):
    lines = tbench("probe", "--sysroot", root, "--print=env", *args, env=env).stdout
    shown = subprocess.check_output(["sh", "-c", 'eval "$0"; exec "$@"', lines, *SHOW], env=env)
    return json.loads(shown)[0]


def cpus(root, *args):
    return tbench("probe", "--sysroot", root, "--print=cpus", *args).stdout.split()


def test_settings_cure_a_quota_and_leave_what_pools_divide():
    env = after_eval(tree(40, QUOTA), {"GOTO_NUM_THREADS": "junk", "OMP_NUM_THREADS": ""})
    document = probe("root", env=env)
    assert predicted(document, "libgomp", "openblas", "pytorch-no-mkl", "go-1.24") == [5] * 4
    assert not warnings(document) and not document["settings"]
    assert not set(env) & {"GOTO_NUM_THREADS", "JAVA_TOOL_OPTIONS", "PYTHON_CPU_COUNT",
                           *POOLS_PASS_ON}


@pytest.mark.parametrize("machine", [
    lambda: tree(40), lambda: tree([[i, i + 8] for i in range(8)]), hybrid,
    lambda: tree(4, {"sys/fs/cgroup/cpu.max": "400000 100000"})])
def test_nothing_is_set_where_the_defaults_fit(machine):
    assert tbench("probe", "--sysroot", machine(), "--print=env").stdout == ""


def test_cpuset_lowers_only_what_ignores_the_mask_and_no_pool_passes_on():
    assert set(probe(tree(40, allowed="0-3"))["settings"]) == {
        "ORT_INTRA_OP_NUM_THREADS", "RTEN_NUM_THREADS", "LLAMA_ARG_THREADS", "TBENCH_SETTINGS"}


@pytest.mark.parametrize("args, env, count", [
    (["--workers=10"], {}, "4"), ([], {"TBENCH_NUM_THREADS": "3"}, "3"),
    ([], {"TBENCH_CPU_LIMIT": "1"}, "1")])
def test_count_that_is_not_to_be_divided_is_set_by_variables(args, env, count):
    env = after_eval(tree(40), env, *args)
    assert (env["OMP_NUM_THREADS"], env["RAYON_NUM_THREADS"]) == (count, count)
    assert not set(env) & {"OPENBLAS_NUM_THREADS", "PYTHON_CPU_COUNT", "LD_PRELOAD"}


def test_valid_settings_are_neither_changed_nor_overridden():
    mine = {"OMP_NUM_THREADS": "2", "RAYON_NUM_THREADS": "0", "JULIA_NUM_THREADS": "auto,1",
            "PYTHON_CPU_COUNT": "default", "GOMAXPROCS": "30"}
    env = after_eval(tree(40), mine, "--workers=10")
    assert {name: env[name] for name in mine} == mine and env["TF_NUM_INTRAOP_THREADS"] == "4"
    assert "OPENBLAS_NUM_THREADS" not in env and "MKL_NUM_THREADS" not in env


def test_bad_variable_of_any_runtime_is_a_warning():
    assert "bad-thread-variable" in warnings(probe(tree(4), env={"TOKIO_WORKER_THREADS": 0}))


def test_bound_threads_get_no_ceiling_but_a_fix_that_works():
    env = {"OMP_PROC_BIND": "true"}
    document = probe(tree(40, QUOTA), env=env)
    assert "TBENCH_CEILING_CPUS" not in document["settings"]
    fix = findings(document)["threads-exceed-quota"]["fix"]
    assert fix.startswith("export TBENCH_NUM_THREADS=4;")
    assert after_eval("root", {**env, "TBENCH_NUM_THREADS": "4"})["OMP_NUM_THREADS"] == "4"


def test_users_text_stays_text():
    options = "-Dx='a b' $(touch hacked) `touch hacked`\n;"
    env = after_eval(tree(8), {"JAVA_TOOL_OPTIONS": options}, "--workers=2")
    assert env["JAVA_TOOL_OPTIONS"] == options + " -XX:ActiveProcessorCount=4"
    assert not os.path.exists("hacked")


def test_workers_follow_nodes_and_caches():
    root = tree([[i, i + 16] for i in range(16)], nodes=2, caches=4)
    assert cpus(root, "--workers=2") == ["0-7", "8-15"]
    assert cpus(root, "--workers=4") == ["0-3", "4-7", "8-11", "12-15"]
    assert sorted(cpus(root, "--workers=3")) in (["0-3", "4-7", "8-15"], ["0-7", "12-15", "8-11"])
    assert cpus(root, "--workers=4", "--worker=2") == ["8-11"]


@pytest.mark.parametrize("count", [2, 3, 5, 7, 11, 12])
def test_workers_never_share_a_core(count):
    workers = probe(tree(12, nodes=2, caches=4), f"--workers={count}")["workers"]
    taken = []
    for worker in workers:
        first, _, last = worker["cpus"].partition("-")
        taken += range(int(first), int(last or first) + 1)
    assert sorted(taken) == list(range(12)) == list(range(sum(w["threads"] for w in workers)))


def test_workers_split_a_quota_and_pinning_gets_a_warning():
    root = tree(16, QUOTA, nodes=2)
    done = tbench("probe", "--sysroot", root, "--print=cpus", "--workers=2")
    assert done.stdout.split() == ["0-1", "8-9"] and "pinning is unwise" in done.stderr
    assert tbench("probe", "--sysroot", root, "--print=threads", "--workers=3").stdout == "1\n"
    assert "workers-exceed-budget" in warnings(probe(root, "--workers=6"))


def test_workers_reach_efficiency_cores_before_siblings():
    assert cpus(hybrid(), "--workers=10")[7:] == ["14", "16", "17"]


def test_workers_go_near_their_gpus():
    gpus = [{"index": index, "name": "G", "uuid": None, "memory_bytes": 1, "sms": 1,
             "capability": "9.0", "copy_engines": 1, "pci_address": None,
             "numa_node": None, "nearby_cpus": near}
            for index, near in enumerate(["8-15", "0-7", "8-15"])]
    root = tree(16, {"tbench/cuda.json": json.dumps(
        {"available": True, "reason": None, "devices": gpus})}, nodes=2)
    assert [(w["gpu"], w["cpus"]) for w in probe(root, "--workers=3")["workers"]] == [
        (0, "8-11"), (1, "0-7"), (2, "12-15")]


@pytest.mark.parametrize("given", [{}, {"TBENCH_CPU_LIMIT": "1", "JAVA_TOOL_OPTIONS": "-Xmx1g"}])
def test_exec_gives_the_same_environment_as_the_printed_lines(given):
    lines = tbench("probe", "--print=env", env=given).stdout
    script = ["sh", "-c", 'eval "$0"; exec "$@"']
    evaluated = subprocess.check_output([*script, lines, *SHOW], env=environment(given))
    executed = tbench("exec", "--", *script, "", *SHOW, env=given).stdout
    assert json.loads(executed) == json.loads(evaluated)


@pytest.mark.parametrize("command", ["exec", "watch"])
@pytest.mark.parametrize("ignored", [[], [signal.SIGPIPE, signal.SIGXFSZ, signal.SIGCHLD]])
def test_command_inherits_its_signals_as_without_tbench(command, ignored):
    def prepare():
        signal.pthread_sigmask(signal.SIG_BLOCK, ignored)
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)
    show = ["grep", "^Sig[BI]", "/proc/self/status"]
    assert tbench(command, "--", *show, preexec_fn=prepare).stdout == subprocess.check_output(
        show, preexec_fn=prepare, text=True)


def test_exec_becomes_the_command():
    _, mask, parent = json.loads(tbench("exec", "--", *SHOW).stdout)
    assert (mask, parent) == (CPUS, os.getpid())
    assert tbench("exec", "printf", "%s", "$HOME --x", status=0).stdout == "$HOME --x"
    tbench("exec", "--", "sh", "-c", "exit 42", status=42)
    assert "cannot start no-such" in tbench("exec", "--", "no-such", status=2).stderr


@needs_two_cpus
def test_exec_pins_the_launchers_rank_to_its_share():
    share = report("probe", "--workers=2")["workers"][1]
    env, mask, _ = json.loads(tbench("exec", "--workers=2", "--pin", "--", *SHOW, env={
        "OMPI_COMM_WORLD_RANK": 5, "OMPI_COMM_WORLD_LOCAL_RANK": 1}).stdout)
    assert len(mask) == share["threads"] == int(env["OMP_NUM_THREADS"])
    assert share["cpus"].startswith(str(mask[0]))
    tbench("exec", "--workers=2", "--pin", "--", "true", status=2)
    tbench("exec", "--workers=2", "--worker=2", "--", "true", status=2)


def test_strict_exec_refuses_only_what_its_settings_do_not_cure():
    curable = {"TBENCH_CPU_LIMIT": 1, "MKL_NUM_THREADS": ""}
    assert tbench("exec", "--strict", "--", "echo", "ran", env=curable).stdout == "ran\n"
    done = tbench("exec", "--strict", "--", "echo", "ran", status=1,
                  env={**curable, "OMP_NUM_THREADS": 9999})
    assert done.stdout == "" and "OMP_NUM_THREADS=1" in done.stderr


@needs_two_cpus
def test_openmp_binding_does_not_reach_tbench_or_its_command():
    bind = {"OMP_PROC_BIND": "true"}
    document = report("probe", env=bind)
    assert document["machine"]["budget"] == report("probe")["machine"]["budget"]
    assert "OMP_PROC_BIND" in findings(document)["binding-shrinks-mask"]["message"]
    assert json.loads(tbench("exec", "--", *SHOW, env=bind).stdout)[1] == CPUS


def test_mkl_clamps_a_count_to_the_hosts_cores_and_not_to_the_mask():
    env = {"MKL_NUM_THREADS": 0, "OMP_NUM_THREADS": 12}
    assert predicted(probe(tree(8, allowed="0-1"), env=env), "mkl", "pytorch") == [8, 8]
