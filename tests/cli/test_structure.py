"""The source's own rules: its layers, its typed report, and what is generated from its tables."""
import graphlib
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT, not_sanitized

pytestmark = not_sanitized
SOURCE = ROOT / "src"
FOLDERS = ("util os process stack stats backend report trace probe judge advice render bench "
           "account watch run tune cli").split()
SCHEMA = json.loads((ROOT / "data/report.schema.json").read_text())


@pytest.fixture(scope="module")
def tables():
    return json.loads(subprocess.check_output([BUILD / "tools/tables"]))


def files_in(*folders):
    found = [path for folder in folders for path in (SOURCE / folder).rglob("*")
             if path.suffix in (".c", ".h", ".cpp", ".def")]
    assert found, folders
    return found


def includes(path):
    return set(re.findall(r'#include "([^"]+)"', path.read_text()))


def all_includes(path):
    seen, pending = set(), includes(path)
    while pending:
        header = pending.pop()
        seen.add(header)
        pending |= includes(SOURCE / header) - seen
    return seen


def code_of(path):
    return re.sub(r"/\*.*?\*/|#include .*?$", "", path.read_text(), flags=re.S | re.M)


def test_a_folder_includes_only_those_above_it():
    assert {path.name for path in SOURCE.iterdir() if path.is_dir()} == set(FOLDERS)
    for position, folder in enumerate(FOLDERS):
        for path in files_in(folder):
            used = {header.split("/")[0] for header in includes(path)}
            assert used <= set(FOLDERS[:position + 1]), path


def test_the_architecture_lists_the_folders_in_their_order():
    table = (ROOT / "docs/architecture.md").read_text().split("| Folder of `src`")[1]
    assert re.findall(r"^\| `(\w+)`", table.split("\n\n")[0], re.M) == FOLDERS


def test_a_struct_tag_is_defined_once():
    tags = [tag for path in SOURCE.rglob("*.h")
            for tag in re.findall(r"^struct (tb_\w+) \{", path.read_text(), re.M)]
    assert "tb_tally" in tags and {tag for tag in tags if tags.count(tag) > 1} == set()


def functions_defined(path):
    return re.findall(r" T (\w+)", subprocess.check_output(["nm", "-g", path], text=True))


def functions_called(path):
    """By its code: a table that only lists a function does not call it."""
    return re.findall(r"\btb_\w+", subprocess.check_output(["objdump", "-r", "-j.text", path],
                                                           text=True, stderr=subprocess.DEVNULL))


def test_no_files_call_each_other_in_a_circle():
    # Not the folder's files: it also keeps the objects of sources that have gone.
    members = subprocess.check_output(["ar", "t", BUILD / "src/libtbench.a"], text=True)
    objects = [BUILD / "src/libtbench.a.p" / Path(line).name for line in members.splitlines()]
    homes = {name: path.name for path in objects for name in functions_defined(path)}
    calls = {path.name: {homes.get(name) for name in functions_called(path)} - {None, path.name}
             for path in objects}
    assert any(calls.values())
    graphlib.TopologicalSorter(calls).prepare()  # raises CycleError, which names the files


def test_a_benchmark_knows_nothing_of_the_report_but_its_counters_and_details():
    for path in files_in("bench"):
        later = {header for header in includes(path)
                 if header.split("/")[0] in ("report", "judge", "advice", "render")}
        assert later <= {"report/counters.h", "report/details.h"}, path


def test_verdicts_findings_views_and_benchmarks_never_see_json():
    for path in files_in("judge", "advice", "render/views", "render/charts", "bench"):
        assert not all_includes(path) & {"util/json.h", "util/fields.h"}, path
        assert not re.search(r"cJSON|\bby_key\b", code_of(path)), path


def test_the_bench_folder_holds_one_file_for_each_benchmark(tables):
    assert {path.stem for path in (SOURCE / "bench").glob("*.[ch]")} == set(tables["benchmarks"])


def test_runs_and_findings_name_no_benchmark_axis_or_pool(tables):
    axes = {axis for names in tables["benchmarks"].values() for axis in names}
    # Users' own programs load libraries that have these names too.
    libraries = {"openmp", "libomp", "tbb"}
    names = {*tables["benchmarks"], *axes, *tables["pools"]} - libraries
    # What earlier releases stored is a fact about benchmarks by name.
    for path in set(files_in("run", "advice")) - {SOURCE / "run/stored_rows.c"}:
        code = code_of(path)
        assert not names & set(re.findall(r'"((?:[^"\\]|\\.)*)"', code)), path
        assert not {f"tb_bench_{name}" for name in names} & set(re.findall(r"\w+", code)), path


def compiles(statement):
    Path("try.c").write_text('#include "report/report.h"\n#include "util/fields.h"\n'
                             "void attempt(struct tb_report *report, struct tb_row *row)\n"
                             f"{{ {statement}; }}\n")
    command = next(shlex.split(entry["command"])
                   for entry in json.loads((BUILD / "compile_commands.json").read_text())
                   if entry["file"].endswith("report/report.c"))
    flags = [word for word in command if word.startswith(("-I", "-D", "-std"))]
    return subprocess.run(["cc", *flags, "-fsyntax-only", Path("try.c").resolve()], cwd=BUILD,
                          capture_output=True).returncode == 0


@pytest.mark.parametrize("statement, right, typo", [
    ("report->run.{} = 0", "steal_share", "stael_share"),
    ("tb_row_counter(row, {})", "TB_CPU_WAIT_SHARE", "TB_CPU_WAIT_SHAR"),
    ("tb_row_detail(row, {})", "TB_BLAS_NAME", "TB_BLAS"),
])
def test_a_mistyped_field_or_counter_does_not_compile(statement, right, typo):
    assert compiles(statement.format(right)) and not compiles(statement.format(typo))


def generate(root):
    return subprocess.run([sys.executable, ROOT / "tools/generate.py", BUILD, root],
                          capture_output=True, text=True)


@pytest.fixture
def copy_of_generated():
    for folder in ("data", "man"):
        shutil.copytree(ROOT / folder, Path("copy", folder))
    return Path("copy")


def test_schema_and_man_pages_are_up_to_date(copy_of_generated):
    done = generate(copy_of_generated)
    assert done.returncode == 0, done.stderr
    assert not done.stdout, f"run ./dev generate, since these are stale:\n{done.stdout}"


def test_a_list_with_no_place_in_the_manual_is_refused(copy_of_generated):
    page = copy_of_generated / "man/tbench.1.scd"
    page.write_bytes(page.read_bytes().replace(b"; begin options of watch", b"; "))
    done = generate(copy_of_generated)
    assert done.returncode != 0 and 'add its lines "; begin options of watch:"' in done.stderr


def keys_of(schema):
    for key, member in schema.get("properties", {}).items():
        yield key, member
        yield from keys_of(member.get("items", member))


def test_every_key_of_the_schema_is_described_in_a_sentence():
    keys = [pair for part in (SCHEMA, *SCHEMA["definitions"].values()) for pair in keys_of(part)]
    assert {"kind", "median", "uuid", "cpu_ns"} <= {key for key, _ in keys}
    assert [key for key, member in keys if not (member["description"] or "").endswith(".")] == []


def test_each_finding_has_one_row_one_rule_and_a_description(tables):
    findings = tables["findings"]
    for column in ("id", "rule", "description"):
        assert len({finding[column] for finding in findings} - {""}) == len(findings), column


def test_each_benchmark_and_pool_is_in_the_manual(tables):
    page = (ROOT / "docs/benchmarks.md").read_text()
    for name in (*tables["benchmarks"], *tables["pools"]):
        assert f"`{name}`" in page, name
