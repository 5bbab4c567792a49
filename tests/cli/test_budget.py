"""The budget, the runtimes' defaults and the findings, on made-up machines."""
import pytest

from harness import findings, tbench, warnings
from trees import hybrid, predicted, probe, tree

V2 = "sys/fs/cgroup/"
V1_MOUNTS = """31 25 0:27 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw
32 25 0:28 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset
33 25 0:29 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct"""


def budget(document):
    found = document["machine"]["budget"]
    return found["quota"], found["threads"], found["max_threads"]


def sources(document):
    return [each["source"] for each in document["machine"]["budget"]["evidence"]]


def test_healthy_machines_get_no_warning():
    assert set(findings(probe(tree([[i, i + 32] for i in range(32)], nodes=2), "--strict"))) == {
        "team-spans-sockets"}


def test_v2_quota_bounds_the_budget_but_not_openmp():
    document = probe(tree(40, {V2 + "cpu.max": "400000 100000"}))
    assert budget(document) == (4, 4, 4) and "/sys/fs/cgroup/cpu.max" in sources(document)
    assert predicted(document, "libgomp", "openblas", "pytorch") == [40] * 3
    assert predicted(document, "rust", "rayon", "jvm", "go") == [4] * 4
    assert warnings(document) == {"threads-exceed-quota"}
    assert document["settings"]["TBENCH_CEILING_CPUS"] == "0-3"
    assert "set_num_interop_threads(4)" in findings(document)["runtime-reads-no-variable"]["fix"]


@pytest.mark.parametrize("quota, wanted", [(100000, (1, 1, 1)), (-1, (None, 4, 4))])
def test_v1_quota_is_read_on_a_hybrid_host(quota, wanted):
    document = probe(tree(4, {V2 + "cpu,cpuacct/cpu.cfs_quota_us": quota,
                              V2 + "cpu,cpuacct/cpu.cfs_period_us": 100000},
                          cgroup="3:cpuset:/\n2:cpu,cpuacct:/\n0::/", mounts=V1_MOUNTS))
    assert budget(document) == wanted
    assert predicted(document, "joblib") == [wanted[2]]


def test_each_runtime_rounds_a_fractional_quota_its_own_way():
    document = probe(tree(32, {V2 + "cpu.max": "850000 100000"}))
    assert budget(document) == (8.5, 8, 9)
    assert predicted(document, "go", "jvm", "joblib", "rust") == [9, 9, 9, 8]
    document = probe(tree(32, {V2 + "cpu.max": "50000 100000"}))
    assert budget(document) == (0.5, 1, 1) and predicted(document, "go") == [2]


@pytest.mark.parametrize("leaf", [{}, {V2 + "pods/p1/c1/cpu.max": "max 100000"}])
def test_tightest_quota_of_the_ancestors_counts(leaf):
    document = probe(tree(16, {V2 + "pods/cpu.max": "800000 100000",
                               V2 + "pods/p1/cpu.max": "400000 100000", **leaf},
                          cgroup="0::/pods/p1/c1"))
    assert budget(document) == (4, 4, 4) and "/sys/fs/cgroup/pods/p1/cpu.max" in sources(document)
    assert predicted(document, "rust", "go") == [4, 16]


def test_quota_of_a_systemd_scope_counts():
    document = probe(tree(16, {V2 + "user.slice/run-1.scope/cpu.max": "200000 100000"},
                          cgroup="0::/user.slice/run-1.scope"))
    assert budget(document) == (2, 2, 2) and predicted(document, "openblas", "joblib") == [16, 16]


@pytest.mark.parametrize("group, quota", [("/docker/ab/job", 1.5), ("/docker/abc", 3), ("/", 3)])
def test_quota_under_a_containers_mount_root(group, quota):
    document = probe(tree(8, {"c g/cpu.max": "300000 100000", "c g/job/cpu.max": "150000 100000",
                              "c gc/cpu.max": "100000 100000"}, cgroup=f"0::{group}",
                          mounts=r"30 25 0:26 /docker/ab /c\040g ro - cgroup2 cgroup rw"))
    assert budget(document)[0] == quota


def test_runtime_that_ignores_the_cpuset_gets_a_finding():
    document = probe(tree(8, {V2 + "cpuset.cpus.effective": "0-3"}, allowed="0-3"))
    assert budget(document) == (None, 4, 4)
    assert predicted(document, "nproc", "libgomp", "llama.cpp") == [4, 4, 8]
    finding = findings(document)["threads-exceed-mask"]
    assert "llama.cpp 8" in finding["message"] and "-t 4" in finding["fix"]


def test_onnx_runtime_counts_cores_outside_the_allocation():
    document = probe(tree(32, {V2 + "cpuset.cpus.effective": "8-11"}), env={"OMP_NUM_THREADS": 4})
    assert predicted(document, "onnxruntime") == [32] and warnings(document)
    assert ("intra_op_num_threads = 4 or ORT_INTRA_OP_NUM_THREADS=4"
            in findings(document)["threads-exceed-mask"]["fix"])


def test_slurm_allocation_bounds_the_budget_even_without_a_mask():
    slurm = {"SLURM_CPUS_PER_TASK": 4}
    document = probe(tree(96, allowed="0-3"), env=slurm)
    assert budget(document) == (None, 4, 4) and "slurm-not-enforced" not in findings(document)
    assert predicted(document, "os.cpu_count", "os.process_cpu_count", "numexpr") == [96, 4, 16]
    document = probe(tree(96), env=slurm)
    assert budget(document) == (None, 4, 4) and "slurm-not-enforced" in findings(document)


