"""What watch makes of live programs' waits and overheads, with perf events refused."""
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from harness import (BUILD, CPUS, ROOT, findings, library, needs_two_cpus, not_sanitized, report,
                     wait_for, warnings)
from watching import IN_PYTHON, PYTHON_CAUSES, first_warning, top_place, watch, watch_once

pytestmark = [needs_two_cpus, not_sanitized]
WAITS = BUILD / "tests/helpers/waits"
SLOWLY = ["sh", "-c", "for i in $(seq 50); do echo a; sleep .02; done"]
on_x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="it reads x86 code")


@pytest.mark.parametrize("name", PYTHON_CAUSES)
def test_python_program_gets_its_cause_and_its_place_and_no_other(name):
    finding, words = PYTHON_CAUSES[name]
    document = watch("sleepers", *IN_PYTHON, name)
    assert warnings(document) == {finding}
    assert words in first_warning(document)["message"]


def test_wait_that_costs_no_cpu_is_listed_with_its_line():
    wait = watch_once("sleepers", *IN_PYTHON, "event-loop")["watch"]["waits"][0]
    assert (wait["kind"], wait["function"], wait["file"]) == ("sleep", "retry_later", "planted.py")
    assert "time.sleep" in IN_PYTHON[1].read_text().splitlines()[wait["line"] - 1]


def test_python_file_with_any_letters_in_its_path_is_named():
    Path("données-数据").mkdir()
    shutil.copy(IN_PYTHON[1], "données-数据/é.py")
    document = watch_once("sleepers", sys.executable, "données-数据/é.py", "event-loop")
    assert document["watch"]["waits"][0]["file"] == "é.py"


def test_code_that_a_library_generates_is_not_the_place():
    program = ("import time\nexec(compile('def wrapper(): time.sleep(1)', '<made up>', 'exec'))\n"
               "def mine(): wrapper()\nmine()")
    document = watch_once("sleepers", sys.executable, "-c", program)
    assert document["watch"]["waits"][0]["function"] == "mine"


@pytest.mark.parametrize("name", ["recv", "recv-with-timeout"])
def test_wait_for_a_socket_is_io_with_or_without_a_timeout(name):
    ours, theirs = socket.socketpair()
    with theirs, subprocess.Popen(SLOWLY, stdout=ours):
        ours.close()
        document = watch_once("sleepers", *IN_PYTHON, name, stdin=theirs)
    assert "receive (planted.py:" in findings(document)["io-bound"]["message"]


def test_slow_stage_of_a_shell_pipeline_is_named():
    document = watch("sleepers", "sh", "-c", "seq 999999999 | timeout 1.2 xz -T1 >/dev/null; :")
    assert first_warning(document)["id"] == "bottleneck-stage"
    assert "in xz" in first_warning(document)["message"]


def test_many_short_processes_are_churn_and_none_is_unreadable():
    document = watch("sleepers", "sh", "-c",
                     f"seq 100000 | timeout 1.5 xargs -P2 -n1 {sys.executable} -c pass; :")
    assert warnings(document) == {"process-churn"}
    assert not any("not allowed" in each["message"] for each in document["findings"])


@on_x86
@pytest.mark.parametrize("folder, expected", [("blas", {"slow-blas"}), ("openblas-serial", set())])
def test_only_the_reference_blas_is_slow(folder, expected):
    Path("main.c").write_text("""#include <time.h>
        void cblas_dgemm(int, int, int, int, int, int, double, double *, int, double *, int, double,
                         double *, int);
        static double a[1 << 18], product[1 << 18];
        int main(void) {
            while (clock() < CLOCKS_PER_SEC)
                cblas_dgemm(102, 111, 111, 500, 500, 500, 1, a, 500, a, 500, 0, product, 500);
        }""")
    blas = library(f"{folder}/libblas.so.3")
    subprocess.run(["gcc", "main.c", blas, f"-Wl,-rpath,{blas.parent}"], check=True)
    assert warnings(watch("sleepers", "./a.out")) == expected


def built_with(compiler, *flags):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    subprocess.run([compiler, "-O2", "-pthread", *flags, ROOT / "tests/helpers/waits.c", "-o", "w"],
                   check=True)
    return "./w"


@pytest.mark.parametrize("name", ["mutex", "inheriting", "main-ends"])
def test_contention_is_found_on_any_mutex_and_after_main_has_ended(name):
    document = watch_once("sleepers", WAITS, name)
    assert "update_ledger" in findings(document)["lock-contention"]["message"]


@pytest.mark.parametrize("build", [["gcc", "-static", "-s"], ["musl-gcc", "-static", "-s"],
                                   ["musl-gcc"]], ids=" ".join)
def test_lock_is_told_from_a_condition_without_symbols_and_under_musl(build):
    program = built_with(*build)
    assert "lock-contention" in findings(watch_once("sleepers", program, "mutex"))
    assert "lock-contention" not in findings(watch_once("sleepers", program, "condition"))


def test_deadlock_is_the_only_warning_and_has_both_places():
    document = watch_once("sleepers", WAITS, "deadlock")
    assert warnings(document) - {"other-load"} == {"hang"}
    assert sorted(place.split()[0] for place in document["watch"]["hang"]["places"]) == [
        "take_backwards", "take_forwards"]


@pytest.mark.parametrize("order", ["reader-first", "waiter-first"])
def test_lock_whose_holder_reads_is_io_whichever_thread_came_first(order):
    with subprocess.Popen(SLOWLY, stdout=subprocess.PIPE) as feed:
        document = watch_once("sleepers", "taskset", "-c", CPUS[0], WAITS, order, stdin=feed.stdout)
    assert warnings(document) - {"other-load"} == {"io-bound"}
    assert top_place(document, "io")["function"] == "read_input"


def test_memory_that_forked_workers_share_counts_once():
    peak = watch_once("sleepers", *IN_PYTHON, "shared-memory")["watch"]["peak_rss_bytes"]
    assert 50 << 20 < peak < 150 << 20


def test_pid_keeps_to_the_mask_when_binding_is_switched_off():
    with subprocess.Popen(["taskset", "-c", str(CPUS[0]), "sleep", "60"],
                          env={**os.environ, "OMP_PROC_BIND": "false"}) as target:
        wait_for(lambda: Path(f"/proc/{target.pid}/comm").read_text() == "sleep\n")
        try:
            document = report("watch", f"--pid={target.pid}", "--duration=0.2")
        finally:
            target.kill()
    assert document["watch"]["account"]["cpus"] == 1


def test_variable_that_keeps_a_busy_library_to_one_thread_is_named():
    Path("lib.c").write_text("#include <time.h>\nvoid encode(void) { while (clock() < 1000000) "
                             "for (volatile int i = 0; i < 1000000; i++); }")
    Path("main.c").write_text("void encode(void); int main(void) { encode(); return 0; }")
    subprocess.run("gcc -shared -fPIC lib.c -o tokenizers.abi3.so && "
                   "gcc main.c ./tokenizers.abi3.so -o main", shell=True, check=True)
    if os.uname().machine != "x86_64":
        pytest.skip("it reads x86 code")
    assert not warnings(watch("sleepers", "./main"))
    limited = watch("sleepers", "env", "TOKENIZERS_PARALLELISM=false", "./main")
    assert "TOKENIZERS_PARALLELISM=false" in first_warning(limited)["message"]
