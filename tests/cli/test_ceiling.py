"""The preloaded ceiling, on real runtimes. It is set to one CPU, so two are enough to see it."""
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, CPUS, environment, library, needs_two_cpus, not_sanitized
from test_real_runtimes import observed

pytestmark = [not_sanitized, needs_two_cpus]
CEILING = {"LD_PRELOAD": BUILD / "src/probe/runtimes/modules/tbench-ceiling.so",
           "TBENCH_CEILING_CPUS": CPUS[-1], "TBENCH_CEILING_THREADS": 1}
RUNTIMES = ["libgomp", "libomp", "openblas", "openblas-openmp"]


def output_of(*command, env=CEILING):
    return subprocess.check_output(command, env=environment(env), text=True).strip()


@pytest.mark.parametrize("name", RUNTIMES)
def test_default_is_lowered_and_a_count_that_was_asked_for_is_not(name):
    assert observed(name, CEILING) == 1
    assert observed(name, {**CEILING, "OMP_NUM_THREADS": 2}) == 2


def test_openblas_obeys_its_own_variable():
    assert observed("openblas", {**CEILING, "OPENBLAS_NUM_THREADS": 2}) == 2


def test_narrower_mask_is_never_raised_and_needs_no_listed_cpu():
    env = {**CEILING, "TBENCH_CEILING_CPUS": "4000-4003,4007"}
    assert observed("libgomp", env, under=["taskset", "-c", str(CPUS[0])]) == 1
    assert observed("libgomp", {**CEILING, "TBENCH_CEILING_CPUS": 4000}) == 1


def test_runtime_that_binds_its_threads_sees_all_cpus():
    assert observed("libgomp", {**CEILING, "OMP_PROC_BIND": "true"}) == observed("libgomp", {})


@pytest.mark.parametrize("file", ["libgomp.so.1", "libomp.so.5"])
def test_no_thread_is_bound_and_the_program_sees_the_truth(file):
    program = f"""
import ctypes, os
masks = []
body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: masks.append(os.sched_getaffinity(0)))
ctypes.CDLL('{library(file)}').GOMP_parallel(body, None, 2, 0)
print([sorted(mask) for mask in masks], os.environ.get("OMP_NUM_THREADS"))"""
    assert output_of(sys.executable, "-c", program) == f"{[CPUS, CPUS]} None"
    assert output_of("nproc") == output_of("nproc", env={})


def compile_c(name, code, *flags):
    Path("code.c").write_text(f"#define _GNU_SOURCE\n{code}")
    subprocess.run(["gcc", "code.c", "-o", name, *flags], check=True)
    return f"./{name}"


@pytest.mark.parametrize("name, count", [("libtorch_cpu.so", "1"), ("libother.so", "0")])
def test_default_variable_reaches_only_runtimes_that_ignore_the_mask(name, count):
    path = compile_c("link.so",
                     '#include <stdlib.h>\nint count(void) { char *n = getenv("OMP_NUM_THREADS"); '
                     "return n ? atoi(n) : 0; }", "-shared", "-fPIC", f"-Wl,-soname,{name}")
    program = f"import ctypes; print(ctypes.CDLL('{path}').count())"
    assert output_of(sys.executable, "-c", program) == count


def test_calls_of_a_sanitized_program_work_as_without_it():
    program = compile_c("calls", """
        #include <errno.h>
        #include <pthread.h>
        #include <stdio.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        static void *rest(void *unused) { pause(); return unused; }
        int main(void) {
            pthread_t other;
            cpu_set_t set = { 0 };
            pthread_create(&other, NULL, rest, NULL);
            CPU_SET(sched_getcpu(), &set);
            pthread_setaffinity_np(other, sizeof(set), &set);
            pthread_getaffinity_np(other, sizeof(set), &set);
            printf("%d", CPU_COUNT(&set));
            pthread_getaffinity_np(pthread_self(), sizeof(set), &set);
            printf(" %d %d", CPU_COUNT(&set), sched_getaffinity(0, 1, &set));
            printf(" %d", syscall(SYS_close, -1) == -1 && errno == EBADF);
        }""", "-fsanitize=address")
    env = {**CEILING, "ASAN_OPTIONS": "detect_leaks=0"}
    assert output_of("setarch", "-R", program, env=env) == f"1 {len(CPUS)} -1 1"


def test_it_needs_no_library_and_no_version_of_one():
    headers = subprocess.check_output(["objdump", "-p", CEILING["LD_PRELOAD"]], text=True)
    assert "Dynamic Section" in headers and "NEEDED" not in headers and "GLIBC" not in headers
