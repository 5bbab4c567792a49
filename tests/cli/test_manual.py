"""The manual and the shells' completion are true to the program."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from harness import NO_GPU, ROOT, TBENCH, environment, not_sanitized, tbench
from made_up import row, write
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
        elif language in ("sh", "yaml") and "#SBATCH" not in block:  # ./dev slurm runs that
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
    "perf-base/bench": "echo cost 100",
    "perf-head/bench": "echo cost 100",
    "old/bench": "echo cost 100",
    "new/bench": "echo cost 120",
}


def make_stand_ins():
    """The reader's own programs and files. Only new/bench and after.json show a slowdown."""
    for path, script in STAND_IN_PROGRAMS.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(f"#!/bin/sh\n{script}\n")
        Path(path).chmod(0o755)
    for name in "base new laptop epyc xeon h100 node-1 node-2".split():
        shutil.copy(ROOT / "tests/data/report-v1.json", f"{name}.json")
    write("before.json", [row("bench/threads=1", 100)])
    write("after.json", [row("bench/threads=1", 120)])
    Path("kept").mkdir()
    write("kept/1.json", [row("bench/threads=1", 110)])
    slow_launcher().write("trace.json.gz")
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


def ci_job(service, word):
    """The one job of docs/ci.md for that service that has that word."""
    blocks = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/ci.md").read_text(), re.M | re.S)
    [job] = [yaml.safe_load(block) for block in blocks
             if block.startswith(f"# {service}") and word in block]
    return job.get("jobs", job)["perf"]


def install_tbench(script):
    """Returns the PATH that finds the script as tbench."""
    Path("bin").mkdir()
    Path("bin/tbench").write_text(f"#!/bin/sh\n{script}\n")
    Path("bin/tbench").chmod(0o755)
    return f"{Path.cwd()}/bin:{os.environ['PATH']}"


def run_script(lines, variables):
    return subprocess.run(["bash", "-e", "-c", "\n".join(lines)], env=environment(variables),
                          capture_output=True, text=True)


def git(*args):
    return subprocess.check_output(
        ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *args], text=True,
        env=environment({"HOME": Path.cwd()})).strip()


def commit_bench(cost):
    Path("Makefile").write_text("bench: bench.sh\n\tinstall bench.sh bench\n")
    Path("bench.sh").write_text(f"#!/bin/sh\necho cost {cost}\n")
    git("add", "Makefile", "bench.sh")
    git("commit", "-qm", f"Cost {cost}")
    return git("rev-parse", "HEAD")


@pytest.mark.parametrize("runner_cleans", [True, False])
def test_gitlab_job_measures_each_new_commit_in_a_reused_folder(runner_cleans):
    script = ci_job("GitLab", "--by build")["script"]
    path = install_tbench(STAND_IN_TBENCH)
    git("init", "-q", "project")
    os.chdir("project")
    variables = {"PATH": path, "CI_MERGE_REQUEST_DIFF_BASE_SHA": commit_bench(100)}
    for cost, status in ((101, 0), (150, 1), (100, 0)):
        commit_bench(cost)
        done = run_script(script, variables)
        assert done.returncode == status, done.stderr
        assert ("<failure" in Path("perf.xml").read_text()) == bool(status)
        if runner_cleans:
            git("clean", "-ffdxq")


def github_job(job, caches, on_main, variables):
    """Runs the steps. A key restores its own cache, else the newest that restore-keys starts."""
    values = {"env.BASELINES": job["env"]["BASELINES"], "github.run_id": len(caches),
              "github.run_attempt": 1}
    conditions = {None: True, "github.ref == 'refs/heads/main'": on_main}
    for step in job["steps"]:
        if not conditions[step.get("if")]:
            continue
        given = {name: re.sub(r"\${{ (\S+) }}", lambda found: str(values[found[1]]), text)
                 for name, text in step.get("with", {}).items()}
        if "run" in step:
            if status := run_script([step["run"]], variables).returncode:
                return status
        elif step["uses"].startswith("actions/cache/save@"):
            caches.setdefault(given["key"], read_folder(given["path"]))
        else:
            assert step["uses"].startswith("actions/cache/restore@")
            older = [caches[key] for key in caches if key.startswith(given["restore-keys"])]
            write_folder(given["path"], caches.get(given["key"], older[-1] if older else {}))
    return 0


def gitlab_job(job, caches, on_main, variables):
    [rule] = [rule for rule in job["rules"] if ("CI_DEFAULT_BRANCH" in rule["if"]) == on_main]
    variables = {**variables, **job["variables"], **rule["variables"]}
    key, policy = (variables[job["cache"][name].lstrip("$")] for name in ("key", "policy"))
    [folder] = job["cache"]["paths"]
    write_folder(folder, caches.get(key, {}))
    status = run_script(job["script"], variables).returncode
    if status == 0 and policy == "pull-push":
        caches[key] = read_folder(folder)
    return status


def read_folder(folder):
    return {path.name: json.loads(path.read_text())["label"] for path in Path(folder).glob("*")}


def write_folder(folder, costs):
    """A cache is kept as each file's name and cost."""
    shutil.rmtree(folder, ignore_errors=True)
    for name, cost in costs.items():
        Path(folder).mkdir(exist_ok=True)
        write_cost(f"{folder}/{name}", cost)


def write_cost(path, cost):
    write(path, [row("gemm/threads=2", int(cost))], label=str(cost))


@pytest.mark.parametrize("service, run_job", [("GitHub", github_job), ("GitLab", gitlab_job)])
def test_cache_job_keeps_mains_passing_reports_until_they_are_dropped(service, run_job):
    job = ci_job(service, "--baseline")
    path = install_tbench(f'shift 4; exec {TBENCH} compare measured.json "$@"')
    caches = {}

    def push(cost, on_main):
        write_cost("measured.json", cost)
        return run_job(job, caches, on_main, {"PATH": path, "GITHUB_STEP_SUMMARY": "summary"})

    def newest_cache():
        return list(caches.values())[-1]
    assert (push(100, on_main=False), caches) == (0, {})
    assert push(100, on_main=True) == 0
    assert [push(101, on_main) for on_main in (False, True)] == [0, 0]
    assert sorted(newest_cache().values()) == ["100", "101"]
    assert [push(150, on_main) for on_main in (False, True, True)] == [1, 1, 1]

    job["env" if service == "GitHub" else "variables"]["BASELINES"] = "tbench-v2"
    assert [push(150, on_main) for on_main in (False, True)] == [0, 0]
    assert list(newest_cache().values()) == ["150"]
    assert push(300, on_main=False) == 1


def test_links_in_the_docs_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
