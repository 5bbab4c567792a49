#!/usr/bin/env bash
# release.sh TAG: leaves this machine's bundle and package in build-release/dist, once the bundle has run.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
if [ "${1:-}" != "v$version" ]; then
	echo "error: the tag is \"${1:-}\", but meson.build has the version $version" >&2
	echo "  fix: release it as v$version, or change the version first" >&2
	exit 2
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

bundle=$("$root/tools/bundle.sh")
package=$("$root/tools/deb.sh")
tar -xzf "$bundle" -C "$work" --strip-components 1
"$work/bin/tbench" run --quick --rounds 1 >&2

dist=$root/build-release/dist
rm -rf "$dist"
mkdir "$dist"
cp "$bundle" "$package" "$dist/"
ls -d "$dist"/*
