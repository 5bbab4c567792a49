"""The gate, baselines, hardware side by side, and fleets."""
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import TBENCH, environment, findings, load, not_sanitized, report, tbench, warnings
from made_up import machine, row, tight, write

ABC = [row(name, 100) for name in "ABC"]


def gate(new, *args, status, base=ABC, base_changes=None, **changes):
    document = report("compare", write("a.json", base, **(base_changes or {})),
                      write("b.json", new, **changes), "--gate", *args, status=status)
    assert document["gate"]["exit_status"] == status
    return document


def verdicts(document):
    return [each["verdict"] for each in document["comparisons"]]


def references(compute=100, wake=100):
    return [row("reference/work=compute", compute), row("reference/work=memory", 100),
            row("reference/work=wake", wake)]


def test_gate_fails_a_slowdown_and_passes_a_speed_up():
    gate([row(name, 70) for name in "ABC"], status=0)
    gate([*ABC[:2], row("C", 130)], "-o", "j.xml", "-o", "s.md", status=1)
    assert "<failure" in Path("j.xml").read_text() and "gate fails" in Path("s.md").read_text()
    assert report("compare", "a.json", "b.json")["gate"]["enforced"] is False
    gate([row("A", 70, better="higher")], base=[row("A", 100, better="higher")], status=1)


@pytest.mark.parametrize("margin", ["35", "35%", " 35 %"])
def test_margin_and_filters(margin):
    slow = [*ABC[:2], row("C", 130)]
    gate(slow, "--margin", margin, status=0)
    gate(slow, "--exclude=C", status=0)
    assert verdicts(gate(slow, "--filter=^[BC]$", status=1)) == ["same", "slower"]


def test_missing_row_does_not_pass_unless_allowed():
    new = [*ABC[:2], row("D", 100)]
    assert verdicts(gate(new, status=3)) == ["same", "same", "missing", "added"]
    gate(new, "--allow=missing", status=0)
    gate([row("D", 1)], "--allow=missing", status=3)
    gate([row("A", 130)], status=1)


def test_failed_skipped_incomplete_and_short_reports_do_not_pass():
    skipped = [*ABC[:2], row("C", [], status="skipped", reason="no GPU")]
    gate(skipped, status=3)
    gate(skipped, base=skipped, status=0)
    gate([*ABC[:2], row("C", [], status="failed", reason="x")], "--allow=missing", status=3)
    gate(ABC, complete=False, status=3)
    gate(ABC, "--allow=incomplete", complete=False, status=0)
    gate([row("A", [900])], base=[row("A", tight(100, 3))], status=3)


def test_another_machine_does_not_pass_unless_allowed():
    slower = [row(name, 126) for name in "ABC"]
    document = gate(slower, machine=machine(model="Other CPU"), status=3)
    assert set(verdicts(document)) == {"incomparable"}
    text = tbench("compare", "a.json", "b.json").stdout
    assert text.startswith("Different machines") and "Other CPU" in text
    gate(slower, "--allow=machine", machine=machine(model="Other CPU"), status=1)
    gate(slower, machine=machine(threads=2), status=3)


def test_software_differences_are_shown_and_an_unknown_is_none():
    def with_kernel(kernel):
        return [row("A", 100, details={"blas_name": "OpenBLAS", "blas_kernel": kernel})]
    document = gate(with_kernel("Zen"), base=with_kernel("Prescott"), status=0,
                    base_changes={"machine": machine(variables={"CUDA_VISIBLE_DEVICES": "1"})},
                    machine=machine(None, hostname="other", variables={"OMP_NUM_THREADS": "2"}))
    assert {each["field"]: each["values"] for each in document["differences"]} == {
        "BLAS kernel": ["Prescott", "Zen"], "OMP_NUM_THREADS": ["(unset)", "2"]}


def test_drift_excuses_only_as_much_as_the_machine_moved_and_is_no_pass():
    base = [row(name, 100) for name in "ABCDEF"]
    moved = [*(row(name, 130) for name in "ABCD"), base[4]]
    sides = {"base": base, "base_changes": {"references": references()},
             "references": references(compute=130)}
    document = gate([*moved, row("F", 200)], status=1, **sides)
    assert verdicts(document) == ["drifted"] * 4 + ["same", "slower"]
    assert "machine-drifted" in warnings(gate([*moved, base[5]], status=3, **sides))
    gate([*moved, base[5]], "--allow=drifted", status=0, **sides)
    gate([row("A", 130), *ABC[1:]], run={"steal_share": 0.25}, status=3)


@pytest.mark.parametrize("switches, follows, status", [(3, True, 1), (3000, False, 1),
                                                       (3000, True, 3)])
