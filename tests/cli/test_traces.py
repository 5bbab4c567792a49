"""tbench show on traces from torch.profiler: real ones, and ones with a planted cause."""
import gzip
import html
import json
import random
import re
import resource
import zlib
from pathlib import Path

import pytest

from harness import (SHARED, findings, load, needs_shared, not_sanitized, report, tbench, warnings)
from made_up_trace import Job, slow_launcher

TRACES = SHARED / "traces"
EXPECTED = json.loads((TRACES / "expected.json").read_text()) if TRACES.is_dir() else {"none": {}}


def device_of(document):
    [device] = document["trace"]["devices"]
    return device


def idle(document):
    return {each["cause"]: each for each in device_of(document)["steady"]["idle"]}


def first_cause(document):
    cause = device_of(document)["steady"]["idle"][0]
    return cause["cause"], pytest.approx(cause["share"], abs=0.03)


def show(job):
    return report("show", job.write())


@needs_shared
@pytest.mark.parametrize("name", EXPECTED)
def test_real_trace_has_its_known_figures(name):
    document = report("show", TRACES / name)
    assert document["kind"] == "trace"
    devices = document["trace"]["devices"]
    assert len(devices) == len(EXPECTED[name]["devices"])
    within = {"span_ns": 1000, "busy_share": 0.001, "overlap": 0.001}
    for ours, theirs in zip(devices, EXPECTED[name]["devices"]):
        for key, value in theirs.items():
            assert ours[key] == pytest.approx(value, abs=within.get(key, 0), rel=0), key
        steady = ours["steady"]
        idle_share = sum(each["share"] for each in steady["idle"])
        assert steady["busy_share"] + idle_share == pytest.approx(1)
    assert ("no-gpu-timeline" in findings(document)) == (not devices)


@needs_shared
def test_real_start_up_is_named_and_not_judged():
    document = report("show", TRACES / "a100-alexnet.json.gz")
    device = device_of(document)
    assert device["startup_call_ns"] == pytest.approx(30e9, rel=0.01)
    assert device["steady"]["span_ns"] < 0.2e9 and not warnings(document)


@needs_shared
def test_real_busy_gpu_gets_no_finding():
    assert not findings(report("show", TRACES / "v100-busy.json.gz"))


def test_slow_launches_starve_the_gpu():
    document = show(slow_launcher())
    assert first_cause(document) == ("launch", 0.9) and warnings(document) == {"gpu-starved"}
    finding = findings(document)["gpu-starved"]
    assert "before aten::add on thread 100 (trainer)" in finding["message"]
    assert "CUDA graph" in finding["fix"]


def test_slow_operator_is_named_rather_than_the_launch_after_it():
    job = Job()
    for _ in range(20):
        with job.op("preprocess", "user_annotation"), job.op("aten::sort"), job.op("aten::copy_"):
            job.think(1000)
        job.kernel(100)
    assert idle(show(job))["launch"]["places"][0]["operation"] == "aten::sort"


def training_loop(between_steps, kernel_time=1000):
    """Left alone, the host runs ahead and the GPU is never idle."""
    job = Job()
    for step in range(20):
        with job.step(step):
            job.think(500)
            job.kernel(kernel_time)
            between_steps(job)
    return job


def test_host_that_runs_ahead_gets_no_finding():
    document = show(training_loop(lambda job: None))
    assert device_of(document)["busy_share"] == 1 and not findings(document)


def test_item_is_blamed_for_the_gap_after_it():
    document = show(training_loop(Job.item))
    assert first_cause(document) == ("sync", 1 / 3) and list(findings(document))[0] == "sync-bound"
    assert warnings(document) == {"sync-bound"}
    assert "aten::item" in findings(document)["sync-bound"]["message"]


def test_short_wait_is_not_blamed_for_a_long_gap():
    document = show(training_loop(Job.item, kernel_time=20))
    assert first_cause(document) == ("launch", 0.89) and warnings(document) == {"gpu-starved"}


