"""What tbench does to a node with GPUs: its processes, its contexts, its libraries and its plan."""
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from fake_gpu import FAKE, LOGGED, calls, on_fake, streams
from harness import FAKE_CUDA, findings, report, tbench
from trees import tree

CONTEXT = "cuDevicePrimaryCtxRetain"
ONE_CASE = ["streams", "--axis=work=empty", "--threads=1", "--streams=1", "--rounds=1"]


def uuid(gpu, prefix="GPU"):
    return "-".join([prefix, *(f"{0xa0 + gpu:x}" * size for size in (4, 2, 2, 2, 6))])


def contexts():
    """For each process that made any, the GPUs that it could see."""
    return sorted({call.process: call.gpus for call in calls(CONTEXT)}.values())


def test_rounds_cases_for_one_gpu_share_a_process_that_sees_only_it():
    document = streams("empty", "--threads=1", "--streams=1,2,3", "--rounds=2",
                       env={**LOGGED, "FAKE_CUDA_GPUS": 4, "CUDA_VISIBLE_DEVICES": "3,1"})
    assert contexts() == [uuid(1), uuid(1), uuid(3), uuid(3)] and len(calls(CONTEXT)) == 4
    assert [row["details"]["gpu"][-1] for row in document["results"]] == list("333111")
    assert all(len(row["samples"]) == 2 for row in document["results"])


def test_another_variable_or_way_of_waiting_gets_a_process_of_its_own():
    streams("empty", "--threads=1", "--streams=1,2", "--axis=wait=spin,block", "--env=A=1,2",
            env=LOGGED)
    assert len(contexts()) == 4


def test_peer_copies_see_both_gpus():
    on_fake("transfer", "--axis=direction=peer", "--axis=bytes=4Ki", "--rounds=1",
            env={**LOGGED, "FAKE_CUDA_GPUS": 3})
    assert contexts() == [f"{uuid(gpu)},{uuid((gpu + 1) % 3)}" for gpu in range(3)]


@pytest.mark.parametrize("fault", [{"FAKE_CUDA_FAIL": "cuStreamWaitEvent:1:700"},
                                   {"FAKE_CUDA_ABORT": "cuStreamWaitEvent"},
                                   {"FAKE_CUDA_HANG": "cuStreamWaitEvent"}])
def test_failure_fails_one_case_and_the_others_get_a_new_process(fault):
    document = on_fake("streams", "--axis=work=empty,nested", "--threads=1", "--streams=1,2",
                       "--rounds=2", "--timeout=3", status=3, env={**LOGGED, **fault})
    assert [row["status"] for row in document["results"]] == ["ok", "ok", "failed", "failed"]
    assert len(contexts()) >= 3


@pytest.mark.parametrize("args", [
    ["probe"], ["exec", "--workers=2", "--worker=0", "--", "true"],
    ["run", "--threads=1", "--rounds=1", "--", "true"], ["run", *ONE_CASE, "--backend=cpu"]])
def test_only_a_cuda_benchmark_opens_a_context(args):
    tbench(*args, env={**FAKE, **LOGGED, "FAKE_CUDA_GPUS": 2})
    assert calls("cuInit") and not calls(CONTEXT)


def test_run_learns_the_priority_levels_of_the_gpus_that_it_used():
    [row] = on_fake(*ONE_CASE, "--axis=device=1", env={"FAKE_CUDA_GPUS": 2})["results"]
    assert row["counters"]["priority_levels"] == 6


def cublas_12_in(folder):
    Path(folder).mkdir(parents=True)
    os.symlink(FAKE_CUDA / "libcudnn.so.9", f"{folder}/libcublas.so.12")  # release 9 of the double


def cublas_found(*args, **env):
    return report("probe", *args, env=env)["machine"]["cuda"]["cublas_version"]


@pytest.mark.parametrize("folder", [
    "lib64", "lib/python3.12/site-packages/nvidia/cublas/lib", "nvidia/cublas/lib",
    "lib/python3/dist-packages/nvidia/cublas/lib",
    "local/lib/python3.10/dist-packages/nvidia/cublas/lib"])
