"""Runs on the CUDA double. No figure from it says anything of a GPU."""
from collections import namedtuple
from pathlib import Path

from harness import FAKE_CUDA, report

FAKE = {"TBENCH_CUDA_PATH": FAKE_CUDA}
LOGGED = {"FAKE_CUDA_LOG": "calls"}
SMALL = {"empty": [], "nested": [], "spin": ["--axis=grain=50"], "gemm": ["--axis=size=8"],
         "copy": ["--axis=grain=50", "--axis=bytes=1001"]}

Call = namedtuple("Call", "process gpus name")


def on_fake(*args, env=None, **options):
    return report("run", *args, "--backend=cuda", env={**FAKE, **(env or {})}, **options)


def streams(work, *args, **options):
    return on_fake("streams", f"--axis=work={work}", *SMALL[work], "--rounds=1", *args, **options)


def counters(document, name):
    return [each["counters"][name] for each in document["results"]]


def calls_per_observation(document, name):
    """For a run of one round of one case, which is repeated if other work disturbs it."""
    [row] = document["results"]
    return len(calls(name)) / (1 + row["counters"].get("repeats", 0))


def calls(name):
    """Those of that function, in the runs that had LOGGED."""
    logged = (Call(*line.split()) for line in Path("calls").read_text().splitlines())
    return [call for call in logged if call.name == name]
