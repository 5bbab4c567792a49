"""The unchanged CUDA back end against the strict double. No figure here says anything of a GPU."""
import os
import re
import shutil
import subprocess

import pytest

from fake_gpu import FAKE, SMALL, counters, on_fake, streams
from harness import FAKE_CUDA, ROOT, SANITIZER, TBENCH, environment, findings, load, report, tbench

SLOW = {"FAKE_CUDA_INSTRUCTION_NS": 25000}  # a grain of 50 then takes 5 ms


@pytest.mark.parametrize("mistake, message", [
    ("none", ""), ("context", "no current context"), ("read", "before synchronising"),
    ("handle", "wrong stream"), ("leak", "leaked 1 objects")])
def test_the_double_is_strict(mistake, message):
    done = subprocess.run([FAKE_CUDA / "misuse", mistake], capture_output=True, text=True)
    assert message in done.stderr and done.returncode == (70 if message else 0)


@pytest.mark.parametrize("work", SMALL)
def test_every_work_with_launches_graphs_and_the_legacy_stream(work):
    document = streams(work, "--threads=2", "--streams=3", "--axis=logical=2",
                       "--axis=submit=launch,graph", "--axis=stream=non-blocking,legacy",
                       "--axis=priority=mixed", "--axis=wait=block")
    assert counters(document, "collisions") == [1, 1, 1]
    assert {each["details"]["gpu"] for each in document["results"]} == {"Fake GPU 0"}


def test_gemm_in_every_type_on_every_gpu():
    document = on_fake("gemm", "--axis=size=17", "--rounds=1", env={"FAKE_CUDA_GPUS": 2})
    assert {(each["axes"]["dtype"], each["details"]["gpu"]) for each in document["results"]} == {
        (dtype, f"Fake GPU {gpu}") for dtype in ("f32", "tf32", "f16", "bf16", "f64")
        for gpu in (0, 1)}
    assert document["results"][0]["id"] == "gemm/backend=cuda/dtype=f32/size=17/threads=1"


def test_old_gpu_takes_cublas_12_and_skips_the_types_that_it_lacks():
    os.symlink(FAKE_CUDA / "libcublas.so.13", "libcublas.so.12")
    document = on_fake("gemm", "--axis=size=8", "--rounds=1", "--cuda-path=.",
                       env={"FAKE_CUDA_MAJOR": 7, "FAKE_CUDA_VERSION": 12040})
    assert {each["axes"]["dtype"] for each in document["results"]
            if each["status"] == "skipped"} == {"tf32", "bf16"}


def test_small_kernels_overlap_and_full_ones_do_not():
    # Kernels of 20 ms outlast the time that a busy machine keeps the launching thread waiting.
    document = streams("spin", "--threads=1", "--streams=4", "--axis=blocks=1,full",
                       "--axis=wait=block", env={"FAKE_CUDA_INSTRUCTION_NS": 100000})
    small, full = counters(document, "overlap")
    assert 3 < small <= 4 and full == 1
    assert "blocks full" in findings(document)["device-full"]["message"]
    assert "launch-bound" not in findings(document)


def test_short_kernels_are_launch_bound():
    document = streams("spin", "--threads=1", "--streams=4", "--axis=wait=block", "--rounds=5",
                       env={"FAKE_CUDA_LAUNCH_NS": 1000000})
    assert counters(document, "overlap")[0] < 1.1
    if "other-load" in findings(document):
        pytest.skip("other processes kept the launching thread off its CPU")
    assert "launch-bound" in findings(document)


def test_pool_wraps_and_the_queues_stand_beside_it():
    document = streams("empty", "--threads=1", "--streams=32", "--axis=logical=40",
                       "--axis=wait=block", "--env=CUDA_DEVICE_MAX_CONNECTIONS=2,32")
    assert counters(document, "real_streams") == [32, 32]
    assert counters(document, "collisions") == [8, 8]
    assert counters(document, "hardware_queues") == [2, 32]
    assert set(findings(document)) & {"streams-collide", "streams-exceed-queues"} == {
        "streams-collide"}


def test_memory_per_handle_leaves_out_the_one_off_cost():
    document = streams("gemm", "--threads=1", "--streams=1,8")
    assert counters(document, "handles_made") == [1, 8]
    assert counters(document, "bytes_per_handle") == [4 << 20] * 2
    assert counters(document, "one_off_bytes") == [48 << 20] * 2
    assert counters(document, "bytes_per_cudnn_handle") == [1 << 20] * 2


def test_wait_mode_reaches_the_driver():
    document = streams("spin", "--threads=1", "--streams=1", "--axis=wait=spin,block", env=SLOW)
    # A spinning thread yields to other load, so count the time that it was ready to run.
    spin, block = (each["counters"]["cpus_used"] / (1 - each["counters"].get("cpu_wait_share", 0))
                   for each in document["results"])
    assert spin > block


@pytest.mark.parametrize("work, broken, reason", [
    ("spin", "order", "wrong order"), ("nested", "waits", "wrong order"),
    ("gemm", "product", "wrong product"), ("copy", "copy", "wrong copy")])
def test_wrong_answers_are_caught(work, broken, reason):
    document = streams(work, "--threads=1", "--streams=3", status=3,
                       env={"FAKE_CUDA_BREAK": broken, "FAKE_CUDA_INSTRUCTION_NS": 2000})
    assert reason in document["results"][0]["reason"]


