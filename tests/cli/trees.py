"""Made-up machines, as trees of the files that probe reads."""
from pathlib import Path

from harness import report

V2_MOUNT = "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"


def mask(cpus):
    bits = sum(1 << cpu for cpu in cpus)
    words = range((bits.bit_length() + 31) // 32)
    return ",".join(f"{bits >> 32 * word & 0xffffffff:08x}" for word in reversed(words))


def tree(cores, files=None, allowed=None, cgroup="0::/", mounts=V2_MOUNT, nodes=1, caches=1):
    """`cores` is a count, or the list of each core's CPUs. `caches` is the L3s in all."""
    cores = [[cpu] for cpu in range(cores)] if isinstance(cores, int) else cores
    last = max(map(max, cores))
    contents = {"proc/self/cgroup": cgroup, "proc/self/mountinfo": mounts,
                "proc/self/status": "Uid:\t1000\t1000\n"
                                    f"Cpus_allowed_list:\t{allowed or f'0-{last}'}",
                "sys/devices/system/cpu/online": f"0-{last}"}

    def groups(count):
        size = len(cores) // count
        return [mask(sum(cores[i * size:(i + 1) * size], [])) for i in range(count)]
    node_masks, cache_masks = groups(nodes), groups(max(caches, nodes))
    for node, cpumap in enumerate(node_masks):
        contents[f"sys/devices/system/node/node{node}/cpumap"] = cpumap
    for number, core in enumerate(cores):
        for cpu in core:
            folder = f"sys/devices/system/cpu/cpu{cpu}"
            contents.update({
                f"{folder}/topology/thread_siblings": mask(core),
                f"{folder}/topology/core_siblings": node_masks[number * nodes // len(cores)],
                f"{folder}/cache/index0/shared_cpu_map":
                    cache_masks[number * len(cache_masks) // len(cores)],
                f"{folder}/cache/index0/level": 3, f"{folder}/cache/index0/size": "8192K"})
    for name, text in {**contents, **(files or {})}.items():
        path = Path("root", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    return "root"


def hybrid(**options):
    """8 performance cores with two CPUs each, then 16 efficiency cores."""
    return tree([[2 * i, 2 * i + 1] for i in range(8)] + [[cpu] for cpu in range(16, 32)],
                {"sys/devices/cpu_core/cpus": "0-15", "sys/devices/cpu_atom/cpus": "16-31"},
                **options)


def probe(root, *args, **options):
    return report("probe", "--sysroot", root, *args, **options)


def predicted(document, *names):
    threads = {each["name"]: each["threads"] for each in document["machine"]["runtimes"]}
    return [threads[name] for name in names]
