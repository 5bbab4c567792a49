"""Machines whose files are renumbered, partial, in another form, or damaged."""
import re
import shutil
from pathlib import Path

import pytest

from harness import SHARED, findings, needs_shared, report, tbench
from trees import predicted, probe, tree

ONLINE = "sys/devices/system/cpu/online"


def folder_of(cpu):
    return Path(f"root/sys/devices/system/cpu/cpu{cpu}")


@pytest.mark.parametrize("has_folders", [True, False])
@pytest.mark.parametrize("online, mask", [("0", "24"), ("0-3", "2,9,20,27")])
def test_mask_decides_when_the_online_list_is_renumbered(online, mask, has_folders):
    root = tree(32 if has_folders else 4, {ONLINE: online}, allowed=mask)
    assert tbench("probe", "--sysroot", root, "--print=cpus").stdout == f"{mask}\n"
    assert probe(root)["machine"]["budget"]["allowed_cpus"] == len(mask.split(","))


def test_mask_that_names_offline_cpus_is_no_renumbering():
    assert probe(tree(4, allowed="0-127"))["machine"]["budget"]["allowed_cpus"] == 4


def test_partial_dump_is_refused():
    root = tree(6)
    for cpu in range(2, 6):
        shutil.rmtree(folder_of(cpu))
    assert "only part of a machine" in tbench("probe", "--sysroot", root, status=2).stderr


def test_tree_with_only_lists_gives_the_same_machine():
    root = tree([[i, i + 8] for i in range(8)], nodes=2, caches=4)
    wanted = probe(root, "--workers=4")
    lists = {"thread_siblings": "thread_siblings_list", "core_siblings": "core_siblings_list",
             "shared_cpu_map": "shared_cpu_list", "cpumap": "cpulist"}
    for path in [path for path in Path(root).rglob("*") if path.name in lists]:
        bits = int(path.read_text().replace(",", ""), 16)
        path.with_name(lists[path.name]).write_text(
            ",".join(str(cpu) for cpu in range(16) if bits >> cpu & 1))
        path.unlink()
    got = probe(root, "--workers=4")
    assert (got["machine"]["cpu"], got["workers"]) == (wanted["machine"]["cpu"], wanted["workers"])


SETS = 'cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"'
VERSION_3 = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="3.0">
  <object type="Machine" os_index="0" {SETS} allowed_cpuset="0x1" allowed_nodeset="0x1" id="obj1">
    <object type="NUMANode" os_index="0" {SETS} id="obj3" local_memory="1024"/>
    <object type="PU" os_index="0" {SETS} id="obj2"/>
  </object>
  <support name="discovery.pu"/>
  <info name="hwlocVersion" value="3.0.0"/>
</topology>
"""


def test_xml_of_version_3_loads():
    Path("t.xml").write_text(VERSION_3)
    assert report("probe", "--topology=t.xml")["machine"]["cpu"]["logical_cpus"] == 1


def test_xml_that_would_crash_hwloc_is_refused():
    Path("t.xml").write_text(re.sub(' complete_nodeset="0x1"', "", VERSION_3))
    assert "cannot load" in tbench("probe", "--topology=t.xml", status=2).stderr


@needs_shared
def test_real_damaged_xml_is_refused():
    tbench("probe", "--topology", SHARED / "samples/hwloc-damaged.xml", status=2)


@pytest.mark.parametrize("uid_map, is_bound", [("0 0 4294967295", False), ("0 1000 1", True)])
def test_only_the_true_root_is_free_of_the_process_limit(uid_map, is_bound):
    root = tree(8, {"proc/self/status": "Uid:\t0\t0\nThreads:\t1",
                    "proc/self/uid_map": f"         {uid_map}",
                    "proc/self/limits": "Max processes             4     4     processes"})
    assert ("task-limit" in findings(probe(root))) == is_bound


@pytest.mark.parametrize("env, runtime, threads", [
    ({"MKL_THREADING_LAYER": "sequential", "MKL_NUM_THREADS": 4}, "mkl", 1),
    ({"MKL_THREADING_LAYER": "SEQUENTIAL"}, "pytorch", 8),
    ({"MKL_THREADING_LAYER": "TBB", "MKL_NUM_THREADS": 1}, "mkl", 16),
    ({"MKL_DYNAMIC": "false", "OMPI_COMM_WORLD_LOCAL_SIZE": 2}, "mkl", 16),
    ({"OMP_NUM_THREADS": "+1"}, "libomp", None), ({"OMP_NUM_THREADS": "+1"}, "libgomp", 1),
    ({"RAYON_NUM_THREADS": 1}, "polars", 16), ({"POLARS_MAX_THREADS": 3}, "polars", 3),
    ({"SLURM_CPUS_ON_NODE": 3}, "duckdb", 3), ({"OMP_NUM_THREADS": 3}, "data.table", 3),
    ({"OMP_NUM_THREADS": 12}, "data.table", 8)])
def test_prediction_on_eight_cores_with_two_cpus_each(env, runtime, threads):
    root = tree([[i, i + 8] for i in range(8)])
    assert predicted(probe(root, env=env), runtime) == [threads]


def test_runtime_is_only_lowered_and_any_count_above_the_budget_is_a_warning():
    assert "POLARS_MAX_THREADS" not in probe(tree(8))["settings"]
    settings = probe(tree(8), "--workers=4")["settings"]
    assert settings["POLARS_MAX_THREADS"] == "2" and "JULIA_NUM_THREADS" not in settings
    tbench("probe", "--sysroot", tree(8), "--strict", env={"POLARS_MAX_THREADS": 99}, status=1)


def test_runtimes_that_fit_the_budget_take_one_line():
    text = tbench("probe", "--sysroot", tree(8, allowed="0-3")).stdout
    wrong, rest = text.split("Threads  ")[1].split("within the budget:")
    assert "numexpr" in wrong and "libgomp" not in wrong and "libgomp" in rest.splitlines()[0]
    assert "onnxruntime 1.24" in tbench("probe", "--sysroot", "root",
                                        env={"ORT_INTRA_OP_NUM_THREADS": 1}).stdout