@pytest.mark.parametrize("call", [
    "cuDevicePrimaryCtxRetain:1:999", "cuModuleLoadDataEx:1:218", "cuModuleGetFunction:2:999",
    "cuStreamCreateWithPriority:3:2", "cuMemAlloc_v2:5:2", "cuMemsetD32_v2:2:719",
    "cuEventCreate:2:2", "cuLaunchKernel:4:700", "cuStreamSynchronize:12:702",
    "cublasCreate_v2:10:1", "cublasSetStream_v2:1:7", "cublasGemmEx:20:13",
    "cuStreamBeginCapture_v2:2:999", "cuGraphInstantiateWithFlags:1:2", "cuGraphLaunch:3:719",
    "cuMemcpyDtoH_v2:3:700", "cublasSetWorkspace_v2:2:7"])
def test_failed_call_is_named_and_leaks_nothing(call):
    document = streams("gemm", "--threads=2", "--streams=2", "--axis=submit=graph", status=3,
                       env={"FAKE_CUDA_FAIL": call})
    name, _, status = call.split(":")
    reason = document["results"][0]["reason"]
    assert name.removesuffix("_v2") in reason and f"({status})" in reason
    assert "fake CUDA" not in reason


def test_out_of_memory_and_hangs():
    [full] = streams("gemm", "--threads=1", "--streams=32", status=3,
                     env={"FAKE_CUDA_MEMORY": 100 << 20})["results"]
    assert "free GPU memory" in full["fix"]
    [hung] = streams("empty", "--threads=1", "--streams=1", "--timeout=2", status=3,
                     env={"FAKE_CUDA_HANG": "cuStreamSynchronize"})["results"]
    assert "timed out" in hung["reason"]


def test_probe_lists_each_gpu():
    env = {**FAKE, "FAKE_CUDA_GPUS": 2, "FAKE_CUDNN_VERSION": 8907}
    cuda = report("probe", env=env)["machine"]["cuda"]
    assert (cuda["cuda_version"], cuda["cublas_version"], cuda["cudnn_version"]) == (
        "13.0", "13.14.15", "8.9.7")
    assert cuda["devices"][1] == {
        "index": 1, "name": "Fake GPU 1", "uuid": "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1",
        "memory_bytes": 8 << 30, "sms": 2, "capability": "9.0", "copy_engines": 3,
        "pci_address": "ffff:e1:00.0", "numa_node": None,
        "nearby_cpus": None, "compute_mode": "default", "mig": "off", "mps": "off",
        "persistence": "on", "top_clock_mhz": 2000, "power_limit_watts": 300, "link_width": 16,
        "top_link_width": 16, "other_processes": 0, "default_power_limit_watts": 300,
        "top_link_generation": 4}
    assert "Fake GPU 1, 8 GiB" in tbench("probe", env=env).stdout


@pytest.mark.parametrize("env, reason", [
    ({"FAKE_CUDA_GPUS": 0}, "finds no GPU"),
    ({"CUDA_VISIBLE_DEVICES": ""}, 'CUDA_VISIBLE_DEVICES="" hides'),
    ({"FAKE_CUDA_FAIL": "cuInit:1:34"}, "stub library"),
    ({"FAKE_CUDA_FAIL": "cuInit:1:803"}, "version mismatch"),
    ({"FAKE_CUDA_HANG": "cuInit"}, "did not answer"),
])
def test_probe_says_exactly_why_not(env, reason):
    cuda = report("probe", "--timeout=2", env={**FAKE, **env})["machine"]["cuda"]
    assert (cuda["available"], cuda["devices"]) == (False, [])
    assert reason in cuda["reason"]


def test_triad_and_workspaces():
    triad, *workspaces = on_fake("triad", "workspace", "--axis=bytes=50000", "--rounds=1",
                                 "--axis=capacity=4Mi", "--threads=2")["results"]
    assert triad["counters"]["share_of_peak"] == pytest.approx(triad["median"] / 64)
    assert [(each["axes"]["allocator"], each["counters"]["spills"] > 0) for each in workspaces] == [
        ("malloc", False), ("async", False), ("device", True), ("pinned", True)]


def check(*args, **env):
    if not os.path.exists("check"):
        os.symlink(TBENCH, "tbench")
        shutil.copy(ROOT / "data/tbench-gpu-check.sh", "check")
    return subprocess.run(["./check", *args], env=environment({**FAKE, **env}), text=True,
                          capture_output=True)


def test_gpu_check_ends_at_its_deadline_though_the_driver_hangs():
    done = check("--seconds=12", "--folder=my reports", FAKE_CUDA_HANG="cuDevicePrimaryCtxRetain")
    assert done.returncode == 3 and "Out of time: gpu-main gpu-check-driver" in done.stderr
    assert load("my reports/probe.json")["machine"]["cuda"]["available"]


def test_gpu_check_says_first_that_cublas_is_missing():
    done = check("--checks-only", "--list", FAKE_CUDA_ABORT="cublasGetProperty")
    assert done.stderr.startswith("cuBLAS is missing")


def test_gpu_check_passes_and_can_fail():
    if SANITIZER == "none":
        assert check("--checks-only").stdout.endswith("All GPU checks passed.\n")
    assert check("--checks-only", FAKE_CUDA_GPUS=0).returncode == 3
    check("--device", "1", "--checks-only", "--filter=work=empty", FAKE_CUDA_GPUS=3)
    assert [row["details"]["gpu"] for row in load(
        "gpu-check/gpu-check-driver.json")["results"]] == ["Fake GPU 1"]
    listed = check("--list")
    assert "submit=graph" in listed.stdout and re.findall("== (.*)", listed.stdout)[:3] == [
        "probe", "gpu-main", "gpu-check-driver"]
