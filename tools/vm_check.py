"""Holds what the guest of ./dev vm printed against how it was set up."""
import base64
import gzip
import json
import re
import sys
from pathlib import Path
from typing import Any

LOG = Path(sys.argv[1])


def shown(name: str) -> bytes:
    found = re.search(f"BEGIN {name}\n(.*)END {name}", LOG.read_text(errors="replace"), re.S)
    if not found:
        sys.exit(f"the guest did not print {name}: see {LOG.resolve()}")
    return gzip.decompress(base64.b64decode(found[1]))


def check(what: str, found: Any, wanted: Any) -> bool:
    print(f"{'ok' if found == wanted else 'FAILED'}: {what}: {found}")
    return bool(found == wanted)


def main() -> int:
    free, limited, replayed, refused, throttled = (
        json.loads(shown(name)) for name in ("free", "limited", "replayed", "refused", "throttled"))
    cpu, budget, limits = (limited["machine"][key] for key in ("cpu", "budget", "limits"))
    LOG.with_name("saved.tar").write_bytes(shown("saved"))
    results = [
        check("layout", [cpu[key] for key in ("packages", "numa_nodes", "physical_cores",
                                              "logical_cpus")], [2, 2, 4, 8]),
        check("two workers", [worker["cpus"] for worker in free["workers"]], ["0,2", "4,6"]),
        check("budget", [budget[key] for key in ("allowed_cpus", "quota", "threads",
                                                 "max_threads")], [6, 2.5, 2, 3]),
        check("quota's source", budget["evidence"][-1]["source"], "/sys/fs/cgroup/pod/cpu.max"),
        check("other limits", [limits["memory_bytes"], limits["task_source"]],
              [512 << 20, "/sys/fs/cgroup/pod/pids.max"]),
        check("replay is the same", all(replayed["machine"][key] == limited["machine"][key]
                                        for key in ("cpu", "budget", "runtimes")), True),
        check("pids.max fails a case", "of 64 threads" in refused["results"][0]["reason"], True),
        check("throttling is seen", "throttled" in [f["id"] for f in throttled["findings"]], True),
        check("a UTF-16 report opens", b'"results"' in shown("utf16"), True),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
