"""--server: the user's server gets the settings, and their command is its load."""
import signal
import sys
from pathlib import Path

import pytest

from harness import is_alive, report, start, tbench, wait_for
from scripted import RATE, script

# It answers with its own setting, and leaves a child in a session of its own.
SERVER = """
import os, socket, subprocess, sys
child = subprocess.Popen(["sleep", "1000"], start_new_session=True)
with open("pids", "a") as pids:
    print(os.getpid(), child.pid, file=pids)
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
print("listening", flush=True)
while True:
    with listener.accept()[0] as client:
        try:
            client.sendall(f"rate {os.environ.get('SPEED', 1)}{''.join(sys.argv[2:])}".encode())
        except OSError:
            pass
"""
LOAD = """
import os, socket, sys
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as server:
    print(server.recv(99).decode(), os.environ.get("SPEED"), os.environ.get("OMP_NUM_THREADS"))
"""
SERVE = f"{sys.executable} -S server.py {{port}}"
ONCE = ("--threads=1", "--rounds=1")


@pytest.fixture(autouse=True)
def programs():
    Path("server.py").write_text(SERVER)
    Path("load.py").write_text(LOAD)


def load_command():
    return "--", sys.executable, "-S", "load.py", "{port}"


def survivors():
    return [pid for pid in Path("pids").read_text().split() if is_alive(pid)]


@pytest.mark.parametrize("ready", [(), ("--ready=^listen",)])
def test_server_gets_the_settings_the_load_keeps_its_own_and_nothing_is_left(ready):
    document = report("run", *ONCE, "--env=SPEED=3,7", f"--server={SERVE}", *ready,
                      "--metric=rate::higher=rate ([0-9]+) None None", *load_command())
    assert [row["samples"] for row in document["results"]] == [[3], [7]]
    assert survivors() == [] and len(Path("pids").read_text().splitlines()) == 2


def test_server_with_workers_in_its_line_is_started_once():
    document = report("run", *ONCE, "--workers=3", f"--server={SERVE} {{workers}}", RATE,
                      *load_command())
    assert document["results"][0]["samples"] == [13]


@pytest.mark.parametrize("server, copies", [(SERVE, 3), (f"{SERVE} {{workers}}", 1)])
def test_a_setting_counts_as_more_work_only_where_its_load_was_copied(server, copies):
    document = report("run", *ONCE, "--workers=1,3", f"--server={server}", *load_command())
    assert [each["copies"] for each in document["tuning"]["candidates"]] == [1, copies]


def test_server_without_them_is_copied_each_with_its_port_and_load():
    document = report("run", *ONCE, "--workers=3", f"--server={SERVE}", RATE, *load_command())
    assert document["results"][0]["samples"] == [3]
    assert len(Path("pids").read_text().splitlines()) == 3


def test_tune_prints_the_servers_line_and_the_loads():
    tuning = report("tune", "--time=250", "--env=SPEED=3,7", f"--server=cd . && {SERVE}",
                    "--ready=listening", RATE, *load_command())["tuning"]
    line = tuning["command_line"]
    assert line.startswith("SPEED=7 ") and line.endswith(f" sh -c 'cd . && {SERVE}'")
    assert tuning["load_line"].endswith("load.py '{port}'") and survivors() == []
    assert tuning["gain"] == pytest.approx(7 / 3)


@pytest.mark.parametrize("line, words", [
    ("echo {port}; echo no model >&2; exit 9", ["status 9", "no model"]),
    ("echo {port}; echo still loading; sleep 1000", ["not ready", "still loading"]),
    ("echo {port}; echo done", ["server", "done"])])
def test_server_that_dies_or_is_never_ready_fails_with_the_end_of_its_log(line, words):
    timeout = ["--timeout=2"] if "sleep" in line else []
    done = tbench("run", *ONCE, *timeout, f"--server={line}", *load_command(), status=3)
    assert all(word in done.stderr for word in words)


def test_server_whose_port_is_taken_fails_with_its_own_words():
    twice = ("import socket; held = socket.socket(); held.bind(('127.0.0.1', {port})); "
             "socket.socket().bind(('127.0.0.1', {port}))")
    done = tbench("run", *ONCE, f'--server={sys.executable} -c "{twice}"', *load_command(),
                  status=3)
    assert "Address already in use" in done.stderr


def test_server_that_dies_under_its_load_fails_the_trial():
    load = script("touch loaded; sleep 1000")
    done = tbench("run", *ONCE, "--ready=up",
                  "--server=echo up; until [ -e loaded ]; do sleep .05; "
                  "done; echo out of memory; exit 5", "--", load, status=3)
    assert "out of memory" in done.stderr


def test_load_waits_for_workers_that_are_still_starting_behind_an_open_port():
    Path("slow.py").write_text("import socket, sys, time\n"
                               "listener = socket.create_server(('127.0.0.1', int(sys.argv[1])))\n"
                               "while time.process_time() < .3: pass\n"
                               "open('started', 'w').close(); time.sleep(1000)")
    tbench("run", *ONCE, f"--server={sys.executable} -S slow.py {{port}}", "--", "cat", "started")


def test_interruption_ends_the_server_with_its_children():
    process = start("tune", f"--server={SERVE}", "--", script("touch loaded; sleep 1000"))
    wait_for(Path("loaded").exists)
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert survivors() == []
