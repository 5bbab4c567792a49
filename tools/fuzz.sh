#!/usr/bin/env bash
# Usage: fuzz.sh [SECONDS [NAME...]]
# Fuzzes each parser, or those named, for SECONDS (60) with libFuzzer, under ASan and UBSan.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need "${build_packages[@]}" check clang libclang-rt-dev

CC=clang build build-fuzz -Dfuzz=true -Db_sanitize=address,undefined -Db_lundef=false -Dtbb=disabled \
	-Dopenmp=disabled -Doptimization=1 "-Dc_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all"
cd "$root/build-fuzz"
export FUZZ_SECONDS=${1:-60}

fuzz() {
	export FUZZ_TARGET=$1
	mkdir -p "corpus/$1"
	FUZZ_SEED=1 tests/fuzz/fuzzer >"corpus/$1/seed"
	if tests/fuzz/fuzzer -max_total_time="$FUZZ_SECONDS" -timeout=5 "corpus/$1" 2>"$1.log"; then
		echo "$1: $(tail -n 1 "$1.log")"
	else
		tail -n 40 "$1.log"
		return 1
	fi
}
export -f fuzz

mkdir -p corpus/report
cp "$root/tests/data/report-v1.json" "$root"/tests/data/0.2.0/*.json corpus/report/
./tbench watch -o corpus/report/account sleep 0.2 2>/dev/null
./tbench show "$root/tests/data/0.2.0/baselines" -o corpus/report/history >/dev/null
./tbench tune -q -o corpus/report/tune --env N=1,2 --metric 'a::higher=a (.)' --metric 'b::lower=b (.)' \
	--limit 'b<=5' -- echo a '{N}' b '{N}' >/dev/null

targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(tests/fuzz/fuzzer)
# shellcheck disable=SC2016
printf '%s\n' "${targets[@]}" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz "$0"'
