#!/usr/bin/env bash
# Fuzzes each parser for SECONDS (60) with libFuzzer, under ASan and UBSan.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need "${build_packages[@]}" check clang libclang-rt-dev

CC=clang build build-fuzz -Dfuzz=true -Db_sanitize=address,undefined -Db_lundef=false -Dtbb=disabled \
	-Dopenmp=disabled -Doptimization=1 "-Dc_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all"
cd "$root/build-fuzz"
for target in $(tests/fuzz/fuzzer); do
	export FUZZ_TARGET=$target
	mkdir -p "corpus/$target"
	FUZZ_SEED=1 tests/fuzz/fuzzer >"corpus/$target/seed"
	if [ "$target" = report ]; then
		cp "$root/tests/data/report-v1.json" corpus/report/
		for kind in probe "watch sleep 0.2" "compare corpus/report/seed corpus/report/seed"; do
			read -ra words <<<"$kind"
			./tbench "${words[0]}" -o "corpus/report/${words[0]}" "${words[@]:1}" >/dev/null 2>&1
		done
	fi
	tests/fuzz/fuzzer -max_total_time="${1:-60}" -timeout=5 "corpus/$target" 2>"$target.log" ||
		{ tail -n 40 "$target.log" && exit 1; }
	echo "$target: $(tail -n 1 "$target.log")"
done
