"""Gives each test a scratch folder, and fails a skip that CI could have avoided."""
import os
import re
import shutil

import pytest

# Patterns for the reasons that a test may skip for in CI: what CI cannot have or install.
EXPECTED_SKIPS = [
    r"\.\./shared is not here",
    # NVIDIA's software, and libtorch, which is too large to install.
    "the CUDA toolkit is not installed",
    "the toolkit has no .+",
    "cuDNN is not installed",
    "the loader's own cuBLAS comes first",
    "the aten module is not built",
    # A sanitizer build.
    "sanitizers need room and time",
    "TSan cannot see into runtimes",
    # The machine that CI is given.
    "it takes two CPUs",
    "it takes AVX2",
    "it reads x86 code",
    "whether it reads this quota depends on its release",
    # Only where tbench has measured that other work took the CPUs which the test needs.
    "other processes kept both CPUs busy",
    "other processes kept the launching thread off its CPU",
    # Privileges.
    "it takes root to be another user",
    "this system refuses that way to see running threads",
    "mount namespaces are not allowed here",
]


def fail_if_unexpected_skip(report):
    # pytest also calls an expected failure "skipped", though that test did run.
    if not os.environ.get("CI") or not report.skipped or hasattr(report, "wasxfail"):
        return
    _, _, message = report.longrepr
    reason = message.removeprefix("Skipped: ")
    if any(re.fullmatch(pattern, reason) for pattern in EXPECTED_SKIPS):
        return
    report.outcome = "failed"
    report.longrepr = (f"unexpected skip in CI: {reason}\n"
                       "  fix: add the package that the test needs to tools/common.sh; if CI cannot"
                       " have it, add the reason to EXPECTED_SKIPS in tests/cli/conftest.py")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    outcome = yield
    fail_if_unexpected_skip(outcome.get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    """A whole file can skip as it is imported."""
    outcome = yield
    fail_if_unexpected_skip(outcome.get_result())


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    # Saved machines are 100,000 small files, which take minutes to delete once they are on disk.
    monkeypatch.undo()
    shutil.rmtree(tmp_path, ignore_errors=True)
