"""Plausible reports of large machines, from a simple model. No figure here was measured."""
import json
import math
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import FAKE_CUDA, NO_GPU, tbench
from made_up import advise, row
from trees import hybrid, probe, tree

STEP_NS = 1.2
OVERHEAD = {"openmp": 1, "libomp": 1.2, "tbb": 1.6}
# The version, unit and title of each benchmark.
BENCHMARKS = {
    "launch": (4, "ns", "a chain of tasks on {pool}"),
    "wake": (2, "ns", "waking {pool} after {idle} µs"),
    "forkjoin": (2, "ns", "regions of {grain} steps on {pool}"),
    "gemm": (2, "GFLOP/s", "{dtype} products of size {size} on {backend}"),
    "triad": (2, "GB/s", "memory-bound work on {backend}"),
    "chase": (2, "ns", "dependent loads from memory"),
    "pingpong": (1, "ns", "a cache line passed between two CPUs"),
    "streams": (3, "kernels/s", "{work} kernels on {backend}"),
    "transfer": (2, "GB/s", "copies on {backend}"),
}


@dataclass
class Design:
    model: str
    cores: int
    core_gflops: float
    gb_per_s: float
    line_ns: float
    latency_ns: float = 110
    sockets: int = 1
    caches: int = 1
    features: str = "sse2 avx avx2 fma"
    kernel: str = "Zen"
    is_hybrid: bool = False
    gpus: int = 0
    gpu_tflops: float = 0

    def compute(self, threads):
        """In cores of the fast kind. Equal shares make the fast cores wait for the slow."""
        if self.is_hybrid:
            return threads if threads <= 8 else 0.3 * min(threads, 24)
        return min(threads, self.cores) ** 0.97 * (0.93 if threads > self.cores else 1)


WIDE = "sse2 avx avx2 fma avx512f"
DESIGNS = {
    "desktop-16": Design("Eight-core desktop", 8, 130, 60, 25, 75),
    "server-96": Design("Two sockets of 24", 48, 150, 330, 60, 105, 2, 2, WIDE, "SkylakeX"),
    "server-384": Design("Two sockets of 96", 192, 95, 750, 90, 135, 2, 16),
    "laptop": Design("Hybrid laptop", 24, 150, 70, 35, 95, is_hybrid=True, kernel="Haswell"),
    "gpus-8": Design("Two sockets of 32", 64, 140, 420, 60, 110, 2, 2, WIDE, "SkylakeX", gpus=8,
                     gpu_tflops=260),
    "gpu-1": Design("Sixteen cores", 16, 110, 150, 45, 120, gpus=1, gpu_tflops=650),
}


def on_gpu(design, benchmark, axes):
    rate = {"gemm": 1000 * design.gpu_tflops, "triad": 4.5 * design.gpu_tflops, "transfer": 25,
            "streams": 6e4 * min(axes.get("streams", 1), 4)}[benchmark]
    return rate, {}


def on_cpu(design, benchmark, axes):
    threads, overhead = axes["threads"], OVERHEAD.get(axes.get("pool"), 1)
    if benchmark == "gemm":
        peak = 1.1 * design.core_gflops * min(threads, design.cores)
        rate = design.core_gflops * design.compute(threads)
        rate *= 0.3 if axes.get("placement") == "efficiency" else 1
        return rate, {"share_of_peak": rate / peak, "threads_ran": threads}
    if benchmark == "forkjoin":
        serial = STEP_NS * axes["grain"]
        fork = overhead * (200 + 12 * design.line_ns * math.log2(threads))
        return serial / threads + fork, {"serial_ns": serial, "caller_share": 1 / threads}
    apart = {"smt": 0.3, "cache": 1, "node": 2, "socket": 3, "kinds": 1.5}.get(axes.get("pair"))
    return {"triad": min(22 * threads, design.gb_per_s),
            "chase": design.latency_ns * (1.8 if "distance" in axes else 1),
            "pingpong": design.line_ns * (apart or 1), "launch": overhead * 3 * design.line_ns,
            "wake": overhead * 9000, "streams": 12000 * axes.get("streams", 1)}[benchmark], {}


def made_up_row(design, name, noise, slowed):
    result = row(name, 1)
    version, unit, title = BENCHMARKS[result["benchmark"]]
    is_gpu = result["axes"].get("backend") == "cuda"
    if is_gpu and not design.gpus:
        return row(name, [], status="skipped", reason="no CUDA driver", workload_version=version)
    figure, counters = (on_gpu if is_gpu else on_cpu)(design, result["benchmark"], result["axes"])
    counters["cpus_used"] = result["axes"]["threads"]
    figure *= slowed(name) ** (1 if unit == "ns" else -1)
    details = {"blas_name": "OpenBLAS", "blas_kernel": design.kernel}
    return {**result, "samples": [figure * noise.lognormvariate(0, 0.02) for _ in range(10)],
            "workload_version": version, "unit": unit, "counters": counters,
            "better": "lower" if unit == "ns" else "higher",
            "title": title.format(**result["axes"]),
            "details": details if result["benchmark"] == "gemm" and not is_gpu else {}}


def cases(design, root):
    ids = tbench("run", "--list", "--quick", "--sysroot", root, env=NO_GPU).stdout.split()
    gpus = {"TBENCH_CUDA_PATH": FAKE_CUDA, "FAKE_CUDA_GPUS": design.gpus}
    if design.gpus > 1:
        ids += [name for name in tbench("run", "--list", "--quick", env=gpus).stdout.split()
                if "/device=" in name]
    return ids


def made_up_report(name, design=None, slowed=lambda name: 1):
    """Writes NAME.json, the report of a quick run. `slowed` gives a factor on a row's cost."""
    design = design or DESIGNS[name]
    shutil.rmtree("root", ignore_errors=True)
    root = hybrid() if design.is_hybrid else tree(
        [[i, i + design.cores] for i in range(design.cores)], nodes=design.sockets,
        caches=design.caches)
    machine = probe(root)["machine"]
    machine["cpu"].update(model=design.model, features=design.features.split())
    machine["cuda"] = {"available": design.gpus > 0, "reason": None, "devices": [
        {"index": i, "name": f"Made-up {design.gpu_tflops}", "uuid": None, "memory_bytes": None,
         "sms": design.gpu_tflops // 4, "capability": None, "copy_engines": None,
         "pci_address": None, "numa_node": None, "nearby_cpus": None} for i in range(design.gpus)]}
    noise = random.Random(name)
    document = advise([made_up_row(design, each, noise, slowed) for each in cases(design, root)],
                      machine=machine, run={"whole_suite": True, "default_threads": True,
                                            "rounds": 10, "other_cpus": 0})
    Path(f"{name}.json").write_text(json.dumps(document))
    return f"{name}.json"
