"""watch, on real programs."""
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import (CPUS, PATIENT, TBENCH, environment, findings, had_the_cpus, library, load,
                     needs_two_cpus, not_sanitized, on_terminal, report, start, tbench, wait_for,
                     warnings)

pytestmark = needs_two_cpus
ON_TWO = ["taskset", "-c", f"{CPUS[0]},{CPUS[-1]}"]
OPENBLAS = "openblas-pthread/libopenblas.so.0"


def watch(*command, **env):
    tbench("watch", "-o", "w.json", "--", *command, env=env, under=ON_TWO)
    return load("w.json")


def programs_warnings(document):
    """Without the one that a busy machine earns."""
    return warnings(document) - {"other-load"}


def watch_with_a_cpu_to_spin_on(*command, **env):
    """A spinner burns only the CPU time that other processes leave it, so a run in which they
    took that time is repeated. What watch concluded plays no part in the choice."""
    for _ in range(5):
        document = watch(*command, **env)
        if had_the_cpus(document) and not (document["watch"]["cpu_wait_share"] or 0) > 0.3:
            return document
    pytest.skip("other processes kept both CPUs busy")


@pytest.mark.parametrize("env", [{}, {"OMP_THREAD_LIMIT": 4}, {"LD_PRELOAD": "libomp.so.5"}])
def test_each_caller_has_its_own_openmp_team(env):
    if "LD_PRELOAD" in env:
        library("libomp.so.5")
    document = watch("env", *(f"{k}={v}" for k, v in env.items()), PATIENT, "callers",
                     OMP_NUM_THREADS=4)
    finding = findings(document)["team-per-caller"]
    assert document["watch"]["peak_threads"] == 33 and finding["severity"] == "warning"
    assert "8 callers" in finding["message"] and "OMP_NUM_THREADS=1 " in finding["fix"]


def test_short_lived_threads_are_churn():
    document = watch(PATIENT, "churn", OMP_NUM_THREADS=4)
    assert 5 <= document["watch"]["peak_threads"] <= 9
    assert "lower bound" in findings(document)["thread-churn"]["message"]


def test_variable_set_after_openblas_has_loaded_is_too_late():
    assert "blas-default-pool" not in findings(watch(PATIENT, "blas", library(OPENBLAS)))
    document = watch(PATIENT, "blas", library(OPENBLAS), TBENCH_CPU_LIMIT=1)
    assert document["watch"]["peak_threads"] == 2
    assert "before the process starts" in findings(document)["blas-default-pool"]["fix"]


@pytest.mark.parametrize("build, threads", [("openmp", 2), ("pthread", 1)])
def test_openblas_variable_has_no_effect_on_the_openmp_build(build, threads):
    document = watch(PATIENT, "blas", library(f"openblas-{build}/libopenblas.so.0"),
                     OPENBLAS_NUM_THREADS=1)
    assert document["watch"]["peak_threads"] == threads
    assert ("variable-had-no-effect" in warnings(document)) == (build == "openmp")


def test_threads_that_inherit_a_binding_share_one_cpu():
    finding = findings(watch(PATIENT, "busy", OMP_PROC_BIND="true"))["pinned-together"]
    assert "4 busy threads share a mask of 1 CPU" in finding["message"]
    assert finding["fix"] == "unset OMP_PROC_BIND"
    assert not programs_warnings(watch(PATIENT, "team", OMP_PROC_BIND="true"))


def test_two_openmp_runtimes_in_one_process():
    message = findings(watch(PATIENT, "load",
                             library("libomp.so.5")))["two-openmp-runtimes"]["message"]
    assert "libgomp.so" in message and "libomp.so" in message


def test_idle_openmp_team_spins_only_under_the_active_policy():
    active = watch_with_a_cpu_to_spin_on(PATIENT, "bursts", OMP_WAIT_POLICY="active")
    passive = watch(PATIENT, "bursts", OMP_WAIT_POLICY="passive")
    assert findings(active)["idle-spinning"]["fix"].startswith("export OMP_WAIT_POLICY=passive  #")
    assert active["watch"]["cpus_used"] > 0.5 > 0.2 > passive["watch"]["cpus_used"]
    assert not programs_warnings(passive)


@pytest.mark.parametrize("program, env",
                         [("team", {"OMP_WAIT_POLICY": "active"}), ("team-apart", {})])
def test_openmp_team_at_work_is_not_spinning(program, env):
    assert not programs_warnings(watch(PATIENT, program, **env))


