"""Recommendations and findings, on reports with chosen samples."""
import pytest

from harness import findings, tbench
from made_up import advise, machine, row, write

HYBRID = machine(budget={"allowed_cpus": 32, "allowed_cores": 24, "preferred_cores": 8,
                         "quota": None, "threads": 8, "max_threads": 32, "evidence": []})


def curve(name, rates, **counters):
    return [row(f"{name}/threads={threads}", rate, better="higher", unit="GB/s",
                counters={"cpus_used": threads, **counters}) for threads, rate in rates.items()]


def launch(axes, samples, **changes):
    return row(f"launch/{axes}", samples, workload_version=3 if "tbb" in axes else 2, **changes)


# Its median is 107, but it says little about a row at 100.
NOISY = [60, 300, 80, 95, 104, 110, 140, 90, 180, 120]


def test_measurement_overrules_the_rule_of_thumb_across_a_dip():
    document = advise(curve("gemm", {8: 100, 16: 85, 31: 120}), machine=HYBRID)
    [advice] = document["recommendations"]
    assert (advice["value"], advice["rule_of_thumb"]) == (31, 8)
    write("r.json", document["results"], recommendations=[advice])
    assert "threads=31" in tbench("show", "r.json").stdout.splitlines()[-1]


@pytest.mark.parametrize("name, rates, counters, limit", [
    ("gemm", {2: 100, 4: 102}, {"throttled_share": 0.6}, "quota throttling"),
    ("gemm", {2: 100, 4: 102}, {"cpu_wait_share": 0.5}, "waiting for a CPU"),
    ("gemm", {24: 100, 32: 102}, {}, "SMT siblings"),
    ("gemm", {8: 100, 16: 90}, {}, "efficiency cores"),
    ("triad", {2: 100, 4: 102}, {}, "memory bandwidth"),
    ("gemm", {2: 100, 4: 102}, {"threads_ran": 2}, "too fine a grain"),
    ("gemm", {2: 100, 4: 102}, {}, "unclear"),
    ("gemm", {8: 100, 32: 100}, {"cpus_used": 3}, "unclear"),
])
def test_why_scaling_stops(name, rates, counters, limit):
    [advice] = advise(curve(name, rates, **counters), machine=HYBRID)["recommendations"]
    assert (advice["value"], advice["limit"]) == (min(rates), limit)


def test_advice_rests_on_a_runtime_that_users_can_deploy():
    costs = {"steal": (2, 1), "fifo": (9, 8), "tbb": (50, 90), "openmp": (70, 60)}
    document = advise([launch(f"pool={pool}/threads={i + 1}", cost)
                       for pool, pair in costs.items() for i, cost in enumerate(pair)])
    [advice] = document["recommendations"]
    assert (advice["pool"], advice["value"]) == ("tbb", 1)
    assert "2 threads, openmp launches" in findings(document)["fastest-runtime"]["message"]


def test_smallest_grain_that_pays():
    document = advise([row(f"forkjoin/grain={grain}/pool={pool}/threads=2", grain / 2 + overhead,
                           counters={"serial_ns": grain})
                       for pool, overhead in (("steal", 10), ("tbb", 900))
                       for grain in (1000, 4000, 16000)])
    assert "grain=4000/pool=tbb" in findings(document)["paying-grain"]["message"]


def test_what_each_kind_of_core_is_worth():
    document = advise([*curve("gemm", {8: 800, 24: 704}),
                       *curve("gemm/placement=performance", {1: 100}),
                       *curve("gemm/placement=efficiency", {1: 40})], machine=HYBRID)
    message = findings(document)["core-kinds"]["message"]
    assert "worth 0.40" in message and "0.88 times" in message


def test_noise_two_peaks_and_other_load():
    assert not findings(advise([row("a/threads=8", 100)], run={"other_cpus": 0.1}))
    found = findings(advise([row("a/threads=8", [16, 33, 16.2, 32, 33.5, 16.1, 15.9, 32.6])],
                            run={"other_cpus": 3}))
    assert set(found) == {"noisy-samples", "two-peaked-samples", "other-load"}
    assert "two-peaked-samples" not in findings(advise([row("a",
                                                            [10, 12, 14, 17, 20, 24, 29, 35])]))


def test_serial_fraction_follows_amdahls_law():
    results = [row(f"command/threads={n}", 100 * (0.2 + 0.8 / n), metric="wall time")
               for n in (1, 2, 4, 8)]
    [advice] = advise([*results, row("command/threads=inherit", 60)],
                      run={"command": ["my prog", "-t{threads}"]})["recommendations"]
    assert advice["serial_fraction"] == pytest.approx(0.2)