def test_users_cublas_12_beats_the_systems_13_wherever_python_put_it(folder):
    cublas_12_in(f"mine/{folder}")
    assert cublas_found("--cuda-path=mine", LD_LIBRARY_PATH=FAKE_CUDA) == "9.10.11"
    assert cublas_found(LD_LIBRARY_PATH=FAKE_CUDA) == "13.14.15"


@pytest.mark.parametrize("call, lost", [("cudnnGetVersion", "cudnn_version"),
                                        ("cublasGetProperty", "cublas_version")])
def test_library_that_aborts_hides_no_gpu(call, lost):
    cuda = report("probe", env={**FAKE, "FAKE_CUDA_ABORT": call})["machine"]["cuda"]
    assert len(cuda["devices"]) == 1
    assert [key for key in ("cudnn_version", "cublas_version") if not cuda[key]] == [lost]


def test_cudnn_that_aborts_is_left_out_of_the_benchmark():
    [row] = streams("gemm", "--threads=1", "--streams=1",
                    env={**LOGGED, "FAKE_CUDA_ABORT": "cudnnGetVersion"})["results"]
    assert row["status"] == "ok" and not calls("cudnnCreate")


@pytest.mark.parametrize("env", [{"FAKE_CUDA_FAIL": f"{CONTEXT}:1:46"}, {"FAKE_CUDA_MODE": 2},
                                 {"FAKE_CUDA_FAIL": f"{CONTEXT}:1:2"}])
def test_gpu_that_others_hold_is_a_skip_unless_cuda_was_asked_for(env):
    cpu, cuda = report("run", *ONE_CASE, env={**FAKE, **env})["results"]
    assert (cpu["status"], cuda["status"]) == ("ok", "skipped")
    on_fake(*ONE_CASE, env=env, status=3)


def test_mig_instance_has_its_own_uuid_and_skips_the_handles_that_do_not_fit():
    document = on_fake("streams", "--axis=work=gemm", "--axis=size=8", "--threads=1", "--rounds=1",
                       env={**LOGGED, "FAKE_CUDA_MIG": 1, "FAKE_CUDA_MEMORY": 1 << 30})
    assert contexts() == [uuid(0, "MIG")]
    assert [row["status"] for row in document["results"]] == ["ok"] * 4 + ["skipped"]
    assert document["results"][0]["counters"]["other_gpu_processes"] == 0


def node(*models):
    gpus = [{"index": index, "name": model} for index, model in enumerate(models)]
    return tree(16, files={"tbench/cuda.json": json.dumps({"available": True, "devices": gpus})})


def test_quick_run_covers_every_gpu_and_sweeps_streams_on_one_of_each_model():
    ids = tbench("run", "--list", "--quick", "--sysroot", node(*"AAAABBBB")).stdout.split()

    def gpus(benchmark):
        return {int((re.findall(r"device=(\d+)", name) or [0])[0])
                for name in ids if name.startswith(f"{benchmark}/backend=cuda")}
    assert gpus("gemm") == gpus("triad") == gpus("transfer") == set(range(8))
    assert gpus("streams") == {0, 4} and len(ids) <= 150


def test_default_plan_for_one_gpu_takes_under_five_minutes():
    said = tbench("run", "--list", "--sysroot", node("A"), "--filter=backend=cuda").stderr
    assert int(re.search(r"about (\d+) min", said)[1]) < 5


def test_transfer_is_planned_only_on_cuda():
    assert "transfer" not in tbench("run", "--list", "--backend=cpu").stdout
    assert "needs backend=cuda" in tbench("run", "transfer", "--backend=cpu", status=2).stderr


def test_probe_names_a_shared_gpu_and_a_narrow_link():
    env = {**FAKE, "FAKE_NVML_OTHERS": 2, "FAKE_NVML_WIDTH": 4}
    found = findings(report("probe", "--strict", env=env))
    assert "2 other processes" in found["gpu-shared"]["message"]
    assert "4 of its 16" in found["narrow-gpu-link"]["message"]
    assert not {"gpu-shared", "narrow-gpu-link"} & set(findings(report("probe", env=FAKE)))


