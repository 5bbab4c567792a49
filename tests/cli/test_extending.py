"""The examples of docs/extending.md build, and do what the page shows."""
import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import ROOT, environment, not_sanitized

pytestmark = not_sanitized
PAGE = (ROOT / "docs/extending.md").read_text()


def add_examples(tree):
    examples = re.findall(r"^```c\n/\* (a row of )?(\S+) \*/\n(.*?)^```", PAGE, re.M | re.S)
    assert len(examples) == PAGE.count("```c\n")
    for is_row, name, text in examples:
        assert (tree / name).exists() == bool(is_row), name
        with open(tree / name, "a") as file:
            file.write(text)


def test_each_addition_is_one_file_and_one_row():
    tree = Path("tree").resolve()
    shutil.copytree(ROOT, tree, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
    subprocess.run(["meson", "setup", "built", tree, "--buildtype=plain", "-Dtests=disabled"],
                   check=True, stdout=subprocess.DEVNULL)
    # Only now, so that the build must notice the new files by itself.
    add_examples(tree)
    subprocess.run(["ninja", "-C", "built", "tbench"], check=True)

    sessions = re.findall(r"^```console\n\$ (.*?)\n(.*?)^```", PAGE, re.M | re.S)
    assert sessions
    path = f"{Path('built').resolve()}:{os.environ['PATH']}"
    for command, shown in sessions:
        printed = subprocess.check_output(command, shell=True, text=True,
                                          env=environment({"PATH": path}))
        assert set(shown.splitlines()) - {"..."} <= set(printed.splitlines()), command