def test_gap_in_the_backward_thread_is_blamed_on_its_callers_wait():
    def wait_then_go_backward(job):
        job.item()
        job.thread = 101
        with job.op("autograd::engine::evaluate_function: MmBackward0"):
            job.think(500)
            job.kernel(1000)
        job.thread = 100
    assert set(idle(show(training_loop(wait_then_go_backward)))) == {"sync"}


def test_another_threads_wait_is_not_blamed():
    job = slow_launcher()
    end = job.now
    job.thread, job.now = 102, job.events[1]["ts"]
    job.call("cudaEventSynchronize", end - job.now)
    assert set(idle(show(job))) == {"launch"}


@pytest.mark.parametrize("memory, expected", [("Pageable", {"pageable-copies"}), ("Pinned", set())])
def test_only_pageable_copies_are_blamed(memory, expected):
    def upload(job):
        with job.op("aten::to"):
            job.copy(f"HtoD ({memory} -> Device)", 1 << 24, 300, staging=100 * bool(expected))
    document = show(training_loop(upload))
    assert set(findings(document)) == warnings(document) == expected
    if expected:
        assert first_cause(document) == ("pageable", 0.28)
        assert "aten::to" in findings(document)["pageable-copies"]["message"]


def test_waiting_for_the_loader_asks_for_workers():
    def fetch(job):
        with job.op("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__",
                    "user_annotation"):
            job.think(9500)
    document = show(training_loop(fetch))
    assert first_cause(document) == ("loader", 0.85)
    assert "num_workers" in findings(document)["gpu-starved"]["fix"]


@pytest.mark.parametrize("has_steps", [True, False])
def test_allocating_in_every_step_is_no_start_up(has_steps):
    job = training_loop(lambda job: job.call("cudaFree", 9500))
    job.events = [event for event in job.events if has_steps or "Step" not in event["name"]]
    document = show(job)
    assert first_cause(document) == ("allocation", 0.89)
    assert device_of(document)["steady"]["start_ns"] == 0


@pytest.mark.parametrize("other_gpu_works, cause", [(True, "stream"), (False, "unknown")])
def test_launched_work_waits_on_another_stream_only_if_that_does_something(other_gpu_works, cause):
    job = Job()
    for turn in range(20):
        start = job.all_done()
        if other_gpu_works:
            job.kernel(1000, device=1, not_before=start)
        job.call("cudaStreamWaitEvent")
        job.kernel(1000, stream=turn % 2, not_before=max(job.all_done(), start + 1000))
    document = show(job)
    steady = document["trace"]["devices"][0]["steady"]
    assert steady["idle"][0]["cause"] == cause and not warnings(document)
    assert steady["idle"][0]["share"] == pytest.approx(0.49, abs=0.03)
    assert all(lane["waiting_share"] > 0.6 for lane in steady["lanes"])


def test_operator_around_a_blocking_call_belongs_to_that_calls_cause():
    job = Job()
    for _ in range(50):
        with job.op("aten::to"):
            job.think(100)
            job.copy("DtoH (Device -> Pageable)", 4, 2)
    document = show(job)
    assert set(idle(document)) == {"sync"} and warnings(document) == {"sync-bound"}


@pytest.mark.parametrize("kind, call", [("HtoD (Host -> Device)", "hipMemcpyWithStream"),
                                        ("HtoD (Pinned -> Device)", "cudaMemcpyAsync")])
def test_upload_that_blocks_is_told_not_to_block(kind, call):
    def upload(job):
        with job.op("aten::to"):
            job.copy(kind, 1 << 24, 300, call=call)
            job.synchronize()
    document = show(training_loop(upload))
    assert warnings(document) == {"pageable-copies"}
    assert "non_blocking" in findings(document)["pageable-copies"]["fix"]


@pytest.mark.parametrize("call, is_advised", [("cudaMalloc", True), ("cuMemCreate", False),
                                              ("cuMemMap", False), ("cuMemSetAccess", False)])
