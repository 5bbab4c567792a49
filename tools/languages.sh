#!/usr/bin/env bash
# Rewrites src/stack/python_layouts.def from the headers of every CPython that watch reads, and
# then holds watch against each of them, and against Go, Java, Node and Rust.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
releases=(3.9 3.10 3.11 3.12 3.13 3.14 3.15)
free_threaded=(3.13 3.14)

need "${build_packages[@]}" "${test_packages[@]}"
export TBENCH_PYTHONS=$root/build-pythons
for release in "${releases[@]}"; do
	from_conda_forge "$TBENCH_PYTHONS/$release" "python=$release"
done
for release in "${free_threaded[@]}"; do
	from_conda_forge "$TBENCH_PYTHONS/${release}t" "python-freethreading=$release"
done

rows=$(for release in "${releases[@]}"; do
	cc -I "$TBENCH_PYTHONS/$release/include/python$release" "$root/tools/python_layout.c" \
		-o "$TBENCH_PYTHONS/layout" && "$TBENCH_PYTHONS/layout" || exit
done)
cat >"$root/src/stack/python_layouts.def" <<END
/* ./dev languages writes this file from CPython's headers. python_layout.h explains the offsets. */
$rows
END
[ "${1:-}" != --layouts ] || exit 0
export TBENCH_LANGUAGES=${TBENCH_LANGUAGES:-$root/build-languages}
from_conda_forge "$TBENCH_LANGUAGES" "${language_packages[@]}"
build build -Dtests=enabled
run_slow_tests slow_languages.py