def test_idle_openblas_spins():
    document = watch_with_a_cpu_to_spin_on(PATIENT, "blas-bursts", library(OPENBLAS))
    assert "OPENBLAS_THREAD_TIMEOUT=4" in findings(document)["idle-spinning"]["fix"]


def test_yielding_is_spinning_even_where_less_of_it_counts_as_kernel_time():
    document = watch_with_a_cpu_to_spin_on(PATIENT, "yield", library(OPENBLAS))
    assert "idle-spinning" in findings(document)


@pytest.mark.parametrize("work", ["blas", "read"])
def test_work_in_a_process_with_openblas_is_not_spinning(work):
    document = watch(PATIENT, work, library(OPENBLAS))
    assert "openblas" in document["watch"]["processes"][0]["runtimes"]
    assert "idle-spinning" not in findings(document)


def test_oversubscription_is_summed_over_the_tree():
    document = watch("sh", "-c", f"({PATIENT} team &); {PATIENT} team & {PATIENT} team; wait")
    assert document["watch"]["peak_runnable"] >= 6
    assert findings(document)["oversubscribed"]["fix"] == "export OMP_NUM_THREADS=1"


def test_sleepers_with_odd_names_are_ordinary():
    done = tbench("watch", "-o", "w.json", "--trace=t.json", "--", PATIENT, "sleepers")
    document = load("w.json")
    assert not programs_warnings(document) and "\033" not in done.stderr
    assert {group["name"]: group["peak"] for group in document["watch"]["threads"]}[
        "a) R (\n\033[2J\ufffd"] == 50
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    assert max(event["args"]["total"] for event in events if event["ph"] == "C") == 51
    assert len({event["tid"] for event in events if event["name"] == "thread_name"}) == 51


def test_command_keeps_its_streams_status_and_signals():
    done = tbench("watch", "--", "sh", "-c", "cat; exit 7", input="mine", status=7)
    assert done.stdout == "mine" and "Watched process" in done.stderr
    process = start("watch", "--", "sh", "-c",
                    "trap 'exit 9' TERM; touch up; while sleep .01; do :; done")
    wait_for(lambda: os.path.exists("up"))
    process.send_signal(signal.SIGTERM)
    assert "Watched process" in process.communicate()[1] and process.returncode == 9
    # Tests that were started in a script's background inherit SIGINT as ignored.
    tbench("watch", "--", "sh", "-c", "kill -INT $$", status=130,
           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert b"a terminal" in on_terminal("watch", "--", "sh", "-c", "[ -t 1 ] && echo a terminal")


def test_pid_uses_the_targets_mask_and_environment():
    with subprocess.Popen(["taskset", "-c", str(CPUS[0]), "sleep", "60"],
                          env={**environment(), "OMP_NUM_THREADS": "5"}) as target:
        wait_for(lambda: Path(f"/proc/{target.pid}/comm").read_text() == "sleep\n")
        machine = report("watch", "--pid", target.pid, "--duration=0.2")["machine"]
        shown = on_terminal("watch", "--pid", target.pid, "--duration=0.2")
        target.kill()
    assert machine["budget"]["allowed_cpus"] == 1
    assert machine["variables"]["OMP_NUM_THREADS"] == "5" and b"Ctrl-C ends" in shown
    assert "no process" in tbench("watch", "--pid", target.pid, status=2).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to be another user")
def test_process_that_may_not_be_read():
    with open(TBENCH, "rb") as program:
        done = subprocess.run([f"/proc/self/fd/{program.fileno()}", "watch", "--json", "--pid",
                               str(os.getpid()), "--duration=0.3"], user=65534, cwd="/", check=True,
                              pass_fds=[program.fileno()], capture_output=True,
                              env=environment({"ASAN_OPTIONS": "detect_leaks=0"}))
    assert "not allowed to read" in done.stdout.decode()


def test_memory_stays_bounded_over_many_processes():
    tbench("watch", "--interval=1", "-o", "w.json", "--", "sh", "-c",
           "for i in $(seq 40); do for j in $(seq 20); do sleep .05 & done; wait; done")
    watched = load("w.json")["watch"]
    assert len(watched["processes"]) == 256 and len(watched["threads"]) == 513
    assert len(watched["timeline"]) <= 120


@needs_two_cpus
@not_sanitized
def test_an_openmp_program_that_only_loads_tbb_is_not_blamed_on_it():
    document = watch(PATIENT, "busy", OMP_NUM_THREADS=1, LD_PRELOAD=library("libtbb.so.12"))
    assert "tbb" in document["watch"]["processes"][0]["runtimes"]
    assert "variable-had-no-effect" not in findings(document)
