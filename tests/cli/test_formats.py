"""What tbench writes for other tools, and how it reads its own reports."""
import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from browser import PHONE, boxes, needs_browser
from harness import ROOT, load, on_terminal, report, tbench
from made_up import row, write

FORMATS = "text json markdown csv html junit gbench bencher gha-smaller gha-bigger".split()
NASTY = '=1+1|<script>"x"&\n[a](b) `c` \x1b[31m@me'
RESULTS = [row("time/threads=2", 2, unit="us"), row("rate", 50, unit="GFLOP/s", better="higher"),
           row("gone", [], status="skipped", reason="no GPU")]
V1 = ROOT / "tests/data/report-v1.json"


def shown(name, results=RESULTS, **changes):
    return tbench("show", write("r.json", results, **changes), "--format", name).stdout


def test_file_takes_its_prefix_else_its_extension_else_json():
    tbench("show", write("r.json", RESULTS), *(f"-o={name}" for name in (
        "a.MD", "a.html", "a.xml", "a.csv", "a.dat", "csv:a.json")))
    assert [Path(f"a.{end}").read_text()[:3] for end in ("MD", "html", "xml", "csv", "dat", "json")
            ] == ["###", "<!D", "<?x", "id,", "{\n ", "id,"]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_takes_every_kind_of_report(name):
    assert tbench("probe", "--format", name).stdout
    assert tbench("watch", "--format", name, "--", "true").stderr
    assert tbench("compare", V1, V1, "--format", name).stdout


def test_users_text_stays_text():
    results = [row("a", 1, id=NASTY, benchmark=NASTY, axes={"x": NASTY}, unit=NASTY)]
    plain = NASTY.replace("\n", " ").replace("\x1b", "?")
    [_, line] = csv.reader(io.StringIO(shown("csv", results, label=NASTY)))
    assert line[:3] == ["'" + plain] * 3
    assert ElementTree.fromstring(shown("junit", results)).find(".//testcase").get("name") == plain
    assert "<script" not in shown("html", results, label=NASTY) and "\x1b" not in shown("text",
                                                                                        results)
    markdown = shown("markdown", results)
    assert not re.search(r"<|@|(?<!\\)[\[`]", markdown)
    assert len({len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines()
                if line.startswith("|")}) == 1


def test_trackers_get_fixed_units_and_no_unmeasured_rows():
    bencher = json.loads(shown("bencher"))
    assert {name: {measure: round(metric["value"]) for measure, metric in measures.items()}
            for name, measures in bencher.items()} == {"time/threads=2": {"latency": 2000},
                                                       "rate": {"gflop-per-s": 50}}
    for name, wanted in (("gha-smaller", ["time/threads=2", "us"]),
                         ("gha-bigger", ["rate", "GFLOP/s"])):
        assert [[each["name"], each["unit"]] for each in json.loads(shown(name))] == [wanted]


@pytest.mark.skipif(not os.path.exists("/usr/share/benchmark/compare.py"), reason="no compare.py")
def test_google_benchmarks_own_compare_reads_the_export():
    Path("a.json").write_text(shown("gbench"))
    Path("b.json").write_text(shown("gbench", [RESULTS[0], {**RESULTS[1], "samples": [25] * 10}]))
    subprocess.run([sys.executable, "/usr/share/benchmark/compare.py", "-d", "diff.json",
                    "benchmarks", "a.json", "b.json"], check=True, capture_output=True)
    change = {each["name"]: each["measurements"][0]["time"]
              for each in json.loads(Path("diff.json").read_text())}
    assert (change["time/threads=2"], change["rate"]) == pytest.approx((0, 1), abs=0.01)


def test_step_summary_is_appended_and_cut_with_the_worst_first():
    many = [row(f"row-{i}-{'x' * 200}", 100) for i in range(5000)]
    Path("summary").write_text("earlier\n")
    tbench("compare", write("a.json", [*many, row("z", 1)]), write("b.json", [*many, row("z", 9)]),
           "--github-summary", "--gate", env={"GITHUB_STEP_SUMMARY": "summary"}, status=1)
    summary = Path("summary").read_text()
    assert summary.startswith("earlier\n") and len(summary.encode()) <= 1 << 20
    assert summary.index("| z |") < summary.index("| row-0") and "cut to fit" in summary
    tbench("show", "a.json", "--github-summary", status=2)


