"""The manual and the shells' completion are true to the program."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import NO_GPU, ROOT, TBENCH, VERSION, environment, not_sanitized, tbench, write_script
from made_up import row, write
from made_up_nsight import Export
from made_up_trace import slow_launcher

pytestmark = not_sanitized
COMMANDS = "probe exec run tune watch compare show".split()
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def options_of(command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", tbench(command, "--help").stdout, re.M))


COMPLETERS = {
    "bash": 'source "$0/tbench.bash"; COMP_WORDS=(tbench "$@"); COMP_CWORD=$#; _tbench tbench; '
            'printf "%s\\n" "${COMPREPLY[@]}"',
    "zsh": 'compadd() { print -l -- ${(P)2} }; words=(tbench "$@"); CURRENT=$#words; '
           '() { source $1/_tbench } $0',
    "fish": 'source $argv[1]/tbench.fish; complete -C "tbench $argv[2..]"',
}


@pytest.mark.parametrize("shell", COMPLETERS)
def test_completion_follows_the_option_table(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    os.mkdir(".bin")
    os.symlink(TBENCH, ".bin/tbench")

    def complete(*words):
        return set(subprocess.check_output(
            [shell, "-c", COMPLETERS[shell], "--", ROOT / "data/completion", *words]
            if shell == "fish"
            else [shell, "-c", COMPLETERS[shell], ROOT / "data/completion", *words], text=True,
            env=environment({"PATH": f"{Path.cwd()}/.bin:{os.environ['PATH']}"})).split())
    assert complete("") == set(COMMANDS)
    for command in COMMANDS:
        assert complete(command, "--") == options_of(command)
    assert complete("probe", "--print", "") == {"threads", "env", "cpus"}
    assert complete("run", "w") == {"wake", "workspace"}


COMMAND = re.compile(r'(?:eval "\$\(|\w+=\$\(|(?<![\w/-]))tbench [a-z-].*|\./dev \w+')


def commands_in_script(block):
    return [(found[0], 0) for line in block.replace("\\\n", "").splitlines()
            if (found := COMMAND.search(line))]


def commands_in_transcript(block):
    """A transcript shows a status other than 0 with `echo $?`."""
    typed = re.findall(r"^\$ (.*)\n(?:(?!\$ ).*\n)*(?:\$ echo \$\?\n(\d+)\n)?", block, re.M)
    return [(found[0], int(status or 0)) for line, status in typed
            if (found := COMMAND.search(line))]


def shown_commands(page):
    """Each command of the page, with the exit status that the page leads its reader to expect."""
    commands = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "console":
            commands += commands_in_transcript(block)
        elif language == "sh" and "#SBATCH" not in block:  # ./dev slurm runs that
            commands += commands_in_script(block)
    return commands


# A run takes one round. Under --gate it judges the cost that the program prints, and not its wall
# time, so that the verdict is the same on a busy machine.
STAND_IN_TBENCH = f"""
if [ "$1" = run ]; then
    shift
    case " $* " in
    *" --keep "*) rm -rf baselines; set -- --filter=bytes=16384 --filter=f32/size=256 "$@" ;;
    *" --gate "*) set -- --metric 'cost:ms:lower=cost ([0-9]+)' "$@" ;;
    esac
    set -- run --rounds=1 "$@"
fi
case " $* " in
" tune --server "*) shift; set -- tune --ready=up "$@" ;;
esac
exec {TBENCH} "$@"
"""
STAND_IN_PROGRAMS = {
    "bin/tbench": STAND_IN_TBENCH,
    "bin/python3": "echo 12.5 tokens/s",
    "bin/gunicorn": "echo up; exec sleep 1000",
    "bin/wrk": "echo 99% 10.00ms; echo Requests/sec: 500",
    "solver": "true",
    "base/bench": "echo cost 100",
    "head/bench": "echo cost 100",
    "old/bench": "echo cost 100",
    "new/bench": "echo cost 120",
}


def make_stand_ins():
    """The reader's own programs and files. Only new/bench and after.json show a slowdown."""
    for path, script in STAND_IN_PROGRAMS.items():
        write_script(Path(path), script)
    for name in "base new laptop epyc xeon h100 node-1 node-2".split():
        shutil.copy(ROOT / "tests/data/report-v1.json", f"{name}.json")
    write("before.json", [row("bench/threads=1", 100)])
    write("after.json", [row("bench/threads=1", 120)])
    Path("kept").mkdir()
    write("kept/1.json", [row("bench/threads=1", 110)])
    for name in "trace rank0 before after".split():
        slow_launcher().write(f"{name}.json.gz")
    Export().add_job(slow_launcher()).write()
    Path("hosts.txt").write_text("node-1\n")
    Path("pod").mkdir()
    subprocess.run(["tar", "-xzf", ROOT / "tests/data/machine-v1.tar.gz", "-C", "pod"], check=True)


# The commands of extending.md need a tbench that is built with that page's examples.
USER_PAGES = [page for page in PAGES if page.name != "extending.md" and shown_commands(page)]


@pytest.mark.parametrize("page", USER_PAGES, ids=lambda page: page.name)
def test_commands_in_the_docs_exit_as_shown(page):
    make_stand_ins()
    env = environment({"PATH": f"{Path.cwd()}/bin:{os.environ['PATH']}",
                       "GITHUB_STEP_SUMMARY": "summary", **NO_GPU})
    for command, status in shown_commands(page):
        if command.startswith("./dev"):
            assert f"\n  {command.split()[1]} " in (ROOT / "dev").read_text()
            continue
        done = subprocess.run(["sh", "-c", command], capture_output=True, text=True, env=env)
        # Any GPU is hidden, so a line that is right but needs one cannot measure. A wrong one is 2.
        expected = 3 if "--backend cuda" in command else status
        assert done.returncode == expected, (command, done.stderr)


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_links_in_the_docs_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors_of(target), (page, path, anchor)


def test_docs_and_the_template_name_this_version():
    named = {found for path in [*PAGES, ROOT / "ci/gitlab.yml"] for found in re.findall(
        r"(?:tbench[@/_ -]|default: )v?(\d+\.\d+\.\d+)", path.read_text())}
    assert named == {VERSION}
