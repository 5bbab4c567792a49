"""Runs the built tbench as a user would, and holds every report against the schema."""
import contextlib
import json
import os
import re
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TBENCH_BUILD", ROOT / "build"))
TBENCH = str(BUILD / "tbench")
VERSION = re.search(r"\bversion: '(.*)'", (ROOT / "meson.build").read_text())[1]
SHARED = ROOT.parent / "shared"
SANITIZER = os.environ.get("TBENCH_SANITIZER", "none")
FAULTY_BLAS = BUILD / "tests/doubles/libfaulty_blas.so"
FAKE_CUDA = BUILD / "tests/doubles/cuda"
PATIENT = BUILD / "tests/helpers/patient"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
CPUS = sorted(os.sched_getaffinity(0))

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is not here")
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="it takes two CPUs")
not_under_tsan = pytest.mark.skipif(SANITIZER == "thread", reason="TSan cannot see into runtimes")
not_sanitized = pytest.mark.skipif(SANITIZER != "none", reason="sanitizers need room and time")

# The caller's thread and launcher variables would change the answers.
KEPT = ("PATH", "HOME", "TMPDIR", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "UBSAN_OPTIONS",
        "TSAN_OPTIONS", "ASAN_OPTIONS")


def environment(extra=None):
    kept = {name: os.environ[name] for name in KEPT if name in os.environ}
    return {**kept, "LANG": "C.UTF-8", **{name: str(v) for name, v in (extra or {}).items()}}


def closed(schema):
    """The schema, refusing keys that it does not list, so that it cannot fall behind."""
    if not isinstance(schema, dict):
        return schema
    result = {key: closed(value) for key, value in schema.items()}
    if "properties" in schema and "type" in schema:
        result["additionalProperties"] = False
    return result


VALIDATOR = jsonschema.Draft7Validator(
    closed(json.loads((ROOT / "data/report.schema.json").read_text())))


def parse(text):
    document = json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))
    VALIDATOR.validate(document)
    return document


def tbench(*args, status=0, env=None, under=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8",
               "timeout": 300, **options}
    done = subprocess.run([*under, TBENCH, *map(str, args)], env=environment(env), **options)
    assert status is None or done.returncode == status, f"{done.stderr}\n{done.stdout}"
    return done


def start(*args, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([TBENCH, *map(str, args)], env=environment(env), **options)


def report(command, *args, **options):
    return parse(tbench(command, "--json", *args, **options).stdout)


def load(path):
    return parse(Path(path).read_text())


def rows(document):
    return {row["id"]: row for row in document["results"]}


def findings(document):
    return {finding["id"]: finding for finding in document["findings"]}


def warnings(document):
    return {each["id"] for each in document["findings"] if each["severity"] != "info"}


def had_the_cpus(document):
    """Whether other work left a watched program its CPUs."""
    account = document["watch"]["account"]
    return account["other_cpus"] < 0.25 and account["steal_share"] < 0.1


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rsplit(b")", 1)[1].split()[0] != b"Z"
    except OSError:
        return False


def git(*args):
    return subprocess.check_output(
        ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *map(str, args)],
        text=True, env=environment({"HOME": Path.cwd()})).strip()


def write_script(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{lines}\n")
    path.chmod(0o755)


@contextlib.contextmanager
def busy_neighbours(count, under):
    hogs = [subprocess.Popen([*under, "yes"], stdout=subprocess.DEVNULL) for _ in range(count)]
    try:
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def library(pattern):
    found = sorted(Path("/usr/lib").glob(f"*/{pattern}"))
    return found[0] if found else pytest.skip(f"{pattern} is not installed")


def on_terminal(*args, columns=80, env=None):
    """What tbench writes to a terminal of that width, as bytes."""
    import fcntl
    import struct
    import termios
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    process = start(*args, env={"TERM": "xterm", **(env or {})}, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 65536):
            shown += chunk
    except OSError:
        pass
    os.close(ours)
    assert process.wait() == 0, shown
    return shown