def test_rank_bound_to_one_core_gets_the_launchers_flags_as_a_fix():
    document = probe(tree([[i, i + 40] for i in range(40)], allowed="0,40"),
                     env={"OMPI_COMM_WORLD_LOCAL_SIZE": 2, "OMP_NUM_THREADS": 20})
    assert budget(document) == (None, 1, 2)
    finding = findings(document)["launcher-binding"]
    assert "20 threads will share 1 core" in finding["message"]
    assert "--bind-to none" in finding["fix"] and "slot:PE=20" in finding["fix"]


def test_unbound_ranks_share_the_cpus():
    document = probe(tree(8), env={"SLURM_PROCID": 7, "SLURM_NODEID": 3, "SLURM_LOCALID": 1,
                                   "SLURM_STEP_TASKS_PER_NODE": "2(x3),4"})
    assert "--workers 4" in findings(document)["ranks-share-cpus"]["fix"]
    assert not warnings(probe("root", env={"SLURM_PROCID": 0, "SLURM_NTASKS": 4}))


def test_hybrid_cpu_gets_a_thread_for_each_performance_core():
    document = probe(hybrid())
    cpu = document["machine"]["cpu"]
    assert [cpu[key] for key in ("logical_cpus", "physical_cores", "performance_cores",
                                 "efficiency_cores")] == [32, 24, 8, 16]
    assert predicted(document, "libgomp", "rten", "llama.cpp") == [32, 24, 8]
    assert budget(document) == (None, 8, 32) and "efficiency-cores" in findings(document)
    assert tbench("probe", "--sysroot=root", "--print=cpus").stdout == "0,2,4,6,8,10,12,14\n"
    assert budget(probe(hybrid(allowed="16-31"))) == (None, 16, 16)


@pytest.mark.parametrize("value, libomp, wording", [
    ("", None, "is empty"), ("all", None, '"all"'), ("0", 1, '"0"')])
def test_empty_or_junk_thread_count_gets_a_finding(value, libomp, wording):
    document = probe(tree(8), env={"OMP_NUM_THREADS": value})
    assert predicted(document, "libgomp", "openblas", "libomp") == [8, 8, libomp]
    assert wording in findings(document)["bad-thread-variable"]["message"]


def test_list_of_thread_counts_is_valid_but_breaks_numexpr():
    document = probe(tree(8), env={"OMP_NUM_THREADS": "4,2"})
    assert predicted(document, "libgomp", "openblas", "numexpr") == [4, 4, None]
    assert not warnings(document) and "variable-breaks-runtime" in findings(document)


@pytest.mark.parametrize("level", ["a/", "a/b/"])
def test_task_limit_below_a_runtimes_need_gets_a_finding(level):
    files = {V2 + "a/pids.max": "max", V2 + "a/b/pids.max": "max",
             "proc/self/limits": "Max processes             unlimited            unlimited"}
    assert not warnings(probe(tree(64, files, cgroup="0::/a/b")))
    document = probe(tree(64, {**files, V2 + level + "pids.max": 50,
                               V2 + level + "pids.current": 12}, cgroup="0::/a/b"))
    message = findings(document)["task-limit"]["message"]
    assert all(part in message for part in (f"{level}pids.max", "38 more", "needs 63", "openblas"))


def test_other_limits_name_their_source():
    limits = probe(tree(4, {
        "proc/self/limits": "Max processes             100                  200     processes",
        "tbench/user_tasks": 30, V2 + "memory.max": 1 << 30, V2 + "cpu.max": "200000 100000",
        V2 + "cpu.stat": "nr_periods 10\nnr_throttled 4\nthrottled_usec 1500000",
    }))["machine"]["limits"]
    assert (limits["task_room"], limits["task_source"]) == (70, "RLIMIT_NPROC")
    assert (limits["memory_bytes"], limits["memory_source"]) == (1 << 30, f"/{V2}memory.max")
    assert (limits["throttled_periods"], limits["throttled_seconds"]) == (4, 1.5)


def test_more_than_1024_cpus():
    document = probe(tree([[i, i + 520] for i in range(520)], allowed="1000-1039"))
    assert document["machine"]["cpu"]["logical_cpus"] == 1040
    assert budget(document) == (None, 40, 40)


def test_pod_with_no_limit_until_one_is_declared():
    root = tree(64, cgroup="0::/kubepods/burstable/pod1")
    assert warnings(probe(root)) == {"pod-without-limit"}
    for limit in ("2.5", "2500m"):
        document = probe(root, env={"TBENCH_CPU_LIMIT": limit})
        assert budget(document) == (None, 2, 3) and "pod-without-limit" not in findings(document)
    assert "bad-thread-variable" in warnings(probe(root, env={"TBENCH_CPU_LIMIT": "2Gi"}))


def test_variables_that_override_each_other():
    document = probe(tree(8), env={"OMP_NUM_THREADS": 8, "MKL_NUM_THREADS": 1})
    assert predicted(document, "mkl", "pytorch", "libgomp") == [1, 1, 8]
    assert findings(document)["variables-override"]["fix"] == "unset MKL_NUM_THREADS"


def test_conditions_that_spoil_benchmarks():
    document = probe(tree(4, {"sys/devices/system/cpu/cpu0/cpufreq/scaling_governor": "powersave",
                              "proc/loadavg": "3.50 3.00 2.00 5/300 999"}))
    assert set(findings(document)) == {"power-saving", "machine-loaded"}