@needs_browser
def test_page_renders_within_a_phones_width():
    page = tbench("compare", V1, V1, "--format=html").stdout
    assert not re.search(r"\b(src|href)=|url\(|<script|nan|inf\b", page.split("</style>")[1])
    drawn = boxes(page, ".ratio circle", "polyline", ".ideal", ".heat td", ".core")
    assert all(each[0].width + each[0].height > 0 for each in drawn)


@needs_browser
@pytest.mark.parametrize("name", ["suite.json", "tune.json", "compare.json", "baselines"])
def test_every_cell_of_a_table_can_be_read_on_a_phone(name):
    page = tbench("show", ROOT / "tests/data/0.2.0" / name, "--format=html").stdout
    [cells] = boxes(page, "table:not(.heat) td")
    assert cells and all(cell.left + cell.width <= PHONE for cell in cells)


@pytest.mark.parametrize("save", [
    lambda text: b"\xef\xbb\xbf" + text.encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: json.dumps({"x": [1], **json.loads(text)}, sort_keys=True).encode(),
])
def test_reports_as_people_have_them(save):
    clean = shown("csv", label="µ 日本 🚀")
    Path("saved").write_bytes(save(Path("r.json").read_text()))
    assert tbench("show", "saved", "--format=csv").stdout == clean
    for name in ("-", "/dev/stdin"):
        with subprocess.Popen(["cat", "saved"], stdout=subprocess.PIPE) as cat:
            assert tbench("show", name, "--format=csv", stdin=cat.stdout).stdout == clean


def test_report_of_format_version_1_opens_whole():
    assert report("show", V1) == load(V1)


@pytest.mark.parametrize("make, message", [
    (lambda file: file.truncate(257 << 20), "limit of 256 MiB"),
    (lambda file: file.write("[" * 1001 + "]" * 1001), "nested over 1000"),
    (lambda file: file.write("[" + "0," * 10_000_001 + "0]"), "more values than the limit"),
    (lambda file: file.write('{"format": "tbench", "format_version": 1, "results": [' +
                             "0," * 100_000 + "0]}"), "more rows than the limit"),
])
def test_limits_refuse_at_once_under_a_memory_cap(make, message):
    with open("big", "w") as file:
        make(file)
    capped = ["prlimit",
              f"--as={200 << 20}"] if os.environ.get("TBENCH_SANITIZER") == "none" else []
    assert message in tbench("show", "big", under=capped, status=2).stderr


def test_terminal_width_colour_and_locale():
    assert b"\x1b[1m" in on_terminal("show", V1)
    plain = on_terminal("show", V1, columns=50, env={"NO_COLOR": "1", "LANG": "C"})
    assert plain.isascii() and b"\x1b" not in plain and b"+-" in plain
    assert all(len(line) <= 50 or line.strip().count(b" ") <= 2 for line in plain.splitlines())


def with_unknown_keys(value):
    if isinstance(value, list):
        return [with_unknown_keys(each) for each in value]
    if not isinstance(value, dict):
        return value
    members = {key: with_unknown_keys(each) for key, each in value.items()}
    is_row = "samples" in value and "id" in value
    return members if is_row else {**members, "later": {"a": [1, None, "z", 0.1 + 0.2]}}


@pytest.mark.parametrize("command", [
    ["show", V1], ["probe", "--workers=2"], ["watch", "--", "sleep", "0.1"], ["compare", V1, V1],
    ["compare", "--fleet", V1, V1]], ids=lambda command: command[0])
def test_keys_of_a_later_tbench_survive(command):
    tbench(command[0], "-o", "now.json", *command[1:])
    later = with_unknown_keys(load("now.json"))
    Path("later.json").write_text(json.dumps(later))
    assert json.loads(tbench("show", "later.json", "--json").stdout) == later


def test_values_and_words_of_a_later_tbench_survive_and_absent_keys_stay_absent():
    finding = {"id": "x", "severity": "fatal", "message": "m"}
    changes = {"kind": "tune", "label": ["a"], "machine": {"cpu": {"features": [1]}, "cuda": None},
               "findings": [finding]}
    document = json.loads(shown("json", **changes))
    assert {key: document[key] for key in changes} == changes
    assert "info: m [x]" in shown("text", **changes)


def test_fix_to_paste_is_never_wrapped_and_prose_is():
    fix = "export " + " ".join(f"VARIABLE_{i}=1" for i in range(12))
    for name, whole in (("oversubscribed", True), ("thread-churn", False)):
        write("r.json", RESULTS,
              findings=[{"id": name, "severity": "warning", "message": "m", "fix": fix}])
        assert (fix.encode() in on_terminal("show", "r.json", columns=50)) == whole
