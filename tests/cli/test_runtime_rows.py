"""A runtime is one row of runtimes.def: no other file names it, and the row alone adds it."""
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, CPUS, ROOT, environment, findings, needs_two_cpus, not_sanitized, parse
from made_up import advise, machine, row
from scripted import COST

pytestmark = not_sanitized
SOURCE = ROOT / "src"
TABLE = "probe/runtimes/runtimes.def"
# These are about what the benchmarks load, or the formats of other tools, and not about the
# runtimes of a user's program.
OTHER_SUBJECTS = ("backend/", "bench/", "run/case_env.c", "run/stored_rows.c", "report/import/",
                  "render/formats/")
EXCEPTIONS = {
    # The kernel and the threading of a benchmark's BLAS.
    "advice/rules/blas.c": {"OPENBLAS_CORETYPE", "MKL_THREADING_LAYER"},
    # Which options are safe to take from a file. Those of a new runtime are refused.
    "cli/tuned_env.c": {"NODE_OPTIONS"},
    # It binds threads, like OpenMP's own variables.
    "advice/rules/processes.c": {"KMP_AFFINITY"},
}


def texts_in(path):
    tokens = re.findall(r'''/\*.*?\*/|#include [^\n]*|'(?:[^'\\]|\\.)'|"((?:[^"\\]|\\.)*)"''',
                        path.read_text(), re.S)
    return [text for text in tokens if text]


def test_no_other_file_names_a_runtime_its_library_or_its_own_variable():
    table = (SOURCE / TABLE).read_text()
    # "node" is also a NUMA node.
    names = set(re.findall(r'^\w*RUNTIME\("(.*?)"', table, re.M)) - {"node"}
    texts = texts_in(SOURCE / TABLE)
    libraries = {text.rstrip(".-") for text in texts if re.fullmatch(r"lib[\w.-]+", text)}
    variables = {match[0] for text in texts
                 if (match := re.match(r"(?!OMP_|SLURM_)[A-Z_]{7,}(?==|$)", text))}
    assert {"go", "libgomp"} <= names and "libjvm" in libraries and "GODEBUG" in variables
    found = {}
    for path in SOURCE.rglob("*.[ch]"):
        file = str(path.relative_to(SOURCE))
        texts = [] if file.startswith(OTHER_SUBJECTS) else texts_in(path)
        words = {word for text in texts for word in re.findall(r"\w+", text)}
        named = (names & set(texts)) | ((libraries | variables) & words)
        if named := named - EXCEPTIONS.get(file, set()):
            found[file] = named
    assert not found


ROW = """
CAPPED_RUNTIME("weft", BY_MASK("libweft"), TB_MASK, { { "WEFT_THREADS", tb_reads_whole } },
    .set_by = "WEFT_THREADS", .libraries = LIST("libweft"), .waiting = LIST("WEFT_SPIN=0"))
"""
LIBRARY = """
#define _GNU_SOURCE
#include <sched.h>
int cpus(void) { cpu_set_t set; sched_getaffinity(0, sizeof(set), &set); return CPU_COUNT(&set); }
"""


def rebuild(target, source, folder):
    """Compiles that one source with the table in `folder`, and links it as the build does."""
    commands = subprocess.check_output(["ninja", "-t", "commands", target], cwd=BUILD, text=True)
    *others, link = map(shlex.split, commands.splitlines())
    command = next(words for words in others if words[-1].endswith(source))
    flags = [word for word in command if word.startswith(("-I", "-D", "-U", "-std", "-f"))]
    new, made = folder / "new.o", folder / Path(target).name
    subprocess.run(["cc", f"-I{folder}", *flags, "-c", command[-1], "-o", new], cwd=BUILD,
                   check=True)
    # An object comes before the library's own copy of it.
    link = [word for word in link if word != command[command.index("-o") + 1]]
    at = link.index("-o")
    subprocess.run([*link[:at], "-o", made, new, *link[at + 2:]], cwd=BUILD, check=True)
    return made


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weft")
    (folder / TABLE).parent.mkdir(parents=True)
    (folder / TABLE).write_text((SOURCE / TABLE).read_text() + ROW)
    subprocess.run(["cc", "-shared", "-fPIC", "-Wl,-soname,libweft.so", "-xc", "-", "-o",
                    folder / "libweft.so"], input=LIBRARY, text=True, check=True)
    rebuild("tbench", "runtimes/table.c", folder)
    return folder


def report_of(folder, *args, **env):
    subprocess.run([folder / "tbench", args[0], "-o", "report.json", *args[1:]], check=True,
                   env=environment(env), timeout=120)
    return parse(Path("report.json").read_text())


def with_library(folder):
    return ["sh", "-c", f"LD_PRELOAD={folder}/libweft.so sleep .2; echo cost 1"]


def test_row_alone_is_predicted(extended):
    facts = report_of(extended, "probe", WEFT_THREADS=7)["machine"]
    assert {each["name"]: each["threads"] for each in facts["runtimes"]}["weft"] == 7
    assert facts["variables"]["WEFT_THREADS"] == "7"


