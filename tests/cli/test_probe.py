"""probe on the machine that the tests run on."""
import os

import pytest

from harness import CPUS, findings, report, tbench


def test_counts_agree_with_the_system():
    machine = report("probe")["machine"]
    cpu = machine["cpu"]
    assert cpu["logical_cpus"] == os.sysconf("SC_NPROCESSORS_ONLN")
    assert cpu["performance_cores"] + cpu["efficiency_cores"] == cpu["physical_cores"]
    assert machine["budget"]["allowed_cpus"] == len(CPUS)
    assert machine["hostname"] == os.uname().nodename
    assert tbench("probe", "--print", "threads").stdout == f"{machine['budget']['threads']}\n"


def test_mask_narrows_the_budget():
    budget = report("probe", under=["taskset", "-c", str(CPUS[-1])])["machine"]["budget"]
    assert (budget["allowed_cpus"], budget["threads"], budget["max_threads"]) == (1, 1, 1)
    assert budget["cpus"] == str(CPUS[-1])


@pytest.mark.parametrize("value, threads", [
    ("1", 1), (" 1 ", 1), ("0", 1), ("-3", 1), ("99999999999999999999999", len(CPUS))])
def test_override_is_clamped(value, threads):
    done = tbench("probe", "--print", "threads", env={"TBENCH_NUM_THREADS": value})
    assert done.stdout == f"{threads}\n"


@pytest.mark.parametrize("value", ["", "many", "1.5", "2x"])
def test_override_that_is_no_number_gives_the_default_and_a_finding(value):
    document = report("probe", env={"TBENCH_NUM_THREADS": value})
    assert document["machine"]["budget"] == report("probe")["machine"]["budget"]
    assert "TBENCH_NUM_THREADS" in findings(document)["bad-thread-variable"]["message"]
    tbench("probe", "--strict", env={"TBENCH_NUM_THREADS": value}, status=1)


def test_hwloc_variables_do_not_substitute_a_machine():
    cpu = report("probe", env={"HWLOC_SYNTHETIC": "pack:7 core:7 pu:7"})["machine"]["cpu"]
    assert cpu == report("probe")["machine"]["cpu"]
