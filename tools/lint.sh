#!/usr/bin/env bash
# Formatting, linters, types and strict warnings, over the source, the tests and the tools.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
cd "$root"
need "${build_packages[@]}" "${test_packages[@]}" clang clang-format clang-tidy shellcheck flake8 mypy

echo "clang-format"
find src tests tools \( -name '*.[ch]' -o -name '*.cpp' \) -exec clang-format --dry-run --Werror {} +

echo "shellcheck"
find dev .ci/run ci data tools -type f \( -name '*sh' ! -name '*.fish' -o -name dev -o -name run \) \
	-exec shellcheck -x {} +

echo "actionlint"
work=$root/build-actionlint
PATH=$PATH:$work/env/bin
if ! command -v actionlint >/dev/null && command -v micromamba >/dev/null; then
	micromamba create -q -y -p "$work/env" --override-channels -c conda-forge actionlint
fi
if command -v actionlint >/dev/null; then
	mkdir -p "$work"
	rm -f "$work"/*.yml
	/usr/bin/python3 tools/workflows.py "$work"
	actionlint "$work"/*.yml .github/workflows/*.yml
else
	echo "The workflows are not checked: put actionlint on the PATH, or micromamba," >&2
	echo "with which this script gets actionlint from conda-forge." >&2
	[ -z "${CI:-}" ] || exit 3
fi

echo "flake8 and mypy"
flake8 --max-line-length 100 tests tools data
mypy --config-file tools/mypy.ini --cache-dir build-lint/mypy tools/*.py data/*.py

echo "warnings as errors"
strict=build-lint
[ -z "${CI:-}" ] || strict=build
build $strict -Dtests=enabled -Dwerror=true

echo "clang-tidy"
# Everything that this configuration compiles, less the files that the build generates. The analyser
# gets a third of its usual steps for each function, since it takes most of the time.
sed -n 's|^ *"file": "\.\./\([^"]*\)".*|\1|p' $strict/compile_commands.json | sort -u |
	xargs -P "$(nproc)" -n 8 clang-tidy -p $strict --quiet \
		--extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=75000} \
		--extra-arg=-Wno-unknown-warning-option 2>&1 | { grep -v ' generated\.$' || true; }