def watched(**changes):
    return advise([], kind="watch", watch={
        "samples": 50, "seconds": 3, "peak_threads": 4, "peak_runnable": 4, "cpus_used": 4,
        "peak_rss_bytes": 1, "threads": [], **changes})


def test_throttling_during_a_watch_is_a_finding():
    assert "5% of the periods" in findings(watched(throttled_share=0.05))["throttled"]["message"]
    assert not findings(watched(throttled_share=None))


@pytest.mark.parametrize("other, severity, fix", [
    ("libgomp", "warning", "export MKL_THREADING_LAYER=GNU"), ("libomp", "error", "one OpenMP")])
def test_two_openmp_runtimes_get_the_fix_that_suits_them(other, severity, fix):
    process = {"pid": 1, "name": "p", "readable": True, "peak_threads": 1, "peak_running": 1,
               "peak_rss_bytes": 1, "bytes_per_thread": 1, "variables": {}, "openmp_workers": 0,
               "openmp_teams": None, "main_cpus": 1, "other_cpus": 0, "spinning_cpus": None,
               "runtimes": {other: "/a/first.so", "libiomp5": "/b/libiomp5.so", "mkl": "/b/mkl"}}
    finding = findings(watched(processes=[process]))["two-openmp-runtimes"]
    assert "/a/first.so and /b/libiomp5.so" in finding["message"]
    assert finding["severity"] == severity and fix in finding["fix"]
    assert "KMP_DUPLICATE" not in finding["fix"]


def test_pool_that_is_not_declared_deployable_is_never_recommended():
    document = advise([row(f"launch/pool={pool}/threads={threads}", cost)
                       for pool, cost in (("new", 1), ("fifo", 9)) for threads in (1, 2)])
    assert [each["pool"] for each in document["recommendations"]] == ["fifo"]


def test_programs_own_axis_called_pool_is_no_runtime():
    document = advise([row(f"command/pool={pool}/threads={threads}", 100 / threads)
                       for pool in ("steal", "fifo") for threads in (1, 2)], run={"command": ["p"]})
    assert [(each["id"], each["pool"]) for each in document["recommendations"]] == [
        ("command/pool=steal", None), ("command/pool=fifo", None)]


@pytest.mark.parametrize("conditions", [{"other_cpus": 3}, {"steal_share": 0.2}])
def test_tuning_beside_other_work_is_warned_of(conditions):
    document = advise([row("command/threads=8", 100)], kind="tune", run=conditions)
    assert "tune again" in findings(document)["other-load"]["fix"]


def test_time_that_the_hypervisor_took_is_other_load():
    finding = findings(advise([row("a", 100)], run={"steal_share": 0.2}))["other-load"]
    assert "hypervisor took 20%" in finding["message"]


@pytest.mark.parametrize("waiting, found", [(0.5, True), (None, True), (0.02, False)])
def test_many_runnable_threads_are_oversubscribed_unless_they_hardly_waited(waiting, found):
    document = watched(peak_runnable=16, crowded_samples=40, cpu_wait_share=waiting)
    assert ("oversubscribed" in findings(document)) == found


@pytest.mark.parametrize("work, found", [("spin", True), ("empty", False), ("nested", False)])
def test_kernels_that_are_short_by_design_are_not_called_launch_bound(work, found):
    document = advise([row(f"streams/work={work}", 1, counters={"submit_share": 0.9})])
    assert ("launch-bound" in findings(document)) == found


def test_curve_with_the_middle_count_stands_for_its_benchmark():
    document = advise([each for size, best in ((1, 4), (2, 1), (3, 2))
                       for each in curve(f"gemm/size={size}", {1: 1, 2: 1, 4: 1, best: 2})])
    assert [each["value"] for each in document["recommendations"] if each["headline"]] == [2]


def test_runtimes_are_ranked_by_chains_of_tasks_and_not_by_trees():
    costs = {"pool=tbb/shape=tree": 1, "pool=openmp/shape=tree": 2, "pool=tbb": 9, "pool=openmp": 8}
    document = advise([launch(f"{axes}/threads=2", cost) for axes, cost in costs.items()])
    assert "openmp launches" in findings(document)["fastest-runtime"]["message"]


def advice_text(document):
    write("r.json", document["results"], recommendations=document["recommendations"])
    return tbench("show", "r.json").stdout


