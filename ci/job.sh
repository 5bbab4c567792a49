#!/usr/bin/env bash
# The gated job of action.yml and gitlab.yml, whose inputs are in TBENCH_JOB_*. Its own arguments go to
# tbench run. It judges against .tbench/baselines, writes .tbench/results, and exits as tbench does.
set -euo pipefail
baselines=.tbench/baselines
results=.tbench/results
arguments=(run --gate --threads="$TBENCH_JOB_THREADS" "$@")

refuse() {
	printf 'error: %s\n  fix: %s\n' "$1" "$2" >&2
	exit 2
}

# add_words INPUT TEXT: splits at spaces, obeying quotes and backslashes. Nothing is expanded.
add_words() {
	local word
	xargs true <<<"$2" 2>/dev/null ||
		refuse "the input $1 has a quote that is not closed" "close it on the same line"
	while IFS= read -r -d '' word; do
		case $word in
		'&&' | '||' | '|' | '<' | '>' | '2>&1')
			refuse "the input $1 has $word, but no shell reads it" "write sh -c 'LINE' as the command"
			;;
		esac
		arguments+=("$word")
	done < <(xargs -r printf '%s\0' <<<"$2")
}

# --by has both sides in one run, and needs no baselines.
add_baselines() {
	local word
	for word in "${arguments[@]}"; do
		[ "${word%%=*}" != --by ] || return 0
	done
	arguments+=(--baseline "$baselines" --allow no-baseline)
	[ "$TBENCH_JOB_KEEP" != true ] || arguments+=(--keep)
}

rm -rf "$results"
mkdir -p "$baselines" "$results"
echo '*' >.tbench/.gitignore

for file in report.json report.html summary.md junit.xml; do
	arguments+=(--output "$results/$file")
done
[ -z "$TBENCH_JOB_ACCEPT" ] || arguments+=(--accept="$TBENCH_JOB_ACCEPT")
add_words options "$TBENCH_JOB_OPTIONS"
add_baselines
if [ -n "${TBENCH_JOB_COMMAND//[[:space:]]/}" ]; then
	arguments+=(--)
	add_words command "$TBENCH_JOB_COMMAND"
fi

status=0
tbench "${arguments[@]}" </dev/null || status=$?
if compgen -G "$baselines/*.json" >/dev/null; then
	tbench show "$baselines" --output "$results/history.html" >/dev/null || status=$((status ? status : $?))
fi
exit $status
