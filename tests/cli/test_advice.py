"""Recommendations and findings, on reports with chosen samples."""
import pytest

from harness import findings, tbench
from made_up import advise, machine, row, write

HYBRID = machine(budget={"allowed_cpus": 32, "allowed_cores": 24, "preferred_cores": 8,
                         "quota": None, "threads": 8, "max_threads": 32, "evidence": []})


def curve(name, rates, **counters):
    return [row(f"{name}/threads={threads}", rate, better="higher", unit="GB/s",
                counters={"cpus_used": threads, **counters}) for threads, rate in rates.items()]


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
    document = advise([row(f"launch/pool={pool}/threads={i + 1}", cost)
                       for pool, pair in costs.items() for i, cost in enumerate(pair)])
    [advice] = document["recommendations"]
    assert (advice["pool"], advice["value"]) == ("tbb", 1)
    assert "openmp launches tasks fastest at 2" in findings(document)["fastest-runtime"]["message"]


def test_smallest_grain_that_pays():
    document = advise([row(f"forkjoin/grain={grain}/pool={pool}/threads=2", grain / 2 + overhead,
                           counters={"serial_ns": grain})
                       for pool, overhead in (("steal", 10), ("tbb", 900))
                       for grain in (1000, 4000, 16000)])
    assert "grain=4000/pool=tbb" in findings(document)["paying-grain"]["message"]


def test_what_each_kind_of_core_is_worth():
    document = advise([*curve("gemm", {8: 800, 24: 700}),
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


def test_serial_fraction_gain_and_lines_to_paste():
    results = [row(f"command/threads={n}", 100 * (0.2 + 0.8 / n)) for n in (1, 2, 4, 8)]
    [advice] = advise([*results, row("command/threads=inherit", 60)],
                      run={"command": ["my prog", "-t{threads}"]})["recommendations"]
    assert (advice["serial_fraction"], advice["gain_over_inherit"]) == pytest.approx((0.2, 2))
    assert advice["paste"].endswith("'my prog' -t8")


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
    document = advise([row(f"launch/{axes}/threads=2", cost) for axes, cost in costs.items()])
    assert "openmp launches" in findings(document)["fastest-runtime"]["message"]
