#!/usr/bin/env bash
# Runs the manual's Slurm lines on Debian's Slurm. It takes root, to make namespaces.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"

if [ "${1:-}" = --inside ]; then
	run_slow_tests slow_slurm.py
	exit
fi
if [ "$(id -u)" != 0 ]; then
	echo "error: ./dev slurm makes namespaces for its nodes; run it as root" >&2
	exit 2
fi
need "${build_packages[@]}" "${test_packages[@]}" slurmctld slurmd slurm-client iproute2
build build
work=$root/build-slurm
rm -rf "$work"
mkdir "$work"
timeout --signal=KILL 900 unshare --pid --fork --kill-child --mount-proc --net --uts --ipc \
	"$root/tools/slurm-cluster.sh" "$work" "$root/tools/slurm.sh" --inside
