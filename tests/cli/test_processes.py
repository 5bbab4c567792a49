"""The user's processes and terminal are safe with tbench."""
import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import TBENCH, environment, is_alive, load, report, start, tbench, wait_for
from namespaces import unshare
from scripted import COST, script

ONCE = ("--threads=1", "--rounds=1")
# LeakSanitizer needs the /proc of its own namespace.
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


def pid_in(name):
    return int(wait_for(lambda: Path(name).exists() and Path(name).read_text()))


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]


def children_of(pid):
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout
    return [int(child) for child in found.split()]


def as_a_job():
    """As a shell starts one. Tests in a script's background inherit SIGINT as ignored."""
    os.setpgid(0, 0)
    for each in (signal.SIGINT, signal.SIGTSTP):
        signal.signal(each, signal.SIG_DFL)


@pytest.mark.parametrize("line", ["run --threads=1 -- ./program", "tune -- ./program", "show fifo"])
def test_first_process_of_a_container_ends_with_143_on_sigterm(line):
    script("touch up; sleep 1000")
    os.mkfifo("fifo")
    outer = subprocess.Popen([*unshare("--pid", "--fork", "--mount-proc"), TBENCH, *line.split()],
                             env=environment(), stdout=subprocess.DEVNULL)
    writer = open("fifo", "w") if "fifo" in line else wait_for(Path("up").exists)
    os.kill(children_of(outer.pid)[0], signal.SIGTERM)
    assert outer.wait() == 143 and writer


def test_script_that_signals_its_own_group_is_measured():
    program = script("""trap 'trap "" TERM; kill 0' EXIT; sleep 1000 & echo cost 1""")
    assert report("run", *ONCE, COST, "--", program)["results"][0]["samples"] == [1]


@pytest.mark.parametrize("victim", ["0", "$PPID"])
def test_detached_child_does_not_survive_a_kill_of_the_command_or_its_parent(victim):
    program = script("setsid sh -c 'echo $$ >pid; exec sleep 1000' & "
                     f"until [ -s pid ]; do sleep .01; done; kill -9 {victim}; sleep 1000")
    tbench("run", *ONCE, "--", program, status=3)
    assert not is_alive(pid_in("pid"))


def test_child_that_the_shell_left_to_tbench_is_not_ended_with_a_command():
    under = ["sh", "-c", 'sleep 1000 >/dev/null 2>&1 & echo $! >pid; exec "$0" "$@"']
    tbench("run", *ONCE, "--", script("kill -9 $PPID"), status=3, under=under)
    assert is_alive(pid_in("pid"))
    os.kill(pid_in("pid"), signal.SIGKILL)


@pytest.mark.parametrize("quoted", ["{v}", '"{v}"', "'{v}'", '"$(printf %s "{v}")"'])
@pytest.mark.parametrize("option", ["--prepare=", "--server="])
def test_value_stays_text_however_its_placeholder_is_quoted(quoted, option):
    value = """$(touch x) `touch x` ';touch x;' ";touch x;" * \\$HOME"""
    serving = (["--ready=up"], "; echo up; sleep 1000") if option == "--server=" else ([], "")
    tbench("run", *ONCE, f"--axis=v={value}", f"{option}printf %s {quoted} >seen{serving[1]}",
           *serving[0], "--", "true")
    assert Path("seen").read_text() == value and not Path("x").exists()


def test_other_peoples_processes_are_not_taken_for_the_commands():
    under = unshare("--pid", "--fork")
    done = tbench("watch", "--", "touch", "ran", status=3, under=under, env=NO_LEAK_CHECK)
    assert "pid namespace" in done.stderr and not Path("ran").exists()
    [case] = report("run", *ONCE, "--", "sleep", ".2", under=under, env=NO_LEAK_CHECK)["results"]
    assert case["status"] == "ok" and case["counters"]["threads_seen"] is None


COUNTS_SIGNALS = """
import os, signal, time
signal.set_wakeup_fd(os.open("got", os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK))
signal.signal(signal.SIGINT, lambda *_: None)
signal.signal(signal.SIGUSR2, lambda *_: os._exit(0))
open("up", "w").close()
while True: time.sleep(1)
"""