@pytest.mark.parametrize("name, axis", [("streams/work=spin", "streams"), ("command", "threads")])
def test_gain_within_the_noise_is_no_reason_to_go_up(name, axis):
    document = advise([row(f"{name}/{axis}=1", 100, better="higher"),
                       row(f"{name}/{axis}=2", NOISY, better="higher")], run={"command": ["p"]})
    [advice] = document["recommendations"]
    assert (advice["value"], advice["best"]) == (1, 2)
    assert "no measurable difference" in advice_text(document)


def test_clear_gain_comes_with_its_interval():
    [advice] = advise(curve("gemm", {1: 100, 2: 130}))["recommendations"]
    assert advice["value"] == 2 and 1.29 < advice["interval"][0] < 1.3 < advice["interval"][1]


def test_too_few_rounds_give_no_count():
    document = advise([row("command/threads=1", [100, 101]), row("command/threads=2", [50, 51])],
                      run={"command": ["my-program"]})
    text = advice_text(document)
    assert document["recommendations"][0]["cannot_tell"]
    assert "cannot tell" in text and "my-program" not in text


def test_threads_that_each_keep_their_own_speed_pay():
    [advice] = advise([row(f"workspace/allocator=ram/threads={threads}", cost)
                       for threads, cost in ((1, 100), (2, 104))])["recommendations"]
    assert advice["value"] == 2


def test_runtime_that_runs_tasks_inline_is_not_the_fastest():
    document = advise([launch("pool=openmp/threads=2", 5, counters={"inline_share": 0.8}),
                       launch("pool=tbb/threads=2", 90), launch("pool=aten/threads=2", 900)])
    assert "tbb launches tasks fastest of 2" in findings(document)["fastest-runtime"]["message"]


def test_runtimes_within_each_others_noise_have_no_winner():
    document = advise([launch("pool=openmp/threads=2", NOISY), launch("pool=tbb/threads=2", 100)])
    assert "no measurable difference" in findings(document)["fastest-runtime"]["message"]


@pytest.mark.parametrize("rate, fix", [(10, "none is needed"), (300, "use a pool of 6")])
def test_larger_pool_is_advised_only_if_it_was_faster(rate, fix):
    counters = {"collisions": 5, "logical_streams": 6, "real_streams": 1}
    document = advise([row("streams/streams=1/work=nested", 70, better="higher", counters=counters),
                       row("streams/streams=6/work=nested", rate, better="higher")])
    assert findings(document)["streams-collide"]["fix"].startswith(fix)


def test_uncertain_medians_are_counted_among_the_measured():
    document = advise([row("a", NOISY), row("b", 100), row("c", [], status="skipped", reason="no")])
    assert findings(document)["noisy-samples"]["message"].startswith("1 of 2 ")


@pytest.mark.parametrize("granted, default_threads, severity", [
    (64, True, "info"), (64, False, "warning"), (1, True, "warning")])
def test_limit_of_a_threaded_blas_does_not_fail_a_default_run(granted, default_threads, severity):
    document = advise([row("gemm/threads=96", 1, counters={"blas_threads": granted})],
                      run={"default_threads": default_threads})
    assert findings(document)["blas-threads-clamped"]["severity"] == severity


@pytest.mark.parametrize("cpus, found", [(1.9, True), (1.05, False)])
def test_blas_that_uses_more_cpus_than_threads_is_named(cpus, found):
    document = advise([row("gemm/threads=1", 1, counters={"cpus_used": cpus},
                           details={"blas_path": "/opt/libmkl_rt.so"})])
    assert ("blas-ignores-threads" in findings(document)) == found


@pytest.mark.parametrize("samples, share, found", [
    (100, 0.8, True), (100, 0.97, False), (NOISY, 0.8, False)])
def test_rate_that_falls_under_load_is_found_beyond_its_noise(samples, share, found):
    document = advise([row("gemm/sustain=9/threads=1", samples, better="higher",
                           counters={"sustained_share": share})])
    assert ("slows-under-load" in findings(document)) == found


def test_count_of_streams_is_shown_again_only_where_it_changes():
    document = advise([row(f"streams/streams={streams}/threads={threads}", min(streams, useful),
                           better="higher")
                       for threads, useful in ((1, 1), (2, 1), (4, 2)) for streams in (1, 2)])
    assert [each["headline"] for each in document["recommendations"]
            if each["axis"] == "streams"] == [True, False, True]