def test_mapping_memory_is_allocating_and_shows_that_segments_expand_already(call, is_advised):
    document = show(training_loop(lambda job: job.call(call, 3000)))
    assert first_cause(document)[0] == "allocation"
    assert ("expandable_segments" in findings(document)["gpu-starved"]["fix"]) == is_advised


def test_gpu_that_only_makes_peer_copies_is_not_starved():
    job = Job()
    for _ in range(20):
        job.kernel(1000)
        job.think(900)
        job.on_gpu("gpu_memcpy", "Memcpy PtoP", 10, job.now, device=1,
                   correlation=job.call("cudaMemcpyAsync"))
    assert not findings(show(job))


@pytest.mark.parametrize("first_use", [0, 90])
def test_loading_a_kernel_is_start_up_or_its_own_cause(first_use):
    job = Job()
    for number in range(100):
        if first_use <= number < first_use + 3:
            job.on_gpu("kernel", f"new{number}", 50, job.now + 3000,
                       correlation=job.call("cudaLaunchKernel", 3000))
        job.think(45)
        job.kernel(50)
    document = show(job)
    assert ("loading" in idle(document)) == bool(first_use) == bool(warnings(document))
    assert idle(document).get("launch", {"share": 0})["share"] < 0.02


def test_gain_of_a_fix_is_stated_as_a_bound():
    assert "1.5× at best" in findings(show(training_loop(Job.item)))["sync-bound"]["message"]


def test_work_without_a_time_is_left_out_and_counted():
    job = training_loop(lambda job: None)
    next(each for each in job.events if each.get("cat") == "kernel").update(ts=0)
    document = show(job)
    assert device_of(document)["span_ns"] == 19e6 and document["trace"]["skipped"] == 1


def test_tensorflows_trace_is_refused_by_name():
    Path("t.json").write_text(json.dumps({"traceEvents": [
        {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "/device:GPU:0"}},
        {"ph": "X", "name": "MatMul", "pid": 1, "tid": 7, "ts": 1, "dur": 5}]}))
    assert "TensorFlow" in tbench("show", "t.json", status=2).stderr


@pytest.mark.parametrize("has_steps", [True, False])
def test_slow_first_step_is_not_judged(has_steps):
    job = Job()
    for step in range(10):
        with job.step(step) if has_steps else job.op("train"):
            job.kernel(100)
            if step == 0:
                job.call("cudaMalloc", 2_000_000)
            for _ in range(5):
                job.kernel(1000)
    document = show(job)
    device = device_of(document)
    assert device["busy_share"] < 0.1 and device["steady"]["busy_share"] > 0.99
    assert (device["startup_call"], device["startup_call_ns"]) == ("cudaMalloc", 2e9)
    assert not findings(document)


@pytest.mark.parametrize("name", ["ncclDevKernel_AllReduce", "void deep_ep::internode::dispatch"])
def test_communication_is_shown_apart_with_its_hidden_share(name):
    job = Job()
    for _ in range(10):
        start = max(job.free_at.values(), default=job.now + 100)
        job.kernel(1000, not_before=start)
        job.kernel(1000, name=name, stream=20, not_before=start + 750)
    document = show(job)
    steady = device_of(document)["steady"]
    assert steady["communication_share"] == pytest.approx(1000 / 1750)
    assert steady["hidden_share"] == pytest.approx(0.25)
    assert steady["overlap"] == pytest.approx(2000 / 1750)
    assert set(findings(document)) == {"exposed-communication"}


def test_each_gpu_has_its_own_figures_and_the_worst_is_named():
    job = Job()
    for _ in range(50):
        job.think(100)
        job.kernel(200, device=0)
        job.kernel(10, device=3)
    document = show(job)
    busy = {each["device"]: each["busy_share"] for each in document["trace"]["devices"]}
    assert busy == {0: 1, 3: pytest.approx(0.09, abs=0.01)}
    assert findings(document)["gpu-starved"]["message"].startswith("GPU 3 ")


def test_findings_come_in_the_order_of_their_cost():
    def wait_then_dawdle(job):
        job.item()
        job.think(1100)
    document = show(training_loop(wait_then_dawdle))
    assert list(findings(document))[:2] == ["sync-bound", "gpu-starved"]


