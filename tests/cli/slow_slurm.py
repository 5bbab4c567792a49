"""The manual's Slurm lines, on the real Slurm that ./dev slurm starts."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import CPUS, NO_GPU, ROOT, TBENCH, environment, findings, load, needs_two_cpus, parse

SLOW, SILENT = "n3", "n5"
BLOCKS = [block for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
          for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)]
LINES = [line for block in BLOCKS if "#SBATCH" not in block for line in block.splitlines()
         if re.match(r"(srun|salloc) ", line)]
[FLEET_SCRIPT] = [block for block in BLOCKS if "#SBATCH" in block]

# The nodes share this machine's CPUs, so they take turns. One has a BLAS kernel without AVX, and
# one has not mounted the shared folder.
NODE = f"""#!/bin/sh
case $1-$(hostname) in
run-{SLOW}) export OPENBLAS_CORETYPE=Prescott ;;
run-{SILENT}) cd "$(mktemp -d -p /run)" ;;
esac
exec flock /run/turn {TBENCH} "$@"
"""


@pytest.fixture(autouse=True)
def programs():
    os.mkdir("bin")
    for name, text in (("bin/tbench", NODE), ("solver", "#!/bin/sh\nexec nproc\n")):
        Path(name).write_text(text)
        Path(name).chmod(0o755)


def shell(line):
    env = {**NO_GPU, "SLURM_CONF": os.environ["SLURM_CONF"],
           "PATH": f"{Path.cwd()}/bin:{os.environ['PATH']}"}
    return subprocess.run(["sh", "-c", line], env=environment(env), text=True, timeout=600,
                          stdin=subprocess.DEVNULL, capture_output=True)


def test_fleet_script_names_the_slow_node_and_the_silent_one():
    Path("fleet.sh").write_text(FLEET_SCRIPT)
    done = shell("sbatch --wait --output=log fleet.sh")
    log = Path("log").read_text()
    assert done.returncode == 1, log
    reports = [load(path) for path in Path().glob("node-*.json")]
    assert [each["machine"]["budget"]["allowed_cpus"] for each in reports] == [len(CPUS)] * 5
    assert not any("rank-holds-part-of-node" in findings(each) for each in reports)
    assert re.search(rf"^{SLOW} +\d+ ", log, re.M) and f"No report from: {SILENT}\n" in log
    assert re.search(rf"^{SLOW} +BLAS kernel +Prescott", log, re.M)
    assert f"Slower: {SLOW} (" in Path("fleet.html").read_text()


@needs_two_cpus
@pytest.mark.parametrize("line", LINES)
def test_ranks_of_a_documented_line_share_the_node(line):
    done = shell(line)
    assert done.returncode == 0, done.stderr
    assert 2 <= sum(map(int, done.stdout.split())) <= len(CPUS)


@needs_two_cpus
def test_fix_for_a_rank_that_holds_part_of_its_node_works():
    run = "tbench run triad --rounds 1 --threads 1 --json"
    before = findings(parse(shell(f"srun --exclusive --ntasks-per-node=1 {run}").stdout))
    after = parse(shell(f"{before['rank-holds-part-of-node']['fix']} {run}").stdout)
    assert after["machine"]["budget"]["allowed_cpus"] == len(CPUS)
    assert "rank-holds-part-of-node" not in findings(after)


def in_terminal(srun, command):
    done = shell(f"script -qec \"{srun} --pty sh -c '{command}'\" /dev/null")
    assert done.returncode == 0, done.stdout


@needs_two_cpus
def test_shell_with_one_cpu_of_several_is_told_how_to_get_them():
    in_terminal("srun --nodes=1 --ntasks=2", "tbench probe -o shell-%r.json")
    fix = findings(load("shell-0.json"))["grant-exceeds-mask"]["fix"]
    in_terminal(fix.split("#")[0], "tbench probe -o mended.json")
    assert load("mended.json")["machine"]["budget"]["allowed_cpus"] == 2


@needs_two_cpus
def test_ranks_that_a_shell_starts_are_no_shells():
    in_terminal("salloc --nodes=1 --ntasks=2 srun --interactive --preserve-env",
                "srun tbench probe -o rank-%r.json")
    for rank in (0, 1):
        document = load(f"rank-{rank}.json")
        assert document["machine"]["launcher"]["local_ranks"] == 2
        assert "grant-exceeds-mask" not in findings(document)
