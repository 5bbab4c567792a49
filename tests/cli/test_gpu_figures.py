"""What the GPU benchmarks time, held on the double, and how the gate treats their rows."""
from pathlib import Path

import pytest

from fake_gpu import LOGGED, calls, calls_per_observation, counters, on_fake, streams
from harness import findings, not_sanitized, report, tbench
from made_up import advise, machine, row, write

MS = 1000000
BLOCKING = ["--threads=1", "--axis=wait=block"]


def test_timed_products_have_no_check_kernel_and_no_wait_between_batches():
    document = streams("gemm", *BLOCKING, "--streams=4", env=LOGGED)
    # One kernel reads the timer's step, and the untimed batch checks each stream.
    assert calls_per_observation(document, "cuLaunchKernel") == 1 + 4


def test_gemm_waits_as_often_for_many_products_as_for_few():
    document = on_fake("gemm", "--axis=size=8", "--axis=dtype=f32", "--rounds=1", env=LOGGED)
    assert calls_per_observation(document, "cuStreamSynchronize") < 50
    assert calls("cuEventElapsedTime")


def test_slow_gpu_does_few_products_and_its_rate_is_that_of_one():
    document = on_fake("gemm", "--axis=size=8", "--axis=dtype=f32", "--rounds=1",
                       env={**LOGGED, "FAKE_CUDA_PRODUCT_NS": 4 * MS})
    assert 0 < document["results"][0]["median"] <= 2 * 8 ** 3 / (4 * MS)
    assert calls_per_observation(document, "cublasGemmEx") * 4 < 600


def test_cublas_work_has_an_overlap():
    one, four = counters(streams("gemm", *BLOCKING, "--streams=1,4",
                                 env={"FAKE_CUDA_PRODUCT_NS": 10 * MS}), "overlap")
    assert one == pytest.approx(1) and 1.5 < four <= 4


def test_legacy_stream_shows_its_implicit_waits():
    free, legacy = counters(streams("spin", *BLOCKING, "--streams=2",
                                    "--axis=stream=non-blocking,legacy",
                                    env={"FAKE_CUDA_INSTRUCTION_NS": 25000}), "overlap")
    assert free > 1.1 and legacy == pytest.approx(1)


def test_sleeping_on_the_drivers_lock_is_not_a_full_gpu():
    document = streams("spin", *BLOCKING, "--streams=1,4", env={"FAKE_CUDA_LOCK_NS": 2 * MS})
    assert "launch-bound" in findings(document) and "device-full" not in findings(document)


@not_sanitized
@pytest.mark.parametrize("broken, status", [("", 0), ("last-product", 3)])
def test_every_column_of_a_large_product_is_checked(broken, status):
    [done] = on_fake("gemm", "--axis=size=260", "--axis=dtype=f64", "--rounds=1", status=status,
                     env={"FAKE_CUDA_BREAK": broken})["results"]
    assert not broken or "wrong product" in done["reason"]


def test_triad_catches_a_wrong_address():
    [done] = on_fake("triad", "--axis=bytes=50000", "--rounds=1", status=3,
                     env={"FAKE_CUDA_BREAK": "address"})["results"]
    assert "wrong sum" in done["reason"]


def test_integrated_gpu_has_no_rated_peak():
    assert counters(on_fake("triad", "--axis=bytes=50000", "--rounds=1",
                            env={"FAKE_CUDA_INTEGRATED": 1}), "share_of_peak") == [None]


def test_device_allocations_are_timed_without_writing_to_them():
    document = on_fake("workspace", "--axis=allocator=async", "--rounds=1", env=LOGGED)
    assert (calls_per_observation(document, "cuMemsetD32_v2") == 64
            < calls_per_observation(document, "cuMemAllocAsync"))


TRANSFER = ["transfer", "--axis=bytes=64Ki", "--rounds=1"]


def test_transfer_counts_the_bytes_of_each_direction():
    document = on_fake(*TRANSFER, "--axis=device=0",
                       env={"FAKE_CUDA_GPUS": 2, "FAKE_CUDA_COPY_NS": 5 * MS})
    assert len(document["results"]) == 7
    for each in document["results"]:
        ways = 2 if each["axes"]["direction"] == "both" else 1
        assert 0 < each["median"] <= ways * 65536 / (5 * MS)
    assert document["results"][-1]["details"]["peer_path"] == "direct"


def test_transfer_catches_a_wrong_copy_in_every_direction():
    document = on_fake(*TRANSFER, "--axis=device=0", status=3,
                       env={"FAKE_CUDA_GPUS": 2, "FAKE_CUDA_BREAK": "copy"})
    assert all("wrong copy" in each["reason"] for each in document["results"])


def test_peer_copy_says_when_it_went_through_the_host_or_has_no_peer():
    peer = [*TRANSFER, "--axis=direction=peer", "--axis=device=0"]
    [staged] = on_fake(*peer, env={"FAKE_CUDA_GPUS": 2, "FAKE_CUDA_PEERS": 0})["results"]
    assert staged["details"]["peer_path"] == "through the host"
    assert "no second GPU" in on_fake(*peer, status=3)["results"][0]["reason"]