@pytest.mark.parametrize("loaded", [8, 16])
def test_run_judges_the_link_under_load(loaded):
    document = on_fake(*ONE_CASE, env={"FAKE_NVML_IDLE_WIDTH": 1, "FAKE_NVML_WIDTH": loaded})
    assert document["machine"]["cuda"]["devices"][0]["link_width"] == loaded
    assert ("narrow-gpu-link" in findings(document)) == (loaded == 8)


@pytest.mark.parametrize("env, found", [
    ({"FAKE_NVML_REASONS": 0x40}, {"gpu-throttled"}), ({"FAKE_NVML_OTHERS": 1}, {"gpu-shared"}),
    ({"FAKE_NVML_REASONS": 0x4, "FAKE_NVML_CLOCK": 1000}, set()),
    ({"FAKE_NVML_REASONS": 0x4, "FAKE_NVML_CLOCK": 1000, "FAKE_NVML_LIMIT": 100_000},
     {"gpu-throttled"}),
    ({"FAKE_NVML_REASONS": 0x4, "FAKE_NVML_CLOCK": 1800}, set()),
    ({"FAKE_NVML_REASONS": 0x40, "FAKE_NVML_STATUS": 9}, set())])
def test_run_says_when_its_gpu_was_throttled_or_shared(env, found):
    assert set(findings(on_fake(*ONE_CASE, env=env))) & {"gpu-throttled", "gpu-shared"} == found


def test_link_that_has_fallen_a_generation_is_named_and_is_a_difference():
    for name, generation in (("a.json", 4), ("b.json", 1)):
        document = on_fake(*ONE_CASE, "-o", name, env={"FAKE_NVML_GENERATION": generation})
        assert ("slow-gpu-link" in findings(document)) == (generation == 1)
    assert re.search(r"PCIe generation +4 +1", tbench("compare", "a.json", "b.json").stdout)


@pytest.mark.parametrize("instances", [1, 7])
def test_mig_instances_that_cuda_does_not_show_are_counted(instances):
    found = findings(report("probe", env={**FAKE, "FAKE_CUDA_MIG": instances}))
    assert ("1 of the 7" in found.get("hidden-mig-instances", {}).get("message", "")) == (
        instances == 7)


@pytest.mark.parametrize("has_daemon", [True, False])
def test_mps_server_of_an_old_driver_is_no_other_process(has_daemon):
    Path("control" if has_daemon else "other").touch()
    document = on_fake(*ONE_CASE, env={"FAKE_CUDA_VERSION": 12020, "FAKE_NVML_OTHERS": 1,
                                       "CUDA_MPS_PIPE_DIRECTORY": Path.cwd()})
    assert ("gpu-shared" in findings(document)) != has_daemon


def test_sensors_are_read_while_the_work_runs():
    on_fake("gemm", "--axis=size=8", "--axis=dtype=f32", "--rounds=1", env=LOGGED)
    names = [line.split()[-1] for line in Path("calls").read_text().splitlines()]
    last_product = len(names) - names[::-1].index("cuEventElapsedTime")
    assert "nvmlDeviceGetClockInfo" in names[names.index("cublasGemmEx"):last_product]


def test_cublas_is_found_beside_the_python_on_the_path():
    cublas_12_in("env/lib/python3.12/site-packages/nvidia/cublas/lib")
    Path("env/bin").mkdir()
    Path("env/bin/python3").touch(0o755)
    Path("driver").mkdir()
    os.symlink(FAKE_CUDA / "libcuda.so.1", "driver/libcuda.so.1")
    if subprocess.run([sys.executable, "-c", "import ctypes; ctypes.CDLL('libcublas.so.12')"],
                      env={}, capture_output=True).returncode == 0:
        pytest.skip("the loader's own cuBLAS comes first")
    assert cublas_found(LD_LIBRARY_PATH="driver", PATH=Path("env/bin").resolve(),
                        FAKE_CUDA_VERSION=12020) == "9.10.11"
