"""The source's own rules: its layers, its typed report, and tables that the manual is true to."""
import graphlib
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, ROOT, not_sanitized

pytestmark = not_sanitized
SOURCE = ROOT / "src"
FOLDERS = ("util os process stack stats backend report trace probe judge advice render bench "
           "watch run tune cli").split()
SCHEMA = json.loads((ROOT / "data/report.schema.json").read_text())


@pytest.fixture(scope="module")
def tables():
    return json.loads(subprocess.check_output([BUILD / "tests/helpers/tables"]))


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
    ("struct tb_field field = {{ TB_FIELD(tb_machine_facts, {}) }}", "memory_bytes", "mem"),
])
def test_a_mistyped_field_or_counter_does_not_compile(statement, right, typo):
    assert compiles(statement.format(right)) and not compiles(statement.format(typo))


def assert_same_shape(shape, schema, path):
    if "$ref" in schema:
        schema = SCHEMA["definitions"][schema["$ref"].split("/")[-1]]
    if isinstance(shape, dict):
        assert set(shape) == set(schema["properties"]), path
        for key, member in shape.items():
            assert_same_shape(member, schema["properties"][key], f"{path}.{key}")
    elif isinstance(shape, list):
        assert_same_shape(shape[0], schema["items"], f"{path}[]")
    elif shape:
        assert shape.split() == schema["enum"], path


def test_schema_has_exactly_the_fields_of_the_report(tables):
    assert_same_shape(tables["report"], SCHEMA, "")


def test_schema_describes_each_counter_and_detail_as_its_row_does(tables):
    def described(key):
        properties = SCHEMA["definitions"]["row"]["properties"][key]["properties"]
        return {name: each["description"] for name, each in properties.items()}
    assert described("counters") == {key: counter["description"]
                                     for key, counter in tables["counters"].items()}
    assert described("details") == tables["details"]


def manual_entries(page, section):
    text = (ROOT / "man" / page).read_text().replace("\\_", "_")
    body = re.search(rf"^# {section}\n(.*?)(?=^# |\Z)", text, re.M | re.S)[1]
    return {name: " ".join(entry.split())
            for name, entry in re.findall(r"^\*([\w-]+)\*\n((?:\t.*\n)+)", body, re.M)}


def test_manual_describes_each_counter_and_detail_as_its_row_does(tables):
    def entry(counter):
        maximum = " The maximum over the rounds." if counter["is_maximum"] else ""
        total = " The sum over the rounds." if counter["is_sum"] else ""
        column = f' Its column is "{counter["heading"]}".' if counter["heading"] else ""
        return counter["description"] + maximum + total + column
    assert manual_entries("tbench-report.5.scd", "COUNTERS") == {
        key: entry(counter) for key, counter in tables["counters"].items()}
    assert manual_entries("tbench-report.5.scd", "DETAILS") == tables["details"]


def test_each_finding_has_one_row_one_rule_and_an_entry_in_the_manual():
    rows = re.findall(r'^FINDING\("([a-z-]+)", [^,]+, (\w+)',
                      (SOURCE / "advice/findings.def").read_text(), re.M)
    ids, rules = zip(*rows)
    manual = (ROOT / "man/tbench-findings.7.scd").read_text()
    assert sorted(ids) == sorted(set(re.findall(r"^\*([a-z-]+)\*$", manual, re.M)))
    assert len(set(rules)) == len(ids)


def test_each_benchmark_and_pool_is_in_the_manual(tables):
    page = (ROOT / "docs/benchmarks.md").read_text()
    for name in (*tables["benchmarks"], *tables["pools"]):
        assert f"`{name}`" in page, name