def test_few_kernels_are_not_judged():
    assert set(findings(show(slow_launcher(kernels=5)))) == {"short-trace"}


def test_trace_with_no_gpu_says_how_to_record_one():
    job = Job()
    with job.op("aten::mm"):
        job.think(100)
    assert "ProfilerActivity.CUDA" in findings(show(job))["no-gpu-timeline"]["fix"]


def test_fractions_of_a_microsecond_survive_since_the_epoch():
    kernels = ",".join(f'{{"ph":"X","cat":"kernel","ts":1700000000000000.{ns:03},"dur":1e-3}}'
                       for ns in (1, 4))
    Path("t.json").write_text(f'{{"traceEvents":[{kernels}]}}')
    device = device_of(report("show", "t.json"))
    assert (device["span_ns"], device["busy_share"]) == (4, 0.5)


def with_events(text, change):
    document = json.loads(text)
    return json.dumps({**document, "traceEvents": change(document["traceEvents"])}).encode()


def as_old_release(events):
    old = {"kernel": "Kernel", "cuda_runtime": "Runtime", "gpu_memcpy": "Memcpy",
           "cpu_op": "Operator", "user_annotation": "Operator"}
    return [{**each, "cat": old.get(each.get("cat")), "tid": str(each["tid"])} for each in events]


def with_marks(events):
    marks = [{**each, "cat": category, "dur": 1e6} for each in events if each.get("cat") == "kernel"
             for category in ("cuda_sync", "gpu_user_annotation")]
    return events + marks


SAVED_FORMS = {
    "plain": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "two gzip members": lambda text: (gzip.compress(text[:999].encode())
                                      + gzip.compress(text[999:].encode())),
    "sorted keys": lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
    "long preamble": lambda text: json.dumps({"notes": "x" * 500_000, **json.loads(text)}).encode(),
    "shuffled": lambda text: with_events(
        text, lambda events: random.Random(1).sample(events, len(events))),
    "old categories": lambda text: with_events(text, as_old_release),
    "marks on the GPU's rows": lambda text: with_events(text, with_marks),
    "long kernel names": lambda text: text.replace("gemm", "g" * 50_000).encode(),
    "brackets and escapes in names": lambda text: text.replace(
        "gemm", r'\"ts\": 1}], [{\\' * 999).encode(),
    "a time among the arguments": lambda text: with_events(
        text, lambda events: [{"extra": {"ts": 1, "dur": [2]}, **each} for each in events]),
    "names in Latin-1": lambda text: text.replace("gemm", "g\xe9mm").encode("latin-1"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_trace_reads_the_same_however_it_was_saved(form):
    job = training_loop(Job.item)
    Path("saved").write_bytes(SAVED_FORMS[form](job.text()))
    with open("saved") as saved:
        ours, clean = device_of(report("show", "-", stdin=saved)), device_of(show(job))
    ours["steady"]["kernels"][0]["name"] = "gemm"
    assert ours == clean


def test_bare_list_of_events_is_a_trace():
    job = slow_launcher()
    Path("list.json").write_text(json.dumps(job.events))
    assert device_of(report("show", "list.json"))["steady"] == device_of(show(job))["steady"]


def test_stored_report_of_a_trace_shows_the_same():
    text = tbench("show", training_loop(Job.item).write(), "-o", "kept.json").stdout
    assert load("kept.json")["kind"] == "trace" and tbench("show", "kept.json").stdout == text


@pytest.mark.parametrize("kept", [0.05, 0.5, 0.9999])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_cut_trace_is_refused(pack, kept):
    whole = pack(slow_launcher().text().encode())
    Path("cut").write_bytes(whole[:int(len(whole) * kept)])
    done = tbench("show", "cut", status=2)
    assert "cut short" in done.stderr and "fix:" in done.stderr and not done.stdout


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrong", [
    '"{"device": "cpu"}(12): run"', '"say "hi"', '"a", "b": }, {"c"', '"x"]["', '"a \\q"', "",
    "NaN", '"a", "args": {"b": }'])
