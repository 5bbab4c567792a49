"""Programs whose figure follows from their settings alone, however busy the machine is."""
import subprocess
from pathlib import Path

from harness import write_script

COST = "--metric=cost:ms:lower=cost ([0-9.]+)"
RATE = "--metric=rate:req/s:higher=rate ([0-9.]+)"
P99 = "--metric=p99:ms:lower=p99 ([0-9.]+)"


def script(text, name="program"):
    write_script(Path(name), text)
    return f"./{name}"


def output_of(line):
    """What a printed line prints, when it is pasted into a shell with no settings of its own."""
    return subprocess.run(["sh", "-c", line], env={"PATH": "/usr/bin:/bin"}, check=True,
                          capture_output=True, text=True).stdout
