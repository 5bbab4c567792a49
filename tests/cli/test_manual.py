"""The manual and the shells' completion are true to the program."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, TBENCH, environment, not_sanitized, tbench

pytestmark = not_sanitized
COMMANDS = "probe exec run watch compare show".split()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def options_of(command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", tbench(command, "--help").stdout, re.M))


def test_manual_has_each_commands_options_and_no_others():
    sections = dict(re.findall(r"^##? (\w+)[^\n]*\n(.*?)(?=^#|\Z)",
                               (ROOT / "man/tbench.1.scd").read_text(), re.M | re.S))

    def documented(section):
        return set(re.findall(r"^(?:\*-\w\*, )?\*(--[\w-]+)\*", sections[section], re.M))
    for command in COMMANDS:
        assert documented(command) <= options_of(command), command
        assert options_of(command) <= documented(command) | documented("SHARED"), command
    assert documented("SHARED") <= set().union(*map(options_of, COMMANDS))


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


def shown_commands(page):
    blocks = re.findall(r"^```(?:sh|yaml)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [found[0] for line in "".join(blocks).replace("\\\n", "").splitlines()
            if (found := re.search(r'(?:eval "\$\(|(?<![\w/-]))tbench [a-z].*|\./dev \w+', line))]


@pytest.mark.parametrize("page", [page for page in PAGES if shown_commands(page)],
                         ids=lambda page: page.name)
def test_commands_in_the_docs_work(page):
    """With one round, and stand-ins for the reader's own programs and files."""
    for path, script in {"bin/tbench": f'[ "$1" = run ] && shift && set -- run --rounds=1 "$@"\n'
                                       f'exec {TBENCH} "$@"',
                         "bin/python3": "echo 12.5 tokens/s", "base/bench": "",
                         "head/bench": ""}.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(f"#!/bin/sh\n{script}\n")
        Path(path).chmod(0o755)
    for name in "base new laptop epyc h100 node-1 node-2".split():
        shutil.copy(ROOT / "tests/data/report-v1.json", f"{name}.json")
    Path("hosts.txt").write_text("node-1\n")
    for command in shown_commands(page):
        if command.startswith("./dev"):
            assert f"\n  {command.split()[1]} " in (ROOT / "dev").read_text()
            continue
        done = subprocess.run(["sh", "-c", command], capture_output=True, text=True,
                              env=environment(
            {"PATH": f"{Path.cwd()}/bin:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary"}))
        # The gate's answer and a GPU depend on the machine; bad usage never does.
        assert done.returncode in ((0, 1, 3) if re.search("--gate|cuda", command) else (0,)), (
            command, done.stderr)


def test_links_in_the_docs_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
