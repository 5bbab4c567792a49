"""tbench show on exports of Nsight Systems, and why streams do not overlap."""
import gzip
import json
import sqlite3
from pathlib import Path

import pytest

from browser import boxes, needs_browser
from harness import SHARED, findings, needs_shared, report, tbench, warnings
from made_up_nsight import SECRET, Export
from made_up_trace import Job, slow_launcher

JOBS = SHARED / "gpu-jobs"
EXPECTED = {each["file"]: each for each in json.loads(
    (JOBS / "expected.json").read_text())} if JOBS.is_dir() else {"none": {}}
PINNED_UP, PINNED_DOWN = "HtoD (Pinned -> Device)", "DtoH (Device -> Pinned)"
STREAMS = [13, 14, 15, 16]


def exported(job, copy_engines=2, **options):
    return Export(copy_engines=copy_engines).add_job(job, **options).write()


@needs_shared
@pytest.mark.parametrize("name", EXPECTED)
def test_real_recording_has_its_known_figures(name):
    devices = report("show", JOBS / name)["trace"]["devices"]
    within = {"span_ns": 1000, "busy_share": 0.001, "overlap": 0.001}
    for ours, theirs in zip(devices, EXPECTED[name]["devices"], strict=True):
        for key, value in theirs.items():
            assert ours[key] == pytest.approx(value, abs=within.get(key, 0), rel=0), key


@needs_shared
def test_real_streams_wait_for_their_one_copy_engine():
    first = report("show", JOBS / "nsys/four-streams-no-overlap.sqlite")["findings"][0]
    assert first["id"] == "streams-serialised"
    for words in ("84%", "uploads behind downloads", "one copy engine"):
        assert words in first["message"]


def behind_the_default_stream(job, stream):
    job.kernel(1000, stream=stream, not_before=job.all_done())
    job.kernel(10, stream=7, not_before=job.all_done())


def behind_an_event(job, stream):
    job.wait_for_event(stream)
    job.kernel(1000, stream=stream, not_before=job.all_done(), grid=[4000, 1, 1])


def behind_a_download(job, stream):
    job.copy(PINNED_UP, 1 << 24, 500, stream=stream, not_before=job.all_done())
    job.kernel(20, stream=stream)
    job.copy(PINNED_DOWN, 1 << 24, 500, stream=stream)


def behind_a_pageable_copy(job, stream):
    job.kernel(500, stream=stream)
    job.copy("DtoH (Device -> Pageable)", 1 << 24, 500, stream=stream)


def behind_a_large_kernel(job, stream):
    job.kernel(1000, stream=stream, not_before=job.all_done() - 20, grid=[400, 10, 1])


def behind_a_synchronisation(job, stream):
    job.kernel(1000, stream=stream)
    job.synchronize("cudaDeviceSynchronize")


def behind_the_host(job, stream):
    job.kernel(100, stream=stream)
    job.think(110)


REASONS = {
    "default-stream": (behind_the_default_stream, "--default-stream per-thread"),
    "event": (behind_an_event, "event"),
    "copy-engine": (behind_a_download, "all uploads first"),
    "pageable": (behind_a_pageable_copy, "cudaMallocHost"),
    "full-gpu": (behind_a_large_kernel, "nothing is lost"),
    "sync": (behind_a_synchronisation, "synchronise"),
    "launch": (behind_the_host, "before other host work"),
}


def on_four_streams(turn, rounds=3):
    job = Job(start=1000)
    for stream in STREAMS * rounds:
        turn(job, stream)
    return job


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize("reason", REASONS)
def test_streams_that_do_not_overlap_get_their_reason_and_its_fix(reason, rounds):
    turn, fix = REASONS[reason]
    document = report("show", exported(on_four_streams(turn, rounds), copy_engines=1))
    first = document["trace"]["devices"][0]["held_back"][0]
    assert first["reason"] == reason and first["share"] > 0.95
    assert fix in findings(document)["streams-serialised"]["fix"]
    assert ("streams-serialised" in warnings(document)) == (reason not in ("event", "full-gpu"))
    assert "torch" not in json.dumps(document["findings"])


@pytest.mark.parametrize("reason", ["event", "pageable", "full-gpu", "sync", "launch"])
def test_pytorchs_trace_gets_the_same_reasons(reason):
    document = report("show", on_four_streams(REASONS[reason][0]).write())
    assert document["trace"]["devices"][0]["held_back"][0]["reason"] == reason


def test_streams_that_overlap_get_no_finding():
    job = on_four_streams(lambda job, stream: job.kernel(1000, stream=stream))
    assert not findings(report("show", exported(job)))


@pytest.mark.parametrize("turn, options", [(behind_the_default_stream, {"non_blocking": STREAMS}),
                                           (behind_a_download, {"copy_engines": 2})])
