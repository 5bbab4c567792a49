"""In CI, a test may skip only for one of the reasons that conftest.py lists."""
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, environment

WAYS_TO_SKIP = {
    "call": "def test_it(): pytest.skip({reason!r})",
    "mark": "@pytest.mark.skipif(True, reason={reason!r})\ndef test_it(): pass",
    "import": "def test_it(): pytest.importorskip('no_such_module', reason={reason!r})",
    "whole file": "pytest.skip({reason!r}, allow_module_level=True)",
}


def run_pytest(source, **variables):
    shutil.copy(ROOT / "tests/cli/conftest.py", ".")
    Path("test_sample.py").write_text(f"import pytest\n{source}\n")
    Path("test_other.py").write_text("def test_passes(): pass\n")
    return subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True,
                          env=environment({"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, **variables}))


@pytest.mark.parametrize("way", WAYS_TO_SKIP)
def test_skip_for_a_missing_package_fails_only_in_ci(way):
    source = WAYS_TO_SKIP[way].format(reason="zsh is not installed")
    in_ci = run_pytest(source, CI="true")
    assert in_ci.returncode != 0 and "unexpected skip in CI: zsh is not installed" in in_ci.stdout
    elsewhere = run_pytest(source)
    assert elsewhere.returncode == 0 and "1 skipped" in elsewhere.stdout


@pytest.mark.parametrize("way", WAYS_TO_SKIP)
def test_skip_for_what_ci_cannot_have_passes(way):
    done = run_pytest(WAYS_TO_SKIP[way].format(reason="it takes two CPUs"), CI="true")
    assert done.returncode == 0 and "1 skipped" in done.stdout


def test_expected_failure_is_not_taken_for_a_skip():
    done = run_pytest("@pytest.mark.xfail\ndef test_it(): assert False", CI="true")
    assert done.returncode == 0 and "1 xfailed" in done.stdout
