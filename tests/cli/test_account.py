"""watch's account of lost time, on real programs, with each layer of access refused in turn."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import (BUILD, CPUS, TBENCH, busy_neighbours, environment, findings, needs_two_cpus,
                     not_sanitized, parse, report, tbench, warnings)
from watching import IN_PYTHON, LAYERS, ON_TWO, PLANTED, top_place, watch, watch_once

pytestmark = needs_two_cpus

PLANTED_LOSSES = {
    "mutex": ("lock-contention", "lock", 0.5, "update_index"),
    "critical": ("lock-contention", "lock", 0.5, "merge_results"),
    "rotating-imbalance": ("load-imbalance", "imbalance", 1 / 3, "take_turns"),
    "uneven-threads": ("load-imbalance", "imbalance", 1 / 3, "sum_chunk"),
    "serial": ("serial-phase", "serial", 0.25, "write_checkpoint"),
    "serial-threads": ("serial-phase", "serial", 0.25, "write_checkpoint"),
    "tiny": ("tiny-regions", "runtime", 0.75, "scale_vector"),
    "spin": ("idle-spinning", "runtime", 0.5, "await_flag"),
}


@not_sanitized
@pytest.mark.parametrize("name", PLANTED_LOSSES)
def test_planted_loss_comes_first_with_its_place(name):
    if name in ("critical", "spin", "tiny") and os.uname().machine != "x86_64":
        pytest.skip("it reads x86 code")
    finding, cause, share, function = PLANTED_LOSSES[name]
    document = watch("perf", PLANTED, name)
    assert document["findings"][0]["id"] == finding and finding in warnings(document)
    assert document["watch"]["time"][cause] == pytest.approx(share, abs=0.25)
    assert top_place(document, cause)["function"].startswith(function)
    assert top_place(document, cause)["module"] == "planted"


@not_sanitized
@pytest.mark.parametrize("name", ["critical", "spin", "tiny"])
def test_what_cannot_be_seen_is_unexplained_and_gets_no_cause(name):
    if name == "spin" and os.uname().machine != "x86_64":
        pytest.skip("it reads x86 code")
    document = watch("sleepers", PLANTED, name)
    assert not warnings(document) - {PLANTED_LOSSES[name][0]}
    assert document["watch"]["time"]["unexplained"] > 0.15
    assert "perf events" in findings(document)["cannot-tell"]["message"]


@not_sanitized
def test_lock_and_its_waiter_are_seen_without_perf_events():
    document = watch("sleepers", PLANTED, "mutex")
    assert document["watch"]["account"]["stacks"] is None
    assert top_place(document, "lock")["function"] == "update_index"


@not_sanitized
def test_lock_is_seen_even_if_no_memory_may_be_read():
    assert warnings(watch("no memory", PLANTED, "mutex")) == {"lock-contention"}


@not_sanitized
def test_holder_of_a_lock_is_named():
    assert "holder was in rebuild_tree" in findings(
        watch("perf", PLANTED, "mutex"))["lock-contention"]["message"]


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to be another user")
@pytest.mark.parametrize("mode, seen", [(0o755, "lock"), (0o711, "unexplained")])
def test_ordinary_user_sees_locks_unless_the_program_may_not_be_read(mode, seen):
    shutil.copy(PLANTED, "planted")
    os.chmod("planted", mode)
    with open(TBENCH, "rb") as ours, open("planted", "rb") as theirs:
        paths = [f"/proc/self/fd/{file.fileno()}" for file in (ours, theirs)]
        done = subprocess.run([*ON_TWO, paths[0], "watch", "--json", "--", paths[1], "mutex"],
                              user=65534, cwd="/", pass_fds=[ours.fileno(), theirs.fileno()],
                              capture_output=True, check=True,
                              env=environment({"ASAN_OPTIONS": "detect_leaks=0"}))
    shares = parse(done.stderr)["watch"]["time"]
    assert shares[seen] > shares["unexplained" if seen == "lock" else "lock"]


@not_sanitized
@pytest.mark.parametrize("name", ["balanced", "alone"])
@pytest.mark.parametrize("layer", ["perf", "sleepers"])
def test_healthy_program_gets_no_warning(layer, name):
    assert not warnings(watch(layer, PLANTED, name))


@pytest.mark.parametrize("layer", LAYERS)
def test_shares_add_up_whatever_is_refused(layer):
    # LeakSanitizer needs ptrace.
    env = {"ASAN_OPTIONS": "detect_leaks=0"} if layer == "no memory" else {}
    shares = watch_once(layer, PLANTED, "critical", env=env)["watch"]["time"]
    assert min(shares.values()) >= 0 and shares["idle"] < 1


def test_sleeping_program_is_idle():
    document = watch_once("sleepers", "sleep", "0.5")
    assert document["watch"]["time"]["idle"] > 0.5 and not warnings(document) - {"other-load"}


def test_gil_is_found_with_the_python_function():
    document = watch("sleepers", *IN_PYTHON, "threads")
    assert warnings(document) == {"gil-bound"}
    place = top_place(document, "gil")
    assert (place["function"], place["module"]) == ("count_primes", "planted.py")


def test_slow_reads_are_io():
    with subprocess.Popen(["sh", "-c", "for i in $(seq 50); do echo a; sleep .02; done"],
                          stdout=subprocess.PIPE) as feed:
        document = watch_once("sleepers", PLANTED, "slow-reads", stdin=feed.stdout)
    assert "read_records" in findings(document)["io-bound"]["message"]


@not_sanitized
def test_malloc_thresholds_end_the_faults_that_they_are_advised_for():
    before = watch("sleepers", PLANTED, "faults")
    settings = findings(before)["system-time"]["fix"].split("#")[0].split()[1:]
    after = watch_once("sleepers", "env", *settings, PLANTED, "faults")
    faults = [each["watch"]["account"]["faults_per_second"] * each["watch"]["seconds"]
              for each in (before, after)]
    assert faults[1] < faults[0] / 10


def test_trim_threshold_returns_the_memory_that_arenas_keep():
    fix = findings(watch_once("sleepers", PLANTED, "arenas"))["malloc-arenas"]["fix"]
    assert "slower" in fix
    assert "malloc-arenas" not in findings(
        watch_once("sleepers", "env", fix.split()[1], PLANTED, "arenas"))


def test_child_that_hangs_after_fork_is_named():
    assert watch_once("sleepers", PLANTED, "fork")["findings"][0]["id"] == "fork-after-openmp"
    assert "fork-after-openmp" not in findings(watch_once("sleepers", PLANTED, "fork", "cured"))


@not_sanitized
def test_neighbour_is_blamed_and_not_the_team():
    with busy_neighbours(3, ON_TWO):
        document = watch_once("perf", PLANTED, "imbalance", "cured")
    assert warnings(document) == {"other-load"}


def test_thread_that_leaves_its_pinned_cpus_is_named():
    stray = f"import os, time; os.sched_setaffinity(0, {{{CPUS[-1]}}}); time.sleep(0.5)"
    for worker, strays in ((0, True), (1, False)):
        document = watch_once("sleepers", TBENCH, "exec", "--workers=2", f"--worker={worker}",
                              "--pin", "--", sys.executable, "-c", stray)
        assert ("left-pinned-cpus" in findings(document)) == strays


def test_threads_of_one_name_keep_their_own_lanes():
    document = watch_once("sleepers", PLANTED, "uneven-threads")
    heavy, light = (lane["cpu_seconds"] for lane in document["watch"]["account"]["lanes"])
    assert heavy > 2 * light
    assert document["watch"]["threads"][0]["busiest_seconds"] == pytest.approx(heavy, rel=0.1)
    page = tbench("show", "w.json", "--format=html").stdout
    assert page.count('<div class="lane') == 3 and "over time: _" not in page
    assert tbench("show", "w.json").stdout.startswith("Used ")


@pytest.mark.skipif("-DTB_HAVE_LIBIBERTY" not in (BUILD / "compile_commands.json").read_text(),
                    reason="this build has no libiberty, so names stay mangled")
def test_stripped_cxx_library_is_named_by_what_it_exports():
    Path("lib.cpp").write_text("""
        #include <mutex>
        #include <thread>
        #include <unistd.h>
        static std::mutex guard;
        __attribute__((noinline)) static void hidden() {
            std::lock_guard<std::mutex> held(guard);
            usleep(20000);
        }
        namespace db { template <class T> void insert(T n) { while (n--) hidden(), usleep(99); } }
        template void db::insert<int>(int);
        void start() { std::thread other(db::insert<int>, 20); db::insert(20); other.join(); }""")
    Path("main.cpp").write_text("void start(); int main() { start(); }")
    subprocess.run("g++ -O1 -s -shared -fPIC -fno-inline-functions lib.cpp -o libdb.so && "
                   "g++ main.cpp ./libdb.so -o main", shell=True, check=True)
    place = top_place(watch_once("sleepers", "./main"), "lock")
    assert (place["module"], place["caller"]) == ("libdb.so", "db::insert")
    assert place["function"].startswith("+0x")


@pytest.mark.parametrize("layer", ["perf", "sleepers"])
def test_long_reads_are_never_cut_short(layer):
    done = tbench("watch", "--deep", "--interval=2", "--", "sh", "-c",
                  "dd if=/dev/urandom bs=8M count=20 | wc -c", under=LAYERS[layer])
    assert int(done.stdout) == 20 << 23


def sweep(*command, options=()):
    return report("run", "--threads=1,2", "--rounds=4", "--deep", *options, "--", *command,
                  under=ON_TWO)


def test_sweep_watches_two_more_runs_unless_told_not_to():
    for options, runs in (([], 10), (["--no-diagnosis"], 8)):
        # If two threads won by chance, more runs would check that their work is the same.
        document = sweep("sh", "-c", f"echo >>{runs}; [ {{threads}} = 1 ] || sleep 0.1",
                         options=options)
        assert len(Path(str(runs)).read_text()) == runs
        assert [each["threads"] for each in document.get("diagnoses", [])] == [1, 2][:runs - 8]
        assert all(len(row["samples"]) == 4 for row in document["results"])


def test_comparison_of_two_sides_has_no_diagnosis():
    assert "diagnoses" not in sweep("true", "{side}", options=["--axis=side=a,b", "--by=side",
                                                               "--max-rounds=4"])


def test_failed_diagnosis_keeps_the_timed_rows():
    done = tbench("run", "--threads=1,2", "--rounds=1", "--", "sh", "-c",
                  "echo >>runs; [ $(wc -l <runs) -le 2 ]")
    assert "untimed run of command/threads=1 failed" in done.stderr