def test_event_that_is_not_json_is_skipped_and_counted(wrong, indent):
    job = slow_launcher(3000)
    clean = device_of(show(job))
    for place in (5, 4000, 8000):
        job.events.insert(place, {"ph": "X", "cat": "python_function", "name": "WRONG", "ts": 1})
    text = json.dumps({**job.header, "traceEvents": job.events}, indent=indent)
    Path("bad").write_text(text.replace('"WRONG"', wrong))
    document = report("show", "bad")
    assert device_of(document) == clean and document["trace"]["skipped"] in (3, 6)
    assert "left out" in findings(document)["skipped-events"]["message"]


def test_control_character_in_a_name_loses_no_event():
    job = slow_launcher()
    Path("raw").write_text(job.text().replace("aten::add", "aten::a\x01\t\ndd"))
    assert report("show", "raw")["trace"]["skipped"] == 0


@pytest.mark.parametrize("right, wrong", [
    ('"kernel"', '"ker"nel"'), ('"kernel"', '"ker\0nel"'), ("}, {", "},, {"), ("}]}", "},]}"),
    ("}]}", "}]}]"), ('"a": 1', '"a" 1'), ('"z": 1', '"z" 1'), ("}]}", '}]}{"traceEvents": []}'),
])
def test_damaged_trace_is_refused_with_the_place(right, wrong):
    events = [{"ph": "X", "cat": "cpu_op"}] * 20_000 + [{"ph": "X", "cat": "kernel"}] * 3
    whole = json.dumps({"a": 1, "traceEvents": events, "z": 1, "last": [{}]})
    place = whole.rindex(right)
    Path("bad").write_text(whole[:place] + wrong + whole[place + len(right):])
    said = re.search(r"not valid JSON near byte (\d+)", tbench("show", "bad", status=2).stderr)
    assert int(said[1]) == pytest.approx(place, abs=10)


def test_list_of_events_may_be_empty_but_not_end_in_a_comma():
    Path("empty").write_text('{"traceEvents": [ ]}')
    assert report("show", "empty")["trace"]["events"] == 0
    Path("comma").write_text('{"traceEvents": [{"ph": "X"}, ]}')
    assert "not valid JSON" in tbench("show", "comma", status=2).stderr


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))


def write_packed(path, start, block, count, end=b""):
    packer = zlib.compressobj(1, wbits=31)
    with open(path, "wb") as file:
        for part in (start, *[block] * count, end):
            file.write(packer.compress(part))
        file.write(packer.flush())


@not_sanitized
@pytest.mark.parametrize("start, filler", [(b"", b" "), (b'{"name":"', b"x"), (b"", b"["),
                                           (b"", b"{},"), (b'{"args":[', b"1,")])
def test_gzip_bomb_meets_a_limit(start, filler):
    write_packed("bomb.gz", b'{"traceEvents":[' + start, filler * (1 << 20), 100)
    assert "limit of" in tbench("show", "bomb.gz", status=2, preexec_fn=limit_memory).stderr


@not_sanitized
def test_trace_larger_than_memory_is_streamed():
    kernel = json.dumps({"ph": "X", "cat": "kernel", "name": "k" * 3000, "ts": 1, "dur": 1})
    write_packed("big.gz", b'{"traceEvents":[', f"{kernel},".encode() * 1000, 100, b"{}]}")
    assert device_of(report("show", "big.gz", preexec_fn=limit_memory))["kernels"] == 100_000


def test_page_has_a_lane_for_each_stream_and_keeps_names_as_text():
    job = Job()
    for turn in range(9000):
        job.think(turn % 97)
        job.kernel(5, op="aten::<script>", stream=turn % 3)
    page = tbench("show", job.write(), "--format=html").stdout
    assert page.count('<div class="lane') == 3 and len(page) < 20_000
    assert "aten::<script>" in html.unescape(page) and "<script" not in page