def gemm(rate, **state):
    return row("gemm/backend=cuda/size=4096", rate, unit="GFLOP/s", better="higher",
               counters={"gpu_clock_mhz": 2000, **state}, details={"gpu_slowed_by": "heat"})


@pytest.mark.parametrize("state, status, finding", [
    ({}, 1, None), ({"gpu_slowed": 1, "gpu_clock_mhz": 1400}, 3, "gpu-throttled"),
    ({"gpu_slowed": 1}, 1, None), ({"gpu_slowed": 1, "gpu_clock_mhz": None}, 3, "gpu-throttled"),
    ({"other_gpu_processes": 1}, 3, "gpu-shared"),
    ({"gpu_capped": 1, "gpu_clock_mhz": 1400}, 3, "gpu-throttled"),
    ({"gpu_capped": 1, "gpu_clock_mhz": 1950}, 1, None)])
def test_throttled_or_shared_gpu_is_no_regression_and_no_pass(state, status, finding):
    files = write("base.json", [gemm(100)]), write("new.json", [gemm(70, **state)])
    document = report("compare", *files, "--gate", status=status)
    assert ("GPU" in document["gate"]["reasons"][0]) == bool(finding)
    assert not finding or findings(document)[finding]["severity"] == "warning"


@pytest.mark.parametrize("base, new", [
    ({"gpu_slowed": 1, "gpu_clock_mhz": 1400},) * 2, ({"other_gpu_processes": 1},) * 2,
    ({"gpu_slowed": 1, "gpu_clock_mhz": None},) * 2, ({}, {"other_gpu_processes": 1}),
    ({}, {"gpu_slowed": 1, "gpu_clock_mhz": 1400})])
def test_gpu_excuses_no_more_than_its_worse_state_explains(base, new):
    tbench("compare", write("a.json", [gemm(100, **base)]), write("b.json", [gemm(30, **new)]),
           "--gate", status=1)


@not_sanitized
def test_work_that_is_quicker_than_its_launch_is_queued_behind_a_held_stream():
    def holds(**env):
        Path("calls").unlink(missing_ok=True)
        on_fake("gemm", "--axis=size=8", "--axis=dtype=f32", "--rounds=1", env={**LOGGED, **env})
        names = [line.split()[-1] for line in Path("calls").read_text().splitlines()]
        return list(zip(names, names[1:])).count(("cuLaunchKernel", "cuEventRecord"))
    assert holds(FAKE_CUDA_PRODUCT_NS=4 * MS) == 0
    # A host that is kept from its CPU launches too slowly for any hold.
    assert any(holds() for _ in range(10))


def test_small_gemm_is_not_told_to_use_an_axis_that_it_lacks():
    document = on_fake("gemm", "--axis=size=8", "--axis=dtype=f32", "--rounds=1")
    assert "submit=" not in str(document["findings"])


def test_throttled_base_makes_no_speed_up_and_an_unchanged_row_passes():
    def verdict(base, new):
        return report("compare", write("base.json", [base]), write("new.json", [new]),
                      "--gate")["comparisons"][0]["verdict"]
    assert verdict(gemm(70, gpu_slowed=1, gpu_clock_mhz=1400), gemm(100)) == "incomparable"
    assert verdict(gemm(100), gemm(100, other_gpu_processes=1)) == "same"


def with_link(name, lanes, rate=100, **state):
    gpu = {"index": 0, "name": "G", "link_width": lanes, "top_link_width": 16}
    return write(f"{name}.json", [gemm(rate, **state)],
                 machine=machine(hostname=name, cuda={"available": True, "devices": [gpu]}))


def test_compare_and_fleets_name_a_narrow_link():
    files = [with_link("a", 16), with_link("b", 8), with_link("c", 16)]
    assert "narrow: 8 of 16 lanes" in tbench("compare", *files[:2]).stdout
    [odd] = report("compare", "--fleet", *files)["fleet"]["odd"]
    assert (odd["node"], odd["field"]) == ("b", "GPU link")


def test_fleet_names_the_node_whose_gpu_is_throttled():
    files = [with_link("a", 16, 50, gpu_slowed=1), *(with_link(name, 16) for name in "bcde")]
    [slow] = report("compare", "--fleet", "--gate", *files, status=3)["fleet"]["slow"]
    assert slow["node"] == "a"


@pytest.mark.parametrize("slow", [0, 2])
def test_card_gives_the_typical_gpu_and_names_the_slowest(slow):
    rows = [row(f"triad/backend=cuda{f'/device={gpu}' if gpu else ''}/threads=1",
                60 if gpu == slow else 100, unit="GB/s", better="higher", workload_version=2)
            for gpu in range(3)]
    [figure] = advise(rows, summary=[])["summary"]
    assert figure["value"] == pytest.approx(100)
    assert figure["note"] == f"the median of 3 GPUs (GPU {slow} has 60% of that)"