def test_slow_wake_ups_excuse_only_work_that_sleeps_and_follows_them(switches, follows, status):
    wake = [150, 155, 145, 160, 150, 190, 140, 152, 148, 158]
    sleeper = row("A", wake if follows else sorted(wake),
                  counters={"context_switches": switches, "wall_ns": 1e8})
    gate([sleeper, *ABC[1:]], base_changes={"references": references()},
         references=references(wake=wake), status=status)


@pytest.mark.parametrize("loaded", ["base", "new"])
def test_report_that_was_taken_under_load_gives_no_plain_verdict(loaded):
    runs = {side: {"run": {"other_cpus": 5 if side == loaded else 0}} for side in ("base", "new")}
    sides = {"base": [row("A/threads=4", 100)], "base_changes": runs["base"], **runs["new"]}
    document = gate([row("A/threads=4", 150)], status=3, **sides)
    assert verdicts(document) == ["drifted"] and "under load" in document["gate"]["reasons"][0]
    gate(sides["base"], status=3, **sides)
    gate([row("A/threads=4", 150)], "--allow=drifted", status=1, **sides)


def test_baseline_that_was_taken_under_load_is_left_out():
    paths = [write(f"{i}.json", [row("A/threads=4", 100 + 50 * i)], run={"other_cpus": 5 * i})
             for i in range(2)]
    report("compare", *(f"--baseline={path}" for path in paths), "--gate",
           write("new.json", [row("A/threads=4", 130)], run={"other_cpus": 0}), status=1)


def test_pass_says_what_it_would_have_caught_and_that_is_true():
    noisy = [94, 96, 98, 99, 100, 100, 101, 102, 104, 106]
    base = [row("A", noisy)]
    [result] = gate(base, "-o", "out.txt", base=base, status=0)["comparisons"]
    assert f"caught a slowdown of {result['detectable'] - 1:.0%}" in Path("out.txt").read_text()
    gate([row("A", [result["detectable"] * x for x in noisy])], base=base, status=1)
    gate([row("A", [result["detectable"] ** 0.5 * x for x in noisy])], base=base, status=0)


def test_one_baseline_with_noisy_rounds_proves_no_small_change():
    noisy = [70, 80, 90, 95, 100, 100, 105, 110, 120, 130] * 20
    document = gate([row("A", [1.15 * x for x in noisy])], base=[row("A", noisy)], status=0)
    assert "unresolved-slowdown" in warnings(document)
    assert "runs can vary" in document["comparisons"][0]["reason"]


