"""A measured command gets what the user gave it, and all of its work is timed."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import TBENCH, environment, is_alive, load, report, start, tbench, wait_for
from scripted import script

BYTES = "--metric=bytes:B:higher=[0-9]+"
TWICE = ("--threads=1", "--rounds=2")
ONCE = ("--threads=1", "--rounds=1")


def samples(*args, **options):
    return [row["samples"] for row in report("run", *TWICE, BYTES, *args, **options)["results"]]


def test_redirected_file_reaches_every_run_and_worker_from_where_it_stood():
    Path("input").write_bytes(bytes(300_000))
    with open("input", "rb", buffering=0) as file:
        file.seek(100_000)
        assert samples("--workers=1,2", "--warmup=1", "--prepare=cat", "--", "wc", "-c",
                       stdin=file) == [[200_000] * 2, [400_000] * 2]


@pytest.mark.parametrize("producer", ["echo data", "sleep 0.5; echo data", "yes"])
def test_command_that_reads_a_pipe_is_refused(producer):
    with subprocess.Popen(["sh", "-c", producer], stdout=subprocess.PIPE) as feed:
        done = tbench("run", *TWICE, "--", "wc", "-c", stdin=feed.stdout, status=3)
    assert "is a pipe" in done.stderr and "< FILE" in done.stderr


def test_pipe_that_the_command_does_not_read_is_left_as_it_was():
    reading, writing = os.pipe()
    for waiting in (b"", b"the rest of a script"):
        os.write(writing, waiting)
        assert samples("--", "echo", "7", stdin=reading) == [[7, 7]]
    assert os.read(reading, 99) == b"the rest of a script"
    os.close(writing)
    assert samples("--", "wc", "-c", stdin=reading) == [[0, 0]]
    os.close(reading)


def test_process_substitution_is_refused():
    done = subprocess.run(["bash", "-c", '"$0" run -- wc -c <(echo data)', TBENCH],
                          env=environment(), capture_output=True, text=True)
    assert done.returncode == 2 and "only the first run" in done.stderr


@pytest.mark.parametrize("detach", ["", "setsid"])
def test_background_work_is_timed(detach):
    program = script(f"{detach} sh -c 'sleep 0.3; touch done' & exit 0")
    [row] = report("run", *ONCE, "--", program)["results"]
    assert row["median"] >= 300 and Path("done").exists()


def test_work_that_is_left_running_fails_the_case_by_name():
    [row] = report("run", *ONCE, "--", script("sleep 1000 & echo $! >pid"), status=3)["results"]
    assert "left sleep running" in row["reason"] and "wait" in row["fix"]
    assert not is_alive(int(Path("pid").read_text()))


def test_command_that_times_out_may_clean_up():
    program = script("trap 'rm lock; exit' TERM; touch lock started; sleep 1000 & wait")
    tbench("run", *ONCE, "--timeout=1", "--", program, status=3)
    assert Path("started").exists() and not Path("lock").exists()


def server(on_term):
    return "--ready=up", f"--server=trap '{on_term}' TERM; echo up; while :; do sleep 0.05; done"


def test_server_has_time_to_shut_down():
    done = tbench("run", *ONCE, *server("sleep 1.5; touch saved; exit"), "--", "true")
    assert Path("saved").exists() and "killed" not in done.stderr


def test_server_has_that_time_after_an_interruption_too():
    process = start("run", *ONCE, *server("sleep 6; touch saved; exit"), "--",
                    script("touch loaded; sleep 1000"))
    wait_for(Path("loaded").exists)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert Path("saved").exists()


def test_second_interruption_ends_the_wait_for_a_server():
    process = start("run", *ONCE, "--timeout=1000", *server("touch asked"), "--",
                    script("touch loaded; sleep 1000"))
    for sign in ("loaded", "asked"):
        wait_for(Path(sign).exists)
        process.send_signal(signal.SIGINT)
    process.communicate(timeout=100)
    assert process.returncode == -signal.SIGINT


def test_server_that_has_to_be_killed_is_named():
    done = tbench("run", *ONCE, "--timeout=2", *server(""), "--", "true")
    assert "server was killed" in done.stderr


@pytest.mark.parametrize("command", [["run", *ONCE], ["tune"]])
def test_run_that_measured_nothing_replaces_no_report(command):
    tbench("run", *ONCE, "-o", "good.json", "--", "true")
    good = Path("good.json").read_text()
    done = tbench(*command, "-o", "good.json", "-o", "fresh.json", "--", "./typo", status=3)
    assert Path("good.json").read_text() == good and "kept good.json" in done.stderr
    assert load("good.partial.json")["results"] == load("fresh.json")["results"]