def test_wait_that_the_stream_or_the_gpu_rules_out_gets_no_reason(turn, options):
    document = report("show", exported(on_four_streams(turn), **options))
    assert document["trace"]["devices"][0]["held_back"][0]["reason"] == "unknown"
    assert "streams-serialised" not in findings(document)


@needs_browser
def test_page_marks_when_each_stream_was_held_back():
    job = on_four_streams(behind_the_default_stream, rounds=1)
    page = tbench("show", exported(job), "--format=html").stdout
    labels, held, lanes = boxes(page, ".lane small", ".lane .held", ".lane svg", width=1000)
    assert sum("legacy default stream" in label.text for label in labels) == len(held) == 4
    assert held[0].top == pytest.approx(lanes[[
        "held back" in label.text for label in labels].index(True)].top, abs=1)
    assert all(0 < each.height < lanes[0].height / 2 for each in held)


def test_export_gives_the_figures_of_the_same_job_in_pytorchs_trace():
    job = on_four_streams(behind_a_pageable_copy)
    ours, theirs = (report("show", path)["trace"]["devices"][0]
                    for path in (exported(job), job.write()))
    for key in ("streams", "kernels", "copies", "pageable_copies", "span_ns", "busy_share"):
        assert ours[key] == theirs[key]


def test_plain_cuda_gets_advice_in_its_own_terms():
    fix = findings(report("show", exported(slow_launcher())))["gpu-starved"]["fix"]
    assert "cudaStreamBeginCapture" in fix and "torch" not in fix


def test_graph_counts_as_work_and_is_not_advised_again():
    job = Job(start=1000)
    for _ in range(20):
        job.think(900)
        job.on_gpu("kernel", "graph", 100, job.now + 5, correlation=job.call("cudaGraphLaunch"))
    document = report("show", exported(job))
    assert document["trace"]["devices"][0]["kernels"] == 20
    assert "graph" not in findings(document)["gpu-starved"]["fix"]


def test_processes_whose_ids_collide_keep_their_own_launches_and_streams():
    busy = Job(start=1000)
    for _ in range(100):
        busy.kernel(500, device=1)
    path = Export().add_job(slow_launcher(), process=40).add_job(busy, process=41).write()
    starved, other = report("show", path)["trace"]["devices"]
    assert starved["steady"]["idle"][0]["cause"] == "launch" and other["busy_share"] == 1


def test_ranges_named_as_steps_give_the_time_of_a_step():
    job = Job(start=1000)
    for number in range(5):
        with job.op(f"Iteration {number}", "user_annotation"):
            job.kernel(300)
            job.think(995)
    assert report("show", exported(job))["results"][0]["samples"] == [1e6] * 5


@pytest.mark.parametrize("name", ["json", "html", "text"])
def test_environment_in_the_export_reaches_no_report(name):
    path = exported(slow_launcher())
    before = Path(path).read_bytes()
    assert SECRET.encode() in before
    said = tbench("show", path, f"--format={name}").stdout
    assert "HF_TOKEN" not in said and SECRET not in said
    assert Path(path).read_bytes() == before and len(list(Path().iterdir())) == 1


def test_file_whose_name_looks_like_a_uri_is_read():
    Path(exported(slow_launcher())).rename("file:a?b")
    assert report("show", "file:a?b")["trace"]["devices"][0]["kernels"] == 100


@pytest.mark.parametrize("kept", [100, 5000, -4096])
def test_cut_export_is_refused(kept):
    path = Path(exported(slow_launcher(2000)))
    path.write_bytes(path.read_bytes()[:kept])
    assert "nsys export" in tbench("show", path, status=2).stderr


@pytest.mark.parametrize("schema, words", [
    ("CREATE TABLE users (name)", "no export of Nsight"),
    ("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);"
     "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start)", "unknown release"),
    ("CREATE VIEW StringIds AS WITH RECURSIVE n(id) AS (SELECT 1 UNION SELECT id + 1 FROM n) "
     "SELECT id, 'a' AS value FROM n", "no export of Nsight"),
])
def test_foreign_database_is_refused(schema, words):
    sqlite3.connect("other.db").executescript(schema)
    assert words in tbench("show", "other.db", status=2).stderr


def test_packed_or_piped_export_is_refused_with_the_remedy():
    path = Path(exported(slow_launcher()))
    Path("job.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert "unpack it" in tbench("show", "job.gz", status=2).stderr
    with open(path) as file:
        assert "give its path" in tbench("show", "-", stdin=file, status=2).stderr


def test_closed_format_gets_the_command_that_exports_it():
    Path("my job.nsys-rep").write_bytes(b"NVIDIA Tegra Profiler Report 2024\n\0\1\2")
    assert "nsys export --type sqlite 'my job.nsys-rep'" in tbench(
        "show", "my job.nsys-rep", status=2).stderr