def test_row_alone_is_recognised_by_watch(extended):
    processes = report_of(extended, "watch", "--", *with_library(extended))["watch"]["processes"]
    assert {"weft": f"{extended}/libweft.so"} in [each["runtimes"] for each in processes]


@needs_two_cpus
def test_row_alone_is_tuned(extended):
    results = report_of(extended, "tune", COST, "--",
                        *with_library(extended))["results"]
    assert {"WEFT_THREADS", "WEFT_SPIN"} <= {name for each in results for name in each["axes"]}


@needs_two_cpus
def test_row_alone_follows_the_ceiling(extended):
    target = "src/probe/runtimes/modules/tbench-ceiling.so"
    program = f"import ctypes; print(ctypes.CDLL('{extended}/libweft.so').cpus())"

    def cpus_under(ceiling):
        env = environment({"LD_PRELOAD": ceiling, "TBENCH_CEILING_CPUS": CPUS[0]})
        return int(subprocess.check_output([sys.executable, "-c", program], env=env))
    assert cpus_under(BUILD / target) == len(CPUS)
    assert cpus_under(rebuild(target, "modules/ceiling.c", extended)) == 1


def findings_for(runtimes, variables, **changes):
    process = {"pid": 1, "name": "p", "readable": True, "peak_threads": 4, "peak_running": 4,
               "peak_rss_bytes": 1, "bytes_per_thread": 1, "variables": variables,
               "openmp_workers": 0, "openmp_teams": None, "main_cpus": 1, "other_cpus": 3,
               "spinning_cpus": 0, "runtimes": {name: f"/{name}" for name in runtimes}, **changes}
    return findings(advise([], kind="watch", watch={
        "samples": 50, "seconds": 3, "peak_threads": 4, "peak_runnable": 4, "cpus_used": 4,
        "peak_rss_bytes": 1, "threads": [], "processes": [process]}))


@pytest.mark.parametrize("runtimes, variable, changes, fix", [
    (["tbb"], "TBB_NUM_THREADS", {}, "global_control"),
    (["tbb"], "OMP_NUM_THREADS", {}, "global_control"),
    (["tbb"], "TBB_NUM_THREADS", {"peak_running": 1}, None),
    (["onnxruntime", "openblas"], "OMP_NUM_THREADS", {}, "intra_op_num_threads"),
    (["onnxruntime", "libgomp"], "OMP_NUM_THREADS", {}, None),
    (["openblas"], "OPENBLAS_NUM_THREADS", {}, None),
    (["openblas"], "OPENBLAS_NUM_THREADS", {"spinning_cpus": 0.2}, "several callers"),
    (["libgomp"], "OMP_NUM_THREADS", {"openmp_workers": 3, "openmp_teams": 1}, "num_threads"),
    (["from-a-later-release"], "OMP_NUM_THREADS", {}, None),
])
def test_ignored_variable_gets_the_fix_of_its_runtime(runtimes, variable, changes, fix):
    finding = findings_for(runtimes, {variable: "1"}, **changes).get("variable-had-no-effect")
    assert (fix in finding["fix"] and variable in finding["message"]) if fix else not finding


@pytest.mark.parametrize("threading, fix", [
    ("openmp", 'export OMP_NUM_THREADS="$OPENBLAS_NUM_THREADS"'), ("pthreads", None)])
def test_measured_blas_gets_the_fix_of_its_build(threading, fix):
    measured = row("gemm/threads=1", 1,
                   details={"blas_name": "OpenBLAS", "blas_threading": threading})
    document = advise([measured], machine=machine(variables={"OPENBLAS_NUM_THREADS": "1"}))
    assert findings(document).get("variable-had-no-effect", {}).get("fix") == fix


@pytest.mark.parametrize("runtimes, fix", [
    (["libgomp", "openblas"], "export OMP_WAIT_POLICY=passive OPENBLAS_THREAD_TIMEOUT=4  #"),
    (["libomp", "libiomp5"], "export KMP_BLOCKTIME=0  #"),
    (["tbb"], "block on a condition")])
def test_spinning_gets_the_fix_of_each_runtime_once(runtimes, fix):
    assert findings_for(runtimes, {}, spinning_cpus=3)["idle-spinning"]["fix"].startswith(fix)


@pytest.mark.parametrize("flags, name", [([], "openblas"), (["-fopenmp"], "openblas-openmp")])
def test_builds_of_one_name_are_told_apart_by_what_they_need(flags, name):
    subprocess.run(["gcc", "-shared", "-fPIC", "-Wl,--no-as-needed", *flags, "-xc", "-", "-o",
                    "libopenblas.so"], input=LIBRARY, text=True, check=True)
    processes = report_of(BUILD, "watch", "--", "env", "LD_PRELOAD=./libopenblas.so", "sleep",
                          ".3")["watch"]["processes"]
    assert {each for process in processes for each in process["runtimes"]} - {"libgomp"} == {name}
