"""Reports with chosen samples, for the tests of what reads them."""
import json
import subprocess
from pathlib import Path

from harness import BUILD, parse


def tight(middle, count=10):
    return [middle * (1 + 0.002 * (i - (count - 1) / 2) / count) for i in range(count)]


def row(name, samples, **changes):
    benchmark, *parts = name.split("/")
    axes = {key: int(value) if value.isdigit() else value
            for key, value in (part.split("=") for part in parts)}
    return {"id": name, "benchmark": benchmark, "workload_version": 1, "axes": axes,
            "status": "ok", "unit": "ns", "better": "lower",
            "samples": samples if isinstance(samples, list) else tight(samples), **changes}


def machine(model="Test CPU", threads=4, hostname="node", **changes):
    return {"hostname": hostname, "kernel": "6.1", "memory_bytes": 64 << 30,
            "cpu": {"model": model, "logical_cpus": 8, "physical_cores": 4, "microcode": "0x1"},
            "budget": {"allowed_cpus": 8, "quota": None, "threads": threads, "max_threads": 8,
                       "evidence": []}, **changes}


def write(path, results, **changes):
    document = {"format": "tbench", "format_version": 1, "kind": "run", "complete": True,
                "tbench_version": "0.1.0", "created": "2026-01-31T12:00:00Z", "label": "",
                "command": ["run"], "machine": machine(), "results": results, "references": [],
                "findings": [], **changes}
    Path(path).write_text(json.dumps(document, ensure_ascii=False, indent=1))
    return path


def advise(results, **changes):
    """The report, with the findings that tbench's rules give it."""
    return parse(subprocess.check_output(
        [BUILD / "tests/helpers/advise", write("unadvised.json", results, **changes)], text=True))