def test_unresolved_pair_of_one_run_says_how_many_rounds_would_settle_it():
    def result(rounds):
        ratios = [0.85, 1.0, 1.05, 1.1, 1.15, 1.15, 1.2, 1.25, 1.3, 1.45] * (rounds // 10)
        sides = [row("A/build=a", [100] * len(ratios)), row("A/build=b", [100 * x for x in ratios])]
        return report("compare", "--by=build", write("run", sides))["comparisons"][0]
    assert 10 < result(10)["rounds_needed"] < 200
    assert result(result(10)["rounds_needed"] + 10)["verdict"] == "slower"


@pytest.mark.parametrize("cost, status", [(101, 0), (300, 1)])
def test_runs_of_one_sample_are_judged_by_the_spread_of_their_baselines(cost, status):
    paths = [write(f"{i}.json", [row(name, [100 + i % 3]) for name in "ABC"]) for i in range(6)]
    report("compare", *(f"--baseline={path}" for path in paths), "--gate",
           write("new.json", [row("A", [cost]), row("B", [100.5]), row("C", [102])]), status=status)


def test_baselines_from_a_matching_machine_show_the_variation_between_runs():
    os.mkdir("kept")
    for i, cost in enumerate((85, 100, 115)):
        write(f"kept/{i}.json", [row("A", cost)])
    write("kept/other.json", [row("A", 10)], machine=machine(model="Other CPU"))
    Path("kept/cut.partial.json").write_text("{")
    for cost, status in ((115, 0), (400, 1)):
        document = report("compare", "--gate", "--baseline=kept",
                          write("new.json", [row("A", cost)]),
                          status=status)
        assert document["reports"][0]["name"] == "3 baselines"


def test_no_baseline():
    os.mkdir("empty")
    new, other = write("new.json", ABC), write("o.json", ABC, machine=machine(model="Other CPU"))
    for baseline, status in (("empty", 3), (other, 3), ("absent", 2)):
        tbench("compare", "--gate", "--baseline", baseline, new, status=status)
        allowed = report("compare", "--gate", "--baseline", baseline, new, "--allow=no-baseline")
        assert "no-baseline" in findings(allowed)


def test_each_machine_at_its_own_best():
    def gemm(label, *cases):
        return write(f"{label}.json", [row(f"gemm/backend={backend}/threads={threads}", rate,
                                           better="higher") for backend, threads, rate in cases],
                     label=label, machine=machine(model=label))
    paths = [gemm("laptop", ("cpu", 1, 50), ("cpu", 6, 200)), gemm("epyc", ("cpu", 64, 800)),
             gemm("gpu", ("cpu", 8, 100), ("cuda", 1, 20000))]
    document = report("compare", *paths, "--best-over=threads,backend")
    assert [each["geometric_mean"] for each in document["reports"]] == [
        None, pytest.approx(0.25), pytest.approx(0.01)]
    assert "backend=cuda" in document["comparisons"][1]["reason"]
    assert "did you mean threads" in tbench("compare", *paths, "--best-over=thread",
                                            status=2).stderr


def test_probe_reports_compare():
    tbench("probe", "-o", "a.json")
    tbench("probe", "-o", "b.json", env={"TBENCH_NUM_THREADS": 1, "OMP_NUM_THREADS": 3})
    assert "OMP_NUM_THREADS" in tbench("compare", "a.json", "b.json").stdout


def test_fleet_names_slow_odd_and_silent_nodes():
    os.mkdir("fleet")
    for i in range(20):
        write(f"fleet/{i}.json", [row("A", 140 if i == 3 else 100 + i / 10), row("B", 50)],
              machine=machine(hostname=f"n{i}.example", memory_bytes=(32 if i == 7 else 64) << 30))
    Path("hosts").write_text("# rack 1\r\nn1 slots=8\r\nn20\r\n")
    fleet = report("compare", "--fleet", "fleet", "--hosts=hosts", "--gate", status=1)["fleet"]
    assert [(each["node"], each["worst_id"]) for each in fleet["slow"]] == [("n3.example", "A")]
    assert fleet["odd"] == [{"node": "n7.example", "field": "memory", "value": "32 GiB",
                             "usual": "64 GiB"}]
    assert fleet["silent"] == ["n20"]
    text = tbench("compare", "--fleet", "fleet", "--hosts=n1,n20", "--filter=B", "--gate",
                  status=3).stdout
    assert "No report from: n20" in text and "0 slow" in text


@not_sanitized
@pytest.mark.skipif(not shutil.which("mpirun.openmpi"), reason="Open MPI is not installed")
def test_real_mpirun():
    def mpirun(*options):
        subprocess.run(["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca",
                        "plm_rsh_agent", "false", "--mca", "oob_tcp_if_include", "lo", *options,
                        TBENCH, "run", "launch", "--iter=100", "--threads=1", "--rounds=1",
                        "--axis=pool=fifo", "-o", "node-%h-%r.json"], check=True, timeout=120,
                       env=environment(), stdout=subprocess.DEVNULL)
        return sorted(Path().glob("node-*"))
    [alone] = mpirun("--map-by", "ppr:1:node", "--bind-to", "none")
    assert alone.name == f"node-{os.uname().nodename}-0.json"
    assert "ranks-share-node" not in warnings(load(alone))
    both = mpirun("-n", "2", "--bind-to", "hwthread:overload-allowed")
    assert warnings(load(both[1])) >= {"ranks-share-node"} | (
        {"rank-holds-part-of-node"} if os.cpu_count() > 1 else set())
    assert report("compare", "--fleet", *both)["fleet"]["nodes"] == 2


def test_an_empty_list_of_hosts_is_refused():
    Path("hosts").write_text("\n")
    assert "names no host" in tbench("compare", "--fleet", "--hosts=hosts", "r", status=2).stderr


@pytest.mark.parametrize("order", [("old", "newer"), ("newer", "old")])
def test_newest_baseline_decides_which_rows_must_be_there(order):
    write("old", [row("A", 100), row("retired", 100)], created="2026-01-01T00:00:00Z")
    write("newer", [row("A", 100), row("B", 100)], created="2026-02-01T00:00:00Z")
    write("cut", [row("A", 100)], created="2026-03-01T00:00:00Z", complete=False)
    document = report("compare", *(f"--baseline={name}" for name in (*order, "cut")),
                      write("new", [row("A", 100)]))
    assert {each["id"]: each["verdict"] for each in document["comparisons"]} == {
        "A": "same", "B": "missing"}


def test_baselines_in_another_unit_are_pooled_and_those_of_older_work_are_not():
    write("1", [row("A", 900, workload_version=1)], created="2026-01-01T00:00:00Z")
    for name in "23":
        write(name, [row("A", 0.1, unit="us", workload_version=2)], created="2026-01-02T00:00:00Z")
    write("4", [row("A", 102, workload_version=2)])
    [result] = report("compare", *(f"--baseline={name}" for name in "1234"),
                      write("new", [row("A", 130, workload_version=2)]))["comparisons"]
    assert (result["verdict"], result["base"]) == ("slower", pytest.approx(100, abs=0.2))


def fleet_verdicts(*nodes):
    paths = [write(f"{i}.json", [each], machine=machine(hostname=f"n{i}"))
             for i, each in enumerate(nodes)]
    return verdicts(report("compare", "--fleet", *paths))


def test_node_beyond_the_margin_is_slow_only_if_it_is_an_outlier():
    costs = [80, 87, 93, 100, 100, 107, 113, 120]
    assert "slower" not in fleet_verdicts(*(row("A", cost) for cost in costs))
    assert fleet_verdicts(*(row("A", cost) for cost in (*costs, 300)))[-1] == "slower"


def test_fleet_converts_units():
    assert fleet_verdicts(*[row("A", 100, unit="ms")] * 4, row("A", 0.1, unit="s"),
                          row("A", 0.2, unit="s")) == [*["same"] * 5, "slower"]


@pytest.mark.parametrize("position", [0, 4])
def test_fleet_is_judged_by_the_work_that_most_nodes_did(position):
    nodes = [row("A", cost, workload_version=2) for cost in (100, 100, 100, 200)]
    wanted = ["same", "same", "same", "slower"]
    nodes.insert(position, row("A", 5))
    wanted.insert(position, "incomparable")
    assert fleet_verdicts(*nodes) == wanted


def test_row_that_most_nodes_lack_is_not_missing_from_them():
    paths = [write(f"{i}.json", [row("A", 100), *([row("rare", 1)] if i == 0 else [])])
             for i in range(3)]
    assert "missing" not in verdicts(report("compare", "--fleet", *paths, "--gate"))


def test_node_with_a_lower_rate_is_the_slow_one():
    assert fleet_verdicts(*(row("A", rate, better="higher") for rate in (100, 100, 100, 50))) == [
        "same", "same", "same", "slower"]


def test_no_node_is_odd_where_there_is_no_majority():
    paths = [write(f"{i}.json", ABC, machine=machine(kernel=str(i % 2))) for i in range(4)]
    assert report("compare", "--fleet", *paths)["fleet"]["odd"] == []


def test_change_that_the_baselines_show_among_themselves_passes():
    paths = [write(f"{i}.json", [row("A", cost)]) for i, cost in enumerate((100, 90, 110, 95, 105))]
    document = report("compare", *(f"--baseline={path}" for path in paths), "--gate",
                      write("new.json", [row("A", 113)]))
    assert "baselines themselves vary" in document["comparisons"][0]["reason"]


def test_references_of_another_machine_are_no_drift():
    document = gate([row("A", 130)], "--allow=machine", base=ABC[:1], status=1,
                    base_changes={"references": references()}, references=references(compute=130),
                    machine=machine(model="Other CPU"))
    assert verdicts(document) == ["slower"]


def test_reference_that_only_jitters_excuses_nothing():
    jitter = [50, 70, 90, 100, 110, 130, 160, 200]
    gate([row("A", 112), *ABC[1:]], base_changes={"references": references(compute=jitter)},
         references=references(compute=[1.1 * each for each in jitter]), status=1)


def test_throttling_that_others_caused_is_drift():
    throttled = [row("reference/work=compute", 100, counters={"throttled_share": 0.6})]
    document = gate([row(name, 130) for name in "ABC"], references=throttled, status=3)
    assert set(verdicts(document)) == {"drifted"}


@pytest.mark.parametrize("field, base, new", [
    ("quota", {}, {"budget": {**machine()["budget"], "quota": 8.0}}),
    ("GPU model", {"cuda": {"available": False, "reason": "none", "devices": []}},
     {"cuda": {"available": True, "reason": None, "devices": [{"name": "H100"}]}})])
def test_gaining_a_quota_or_a_gpu_makes_another_machine(field, base, new):
    done = tbench("compare", write("a.json", ABC, machine=machine(**base)),
                  write("b.json", ABC, machine=machine(**new)), "--gate", status=3)
    assert re.search(rf"{field} +none", done.stdout)


def test_row_of_changed_work_passes_with_a_warning():
    document = gate([*ABC[:2], row("C", 100, workload_version=2)], status=0)
    assert "rows-incomparable" in warnings(document)


@pytest.mark.parametrize("args, status, element", [([], 3, "error"),
                                                   (["--allow=missing"], 0, "skipped")])
def test_missing_row_is_an_error_in_junit_unless_allowed(args, status, element):
    gate(ABC[:2], *args, "-o", "j.xml", status=status)
    assert ElementTree.parse("j.xml").find(".//testcase[@name='C']/*").tag == element


def test_worst_slowdown_is_listed_first():
    gate([row("A", 130), row("B", 300), row("C", 200)], "-o", "t.txt", status=1)
    assert re.findall(r"^([ABC]) ", Path("t.txt").read_text(), re.M) == ["B", "C", "A"]