def test_watch_delivers_a_signal_once_whether_it_went_to_the_group_or_to_watch():
    process = start("watch", "--", sys.executable, "-c", COUNTS_SIGNALS, preexec_fn=as_a_job)
    wait_for(Path("up").exists)
    for count, send in enumerate((os.killpg, os.kill, os.killpg, os.kill), 1):
        send(process.pid, signal.SIGINT)
        wait_for(lambda: Path("got").stat().st_size >= count)
        time.sleep(.3)
    process.send_signal(signal.SIGUSR2)
    process.communicate()
    assert list(Path("got").read_bytes()) == [signal.SIGINT] * 4 + [signal.SIGUSR2]


def test_interrupt_ends_a_shells_loop_around_watch():
    loop = f"for i in 1 2; do {TBENCH} watch -- sh -c 'echo >>runs; exec sleep 20'; done"
    shell = subprocess.Popen(["bash", "-c", loop], preexec_fn=as_a_job, env=environment(),
                             stderr=subprocess.PIPE, text=True)
    wait_for(Path("runs").exists)
    os.killpg(shell.pid, signal.SIGINT)
    assert "Watched process" in shell.communicate()[1] and Path("runs").read_text() == "\n"


@pytest.mark.parametrize("continued", ["group", "watch", "command"])
def test_watch_stops_with_its_command_and_goes_on_with_it(continued):
    process = start("watch", "--", script("echo $$ >pid; kill -STOP $$; exit 7"),
                    preexec_fn=as_a_job)
    wait_for(lambda: state_of(process.pid) == "T")
    os.kill({"group": -process.pid, "watch": process.pid, "command": pid_in("pid")}[continued],
            signal.SIGCONT)
    process.communicate()
    assert process.returncode == 7


def test_watch_with_stderr_closed_returns_the_commands_status_and_keeps_it_closed():
    tbench("watch", "--", "sh", "-c", "! [ -e /proc/$$/fd/2 ]",
           under=["sh", "-c", 'exec "$0" "$@" 2>&-'])


def test_watch_counts_no_process_of_its_own():
    tbench("watch", "-o", "out.json", "--", "sleep", ".3")
    assert [process["name"] for process in load("out.json")["watch"]["processes"]] == ["sleep"]


def test_pause_stops_the_command_too_and_the_paused_run_is_not_counted():
    program = script("[ -e pid ] && exec echo cost 1; echo $$ >pid; "
                     "exec sh -c 'until [ -e go ]; do :; done; echo cost 99'")
    process = start("run", *ONCE, COST, "-o", "out.json", "--", program, preexec_fn=as_a_job)
    command = pid_in("pid")
    os.killpg(process.pid, signal.SIGTSTP)
    wait_for(lambda: state_of(process.pid) == state_of(command) == "T")
    Path("go").touch()
    os.killpg(process.pid, signal.SIGCONT)
    process.communicate()
    assert load("out.json")["results"][0]["samples"] == [1]


def read_until(terminal, words):
    shown = b""
    while words not in shown:
        assert select.select([terminal], [], [], 60)[0], shown
        shown += os.read(terminal, 65536)
    return shown


def test_pause_leaves_the_alternate_screen_and_continuing_returns_to_it():
    ours, theirs = os.openpty()
    process = start("watch", f"--pid={os.getpid()}", stdout=theirs, env={"TERM": "xterm"},
                    preexec_fn=as_a_job)
    read_until(ours, b"\033[?1049h")
    process.send_signal(signal.SIGTSTP)
    read_until(ours, b"\033[?1049l")
    wait_for(lambda: state_of(process.pid) == "T")
    process.send_signal(signal.SIGCONT)
    read_until(ours, b"\033[?1049h")
    process.kill()
    process.communicate()


def test_command_that_reads_the_terminal_fails_with_a_remedy():
    pid, terminal = pty.fork()
    if pid == 0:
        signal.signal(signal.SIGTTIN, signal.SIG_DFL)
        os.execve(TBENCH, [TBENCH, "run", *ONCE, "--", "cat", "/dev/tty"], environment())
    read_until(terminal, b"fix: give it its answers")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 3
