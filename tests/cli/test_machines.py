"""Replay: real machines' dumps, saving, and what cannot be loaded."""
import json
import os
import subprocess
from pathlib import Path

import pytest

from harness import CPUS, ROOT, SHARED, needs_shared, on_terminal, report, tbench
from trees import hybrid, probe, tree

MACHINES = SHARED / "machines"
EXPECTED = json.loads((MACHINES / "expected.json").read_text()) if MACHINES.is_dir() else []
FLAGS = {"sysroot": "--sysroot", "xml": "--topology", "cpuid": "--cpuid"}


def unpacked(archive):
    os.mkdir("dump")
    subprocess.run(["tar", "-xf", archive, "-C", "dump"], check=True)
    return "dump"


def lasting(machine):
    """Without what changes from one moment to the next."""
    return {key: value for key, value in machine.items()
            if key not in ("load_average", "other_runnable", "limits")}


@needs_shared
@pytest.mark.parametrize("entry", EXPECTED, ids=[entry["name"] for entry in EXPECTED])
def test_real_machine(entry):
    path = MACHINES / entry["file"]
    is_tree = entry["kind"] == "sysroot"
    machine = report("probe", FLAGS[entry["kind"]], unpacked(path) if is_tree else path,
                     *(["--save=saved"] if is_tree else []))["machine"]
    found = {**machine["cpu"], **machine["budget"]}
    assert {key: found[key] for key in entry["expect"]} == entry["expect"]
    assert machine["cpu"]["kind_signal"]
    assert not is_tree or probe("saved")["machine"] == machine


@needs_shared
def test_low_power_cores_and_identity_from_cpuid():
    cpu = report("probe", "--cpuid", MACHINES / "cpuid/core-ultra-7-155h.txt")["machine"]["cpu"]
    assert [(kind["kind"], kind["cores"]) for kind in cpu["kinds"]] == [
        ("performance", 6), ("efficiency", 8), ("low-power", 2)]
    assert "155H" in cpu["model"] and "avx2" in cpu["features"]


def test_saved_machine_gives_the_same_answer():
    live = report("probe", "--save=saved/", under=["taskset", "-c", str(CPUS[-1])])["machine"]
    assert lasting(probe("saved")["machine"]) == lasting(live)
    assert all("cgroup" in line or "cpuset" in line or not line
               for line in Path("saved/proc/self/mountinfo").read_text().splitlines())


def test_save_keeps_what_is_in_the_folder():
    Path("mine").mkdir()
    Path("mine/notes").write_text("keep")
    tbench("probe", "--save=mine", status=3)
    assert os.listdir() == ["mine"] and os.listdir("mine") == ["notes"]


@pytest.mark.parametrize("archive", ["machine-v1.tar.gz", "0.2.0/machine.tar.gz"])
def test_machine_saved_in_format_version_1(archive):
    machine = probe(unpacked(ROOT / "tests/data" / archive))["machine"]
    cpu, budget = machine["cpu"], machine["budget"]
    assert (cpu["logical_cpus"], cpu["physical_cores"], cpu["numa_nodes"]) == (8, 4, 2)
    assert (budget["allowed_cpus"], budget["quota"], budget["threads"]) == (6, 2.5, 2)


@pytest.mark.parametrize("flag, content", [
    ("--sysroot", None), ("--sysroot", "text"), ("--topology", None), ("--topology", "<html/>"),
    ("--topology", '<topology version="3.0"></topology>'), ("--topology", "<topology><object"),
    ("--cpuid", None), ("--cpuid", "hello"),
    ("--cpuid", "CPUID 00000000: 00000020-756E6547-6C65746E-49656E69")])
def test_replay_that_cannot_load_is_an_error(flag, content):
    os.mkdir("bad") if content is None else Path("bad").write_text(content)
    for path in ("bad", "absent", ""):
        done = tbench("probe", flag, path, status=2)
        assert done.stdout == "" and "fix: " in done.stderr


def test_newer_saved_machine_says_to_upgrade():
    root = tree(2, {"tbench/format_version": 2})
    assert "upgrade tbench" in tbench("probe", "--sysroot", root, status=2).stderr


@pytest.mark.parametrize("ranks, performance", [
    ([5200, 5200, 5000, 5000], 4),  # favoured cores
    ([5000, 5000, 3800, 2500], 2),  # P, E and LP-E
])
def test_gap_in_frequency(ranks, performance):
    files = {f"sys/devices/system/cpu/cpu{cpu}/cpufreq/cpuinfo_max_freq": rank
             for cpu, rank in enumerate(ranks)}
    cpu = probe(tree(4, files))["machine"]["cpu"]
    assert cpu["performance_cores"] == performance and "cpuinfo_max_freq" in cpu["kind_signal"]


def test_core_map_marks_kinds_and_allowed_cores():
    text = tbench("probe", "--sysroot", hybrid(allowed="0-3,16-19")).stdout
    assert text.startswith("Use 2 threads") and "PPppppppEEEEeeeeeeeeeeee" in text


def test_256_cpus_fit_one_screen():
    root = tree([[i, i + 128] for i in range(128)], nodes=8, caches=16)
    lines = on_terminal("probe", "--sysroot", root, env={"NO_COLOR": "1"}).decode().splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 80


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_topology_with_any_line_ends(line_end):
    def sets(mask):
        return f'cpuset="{mask}" complete_cpuset="{mask}" nodeset="0x1" complete_nodeset="0x1"'
    Path("t.xml").write_bytes(line_end.join([
        '<?xml version="1.0" encoding="UTF-8"?>', '<topology version="2.0">',
        f'<object type="Machine" {sets("0x7")} allowed_cpuset="0x7" allowed_nodeset="0x1">',
        f'<object type="NUMANode" os_index="0" {sets("0x7")}/>',
        *(f'<object type="PU" os_index="{cpu}" {sets(hex(1 << cpu))}/>' for cpu in range(3)),
        "</object>", "</topology>", ""]).encode())
    assert tbench("probe", "--topology=t.xml", "--print=threads").stdout == "3\n"


@needs_shared
@pytest.mark.parametrize("name, kept", [("core-i9-12900k", 1), ("core-i9-12900k", 16),
                                        ("ryzen-9-7940h", 1)])
def test_dump_of_some_cpus_is_refused(name, kept):
    parts = (SHARED / f"machines/cpuid/{name}.txt").read_text("latin-1").split("CPUID 00000000")
    Path("dump").write_text("CPUID 00000000".join(parts[:kept + 1]))
    assert f"it is partial: it has {kept} CPU" in tbench("probe", "--cpuid=dump", status=2).stderr
